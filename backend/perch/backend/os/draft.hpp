/// \file
/// A file that is written under a passing name, so that no reader ever finds a part of it.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/os/descriptor.hpp>
#include <perch/backend/text.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <string>
#include <string_view>

namespace perch::detail {

/// \return Whether it succeeded. If not, `errno` says why.
[[nodiscard]] PERCH_DECL bool write_all(const descriptor& file, std::string_view bytes);

/// Owns the passing name, and removes the file unless it has been given its final one.
class draft {
 public:
  draft() = default;
  draft(const draft&) = delete;
  draft& operator=(const draft&) = delete;

  PERCH_DECL ~draft();

  [[nodiscard]] bool exists() const { return !name_.empty(); }

  /// `folder` must outlive the draft. If the result is not open, `errno` says why.
  [[nodiscard]] PERCH_DECL descriptor create(const descriptor& folder, std::string_view suffix,
                                             mode_t permissions);

  /// Takes the place of whatever has this name in the same folder.
  PERCH_DECL bool replace(const std::string& name);

 private:
  int folder_ = -1;
  std::string name_;
};

}  // namespace perch::detail
