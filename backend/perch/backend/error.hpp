/// \file
/// The exceptions that Perch throws.
#pragma once

#include <perch/backend/config.hpp>

#include <cstddef>
#include <exception>
#include <stdexcept>
#include <string>
#include <utility>

namespace perch {

/// The base of every exception that Perch throws.
class PERCH_VISIBLE error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Sizes that disagree or overflow, or an index or view out of range.
class PERCH_VISIBLE shape_error : public error {
 public:
  using error::error;
};

/// A failure of the driver, or a request that the device cannot serve.
class PERCH_VISIBLE device_error : public error {
 public:
  device_error(const std::string& message, int code) : error(message), code_(code) {}

  /// The OpenCL status code. `what()` gives its name.
  [[nodiscard]] int code() const noexcept { return code_; }

 private:
  int code_;
};

/// A kernel that did not compile.
class PERCH_VISIBLE build_error : public error {
 public:
  build_error(const std::string& message, const std::string& log)
      : error(message + ":\n" + log), log_start_(message.size() + 2) {}

  /// The compiler's log, which also ends `what()`.
  [[nodiscard]] std::string log() const { return what() + log_start_; }

 private:
  std::size_t log_start_;
};

/// A request for more memory than a device, or its budget, has left.
class PERCH_VISIBLE out_of_memory : public error {
 public:
  using error::error;
};

/// A matrix that an algorithm cannot work with, such as a singular one.
class PERCH_VISIBLE numerical_error : public error {
 public:
  using error::error;
};

/// A malformed file.
class PERCH_VISIBLE parse_error : public error {
 public:
  parse_error(const std::string& file, std::size_t line, const std::string& message)
      : error(file + ":" + std::to_string(line) + ": " + message),
        file_length_(file.size()),
        line_(line) {}

  [[nodiscard]] std::string file() const { return {what(), file_length_}; }

  /// Counted from 1.
  [[nodiscard]] std::size_t line() const noexcept { return line_; }

 private:
  std::size_t file_length_;
  std::size_t line_;
};

namespace detail {

/// What `action` throws, if anything.
template <class Action>
std::exception_ptr failure_of(Action&& action) noexcept {
  try {
    std::forward<Action>(action)();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

}  // namespace detail
}  // namespace perch
