/// \file
/// The types of elements, as run-time data. `kernels/elements.cl` has their other half.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace perch::detail {

// clang-format off
enum class element_type : std::uint8_t {
  f32, f64, f16, bf16, c32, c64, i8, u8, i16, u16, i32, u32, i64, u64
};
// clang-format on

enum class number_kind : std::uint8_t { real, complex, integer };

struct element_facts {
  std::string_view name;      ///< In kernels.
  std::size_t bytes;          ///< In memory.
  std::size_t working_bytes;  ///< In registers and arguments, where narrow types are float or int.
  number_kind kind;
};

inline constexpr std::array<element_facts, 14> element_table{{
    {"f32", 4, 4, number_kind::real},
    {"f64", 8, 8, number_kind::real},
    {"f16", 2, 4, number_kind::real},
    {"bf16", 2, 4, number_kind::real},
    {"c32", 8, 8, number_kind::complex},
    {"c64", 16, 16, number_kind::complex},
    {"i8", 1, 4, number_kind::integer},
    {"u8", 1, 4, number_kind::integer},
    {"i16", 2, 4, number_kind::integer},
    {"u16", 2, 4, number_kind::integer},
    {"i32", 4, 4, number_kind::integer},
    {"u32", 4, 4, number_kind::integer},
    {"i64", 8, 8, number_kind::integer},
    {"u64", 8, 8, number_kind::integer},
}};

constexpr const element_facts& facts(element_type type) {
  return element_table[static_cast<std::size_t>(type)];
}

constexpr bool is_complex(element_type type) { return facts(type).kind == number_kind::complex; }

/// The type in which kernels compute with `type`.
constexpr element_type working_type(element_type type) {
  if (facts(type).bytes == facts(type).working_bytes) {
    return type;
  }
  return facts(type).kind == number_kind::real ? element_type::f32 : element_type::i32;
}

constexpr bool needs_double(element_type type) {
  return type == element_type::f64 || type == element_type::c64;
}

}  // namespace perch::detail
