/// \file
/// String building for messages and kernel source. It is all out of line, because inlined string
/// code would otherwise take much of the time that a user's program spends compiling.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

namespace perch::detail {

/// Some text or a non-negative number.
class phrase {
 public:
  phrase(const char* text) : text_(text) {}
  phrase(std::string_view text) : text_(text) {}
  phrase(const std::string& text) : text_(text) {}

  template <std::integral Number>
  phrase(Number number) : number_(static_cast<std::uint64_t>(number)), numeric_(true) {}

  void append_to(std::string& out) const {
    if (numeric_) {
      out += std::to_string(number_);
    } else {
      out += text_;
    }
  }

 private:
  std::string_view text_;
  std::uint64_t number_ = 0;
  bool numeric_ = false;
};

using phrases = std::initializer_list<phrase>;

[[gnu::cold, gnu::noinline]] inline void append(std::string& out, phrases parts) {
  for (const phrase& part : parts) {
    part.append_to(out);
  }
}

[[gnu::cold, gnu::noinline]] inline std::string join(phrases parts) {
  std::string out;
  append(out, parts);
  return out;
}

template <class Error>
[[noreturn, gnu::cold, gnu::noinline]] void fail(phrases message) {
  throw Error(join(message));
}

}  // namespace perch::detail
