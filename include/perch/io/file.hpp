/// \file
/// Files to read, whose every failure is an exception that names the path.
#pragma once

#include <perch/backend/error.hpp>
#include <perch/backend/os/descriptor.hpp>
#include <perch/backend/text.hpp>

#include <sys/stat.h>

#include <cstddef>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace perch::detail {

struct file_closer {
  void operator()(std::FILE* stream) const { std::fclose(stream); }
};

using file_handle = std::unique_ptr<std::FILE, file_closer>;

/// Text with a question mark for each byte that a terminal might not show.
inline std::string printable(std::string_view text) {
  std::string shown(text);
  for (char& letter : shown) {
    letter = letter >= ' ' && letter <= '~' ? letter : '?';
  }
  return shown;
}

/// A piece of a file that is short and safe enough to show in a message.
inline std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 40;
  const std::string shown = printable(text.substr(0, longest));
  return join(
      {"\"", shown, text.size() > longest ? "...\"" : "\"",
       text.starts_with(shown) ? "" : " (with ? for each byte that is not printable ASCII)"});
}

class input_file {
 public:
  explicit input_file(const std::string& path)
      : path_(path), stream_(std::fopen(path.c_str(), "rb")) {
    struct stat status{};
    if (!stream_ || fstat(fileno(stream_.get()), &status) != 0) {
      fail_on_file("read", path);
    }
    if (S_ISREG(status.st_mode)) {
      size_ = static_cast<std::size_t>(status.st_size);
    }
  }

  [[nodiscard]] const std::string& path() const { return path_; }

  /// In bytes. A pipe has none.
  [[nodiscard]] std::optional<std::size_t> size() const { return size_; }

  /// Appends up to `bytes` more to `text`, and tells whether there were that many.
  bool read(std::string& text, std::size_t bytes) {
    const std::size_t before = text.size();
    const std::size_t room = size_ && *size_ < bytes ? *size_ + 1 : bytes;
    text.resize(before + room);
    const std::size_t got = std::fread(text.data() + before, 1, room, stream_.get());
    if (std::ferror(stream_.get()) != 0) {
      fail_on_file("read", path_);
    }
    text.resize(before + got);
    return got == bytes;
  }

 private:
  std::string path_;
  file_handle stream_;
  std::optional<std::size_t> size_;
};

}  // namespace perch::detail
