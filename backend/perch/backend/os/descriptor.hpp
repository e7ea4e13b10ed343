/// \file
/// Open files, and the calls on them. A call that fails leaves its cause in `errno`, on Windows
/// too.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/error.hpp>
#include <perch/backend/text.hpp>

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

namespace perch::detail {

[[noreturn]] inline void fail_on_file(const char* action, const std::string& path,
                                      int code = errno) {
  fail<error>({"cannot ", action, " ", path, ": ", std::generic_category().message(code)});
}

class descriptor {
 public:
  descriptor() = default;

  /// Takes the result of `open`, which is negative after a failure.
  explicit descriptor(int number) noexcept : number_(number) {}

  descriptor(descriptor&& other) noexcept : number_(other.release()) {}

  descriptor& operator=(descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }

  ~descriptor() {
    if (is_open()) {
      close();
    }
  }

  [[nodiscard]] bool is_open() const noexcept { return number_ >= 0; }
  [[nodiscard]] int number() const noexcept { return number_; }

  /// Leaves the closing to the caller.
  int release() noexcept { return std::exchange(number_, -1); }

  PERCH_DECL bool close() noexcept;

 private:
  int number_ = -1;
};

[[nodiscard]] PERCH_DECL bool write_all(const descriptor& file, std::string_view bytes);

/// Returns once the disk has all that was written.
[[nodiscard]] PERCH_DECL bool flush_to_disk(const descriptor& file);

struct file_closer {
  void operator()(std::FILE* stream) const { std::fclose(stream); }
};

using file_handle = std::unique_ptr<std::FILE, file_closer>;

/// `std::fopen`, for a path in UTF-8.
PERCH_DECL file_handle open_stream(const std::string& path, const char* mode);

/// The bytes in a regular file. A pipe, a device or a folder has no size.
PERCH_DECL std::optional<std::size_t> regular_size(const descriptor& file);
PERCH_DECL std::optional<std::size_t> regular_size(std::FILE* stream);

}  // namespace perch::detail
