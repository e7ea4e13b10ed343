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

/// Some text or a number. A size or an index that has wrapped round shows as the negative number
/// that the user gave.
class phrase {
 public:
  phrase(const char* text) noexcept : text_(text), amount_(up_to_null) {}
  phrase(std::string_view text) noexcept
      : text_(text.empty() ? "" : text.data()), amount_(text.size()) {}
  phrase(const std::string& text) noexcept : text_(text.data()), amount_(text.size()) {}

  template <std::integral Number>
  phrase(Number number) noexcept : amount_(static_cast<std::uint64_t>(number)) {}

  void append_to(std::string& out) const {
    if (text_ == nullptr) {
      out += std::to_string(static_cast<std::int64_t>(amount_));
    } else if (amount_ == up_to_null) {
      out += text_;
    } else {
      out.append(text_, amount_);
    }
  }

 private:
  static constexpr std::uint64_t up_to_null = UINT64_MAX;

  const char* text_ = nullptr;
  std::uint64_t amount_;  ///< The length of the text or, without one, the number.
};

using phrases = std::initializer_list<phrase>;

inline void append(std::string& out, phrases parts) {
  for (const phrase& part : parts) {
    part.append_to(out);
  }
}

inline std::string join(phrases parts) {
  std::string out;
  append(out, parts);
  return out;
}

template <class Error>
[[noreturn]] void fail(phrases message) {
  throw Error(join(message));
}

}  // namespace perch::detail
