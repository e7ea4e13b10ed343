/// \file
/// String building for messages and kernel source.
#pragma once

#include <perch/backend/config.hpp>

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
  PERCH_DECL phrase(std::string_view text) noexcept;
  phrase(const std::string& text) noexcept : text_(text.data()), amount_(text.size()) {}

  template <std::integral Number>
  phrase(Number number) noexcept : amount_(static_cast<std::uint64_t>(number)) {}

  PERCH_DECL void append_to(std::string& out) const;

 private:
  static constexpr std::uint64_t up_to_null = UINT64_MAX;

  const char* text_ = nullptr;
  std::uint64_t amount_;  ///< The length of the text or, without one, the number.
};

using phrases = std::initializer_list<phrase>;

PERCH_DECL void append(std::string& out, phrases parts);

PERCH_DECL std::string join(phrases parts);

/// Changes only the letters of ASCII, whatever the locale.
PERCH_DECL std::string lower_case(std::string_view text);

template <class Error>
[[noreturn]] void fail(phrases message) {
  throw Error(join(message));
}

}  // namespace perch::detail
