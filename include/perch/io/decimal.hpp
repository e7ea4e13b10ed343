/// \file
/// Numbers in text, read exactly and in any locale, whatever the standard library lacks.
#pragma once

#include <perch/backend/config.hpp>

#include <charconv>
#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

namespace perch::detail {

/// libc++ 19 has no `std::from_chars` for floating-point types.
#ifdef __cpp_lib_to_chars
template <class Number>
inline constexpr bool has_from_chars = true;
#else
template <class Number>
inline constexpr bool has_from_chars = std::integral<Number>;
#endif

/// The `Number` that all of `text` spells, if `std::from_chars` can read it.
template <class Number>
std::optional<Number> from_whole_text([[maybe_unused]] std::string_view text) {
  if constexpr (has_from_chars<Number>) {
    Number value{};
    if (const auto [stop, status] = std::from_chars(text.data(), text.data() + text.size(), value);
        stop == text.data() + text.size() && status == std::errc()) {
      return value;
    }
  }
  return std::nullopt;
}

/// A number of any size and precision, as digits times a power of ten.
class decimal {
 public:
  /// Takes the spellings that `std::from_chars` takes for a floating-point type.
  PERCH_DECL static std::optional<decimal> parse(std::string_view text);

  /// Whether it has no fraction. Infinity counts, and NaN does not.
  [[nodiscard]] bool is_whole() const { return kind_ != kind::nan && exponent_ >= 0; }

  /// The nearest `Number`, or nothing if it is too large. For an integer type, it must be whole.
  template <class Number>
  [[nodiscard]] std::optional<Number> as() const {
    if constexpr (std::integral<Number>) {
      return from_whole_text<Number>(integer_text());
    } else if constexpr (std::same_as<Number, float>) {
      return nearest_float();
    } else {
      return nearest_double();
    }
  }

 private:
  enum class kind : std::uint8_t { finite, infinite, nan };

  PERCH_DECL bool parse_special(std::string_view text);

  PERCH_DECL bool parse_finite(std::string_view text);

  /// Empty if no integer type could hold it.
  [[nodiscard]] PERCH_DECL std::string integer_text() const;

  /// A spelling with no decimal point, which `std::strtod` reads alike in every locale.
  [[nodiscard]] PERCH_DECL std::string real_text() const;

  [[nodiscard]] PERCH_DECL std::optional<float> nearest_float() const;
  [[nodiscard]] PERCH_DECL std::optional<double> nearest_double() const;

  kind kind_ = kind::finite;
  bool is_negative_ = false;
  std::string digits_;  ///< With no zero at either end, and so empty for zero.
  std::int64_t exponent_ = 0;
};

}  // namespace perch::detail
