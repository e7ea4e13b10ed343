/// \file
/// An open file of the operating system, and the error that a failed call on one gives.
#pragma once

#include <perch/backend/error.hpp>
#include <perch/backend/text.hpp>

#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <string>
#include <utility>

namespace perch::detail {

[[noreturn]] inline void fail_on_file(const char* action, const std::string& path,
                                      int code = errno) {
  fail<error>({"cannot ", action, " ", path, ": ", std::strerror(code)});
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
      close(number_);
    }
  }

  [[nodiscard]] bool is_open() const noexcept { return number_ >= 0; }
  [[nodiscard]] int number() const noexcept { return number_; }

  /// Leaves the closing to the caller.
  int release() noexcept { return std::exchange(number_, -1); }

 private:
  int number_ = -1;
};

}  // namespace perch::detail
