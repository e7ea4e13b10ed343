/// \file
/// A file that is written under a passing name, so that no reader ever finds a part of it.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/os/descriptor.hpp>
#include <perch/backend/os/folder.hpp>

#include <string>
#include <string_view>

namespace perch::detail {

/// Owns the passing name, and removes the file unless it has been given its final one.
class draft {
 public:
  /// `folder` must outlive the draft.
  explicit draft(const folder_handle& folder) : folder_(folder) {}
  draft(const draft&) = delete;
  draft& operator=(const draft&) = delete;

  PERCH_DECL ~draft();

  [[nodiscard]] bool exists() const { return !name_.empty(); }
  [[nodiscard]] const std::string& name() const { return name_; }

  /// If the result is not open, `errno` says why.
  [[nodiscard]] PERCH_DECL descriptor create(std::string_view suffix, audience who);

  /// Takes the place of whatever has this name in the same folder.
  PERCH_DECL bool replace(const std::string& name);

 private:
  const folder_handle& folder_;
  std::string name_;
};

}  // namespace perch::detail
