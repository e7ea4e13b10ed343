/// \file
/// Files to read, whose every failure is an exception that names the path.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/error.hpp>
#include <perch/backend/os/descriptor.hpp>
#include <perch/backend/text.hpp>

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

namespace perch::detail {

/// Text with a question mark for each byte that a terminal might not show.
PERCH_DECL std::string printable(std::string_view text);

/// A piece of a file that is short and safe enough to show in a message.
PERCH_DECL std::string excerpt(std::string_view text);

class input_file {
 public:
  PERCH_DECL explicit input_file(const std::string& path);

  [[nodiscard]] const std::string& path() const { return path_; }

  /// In bytes. A pipe has none.
  [[nodiscard]] std::optional<std::size_t> size() const { return size_; }

  /// Appends up to `bytes` more to `text`, and tells whether there were that many.
  PERCH_DECL bool read(std::string& text, std::size_t bytes);

 private:
  std::string path_;
  file_handle stream_;
  std::optional<std::size_t> size_;
};

}  // namespace perch::detail
