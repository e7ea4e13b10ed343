/// \file
/// The bodies of `decimal.hpp`.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/backend/text.hpp>
#include <perch/io/decimal.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

namespace perch::detail {

/// Removes `letter` from the start of `text`, and tells whether it was there.
inline bool take_letter(std::string_view& text, char letter) {
  const bool is_there = text.starts_with(letter);
  text.remove_prefix(is_there ? 1 : 0);
  return is_there;
}

/// Removes the digits from the start of `text`, and returns them.
inline std::string_view take_digits(std::string_view& text) {
  const auto is_digit = [](char letter) { return letter >= '0' && letter <= '9'; };
  const std::string_view digits(text.begin(), std::find_if_not(text.begin(), text.end(), is_digit));
  text.remove_prefix(digits.size());
  return digits;
}

std::optional<decimal> decimal::parse(std::string_view text) {
  decimal number;
  number.is_negative_ = take_letter(text, '-');
  if (number.parse_finite(text) || number.parse_special(text)) {
    return number;
  }
  return std::nullopt;
}

bool decimal::parse_special(std::string_view text) {
  const std::string word = lower_case(text);
  const bool has_payload = word.starts_with("nan(") && word.find(')') == word.size() - 1;
  kind_ = word == "nan" || has_payload ? kind::nan : kind::infinite;
  return kind_ == kind::nan || word == "inf" || word == "infinity";
}

bool decimal::parse_finite(std::string_view text) {
  const std::string_view whole = take_digits(text);
  const std::string_view fraction = take_letter(text, '.') ? take_digits(text) : "";
  if (whole.empty() && fraction.empty()) {
    return false;
  }
  std::int64_t power = 0;
  if (take_letter(text, 'e') || take_letter(text, 'E')) {
    const bool is_down = !take_letter(text, '+') && take_letter(text, '-');
    const std::string_view digits = take_digits(text);
    if (digits.empty()) {
      return false;
    }
    constexpr std::int64_t beyond_any_line = 100'000'000;
    power = std::min(from_whole_text<std::int64_t>(digits).value_or(INT64_MAX), beyond_any_line);
    power = is_down ? -power : power;
  }

  digits_.append(whole).append(fraction);
  digits_.erase(digits_.find_last_not_of('0') + 1);
  exponent_ = digits_.empty() ? 0 : power + std::ssize(whole) - std::ssize(digits_);
  digits_.erase(0, digits_.find_first_not_of('0'));
  return text.empty();
}

std::string decimal::integer_text() const {
  constexpr std::int64_t most_zeros = 20;
  if (kind_ != kind::finite || exponent_ < 0 || exponent_ > most_zeros) {
    return {};
  }
  const std::string zeros(static_cast<std::size_t>(exponent_), '0');
  return digits_.empty() ? "0" : join({is_negative_ ? "-" : "", digits_, zeros});
}

std::string decimal::real_text() const {
  const char* const sign = is_negative_ ? "-" : "";
  if (kind_ != kind::finite) {
    return join({sign, kind_ == kind::nan ? "nan" : "inf"});
  }
  return join({sign, "0", digits_, "e", exponent_});
}

std::optional<float> decimal::nearest_float() const {
  const float value = std::strtof(real_text().c_str(), nullptr);
  return kind_ == kind::finite && is_infinite(value) ? std::nullopt : std::optional(value);
}

std::optional<double> decimal::nearest_double() const {
  const double value = std::strtod(real_text().c_str(), nullptr);
  return kind_ == kind::finite && is_infinite(value) ? std::nullopt : std::optional(value);
}

}  // namespace perch::detail
