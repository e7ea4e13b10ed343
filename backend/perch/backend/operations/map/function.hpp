/// \file
/// How element functions are spelled, and the few that evaluation itself needs.
#pragma once

#include <perch/backend/operations/element_type.hpp>
#include <perch/backend/operations/formula.hpp>
#include <perch/backend/program_cache.hpp>

#include <string_view>

namespace perch::detail {

constexpr function cheap(std::string_view code, linearity linear = linearity::none) {
  return {.code = code, .id = fingerprint(code), .linear = linear};
}

constexpr function costly(std::string_view code, std::string_view library = {}) {
  return {.code = code, .id = fingerprint(code), .library = library, .costly = true};
}

/// One operation for each kind of number. It is undefined where the code is empty.
struct spelling {
  function real;
  function complex = {};
  function integer = {};

  [[nodiscard]] constexpr const function& of(element_type type) const {
    const number_kind kind = facts(type).kind;
    return kind == number_kind::real ? real : kind == number_kind::complex ? complex : integer;
  }
};

constexpr spelling everywhere(const function& same) { return {same, same, same}; }

namespace spellings {

inline constexpr spelling multiply{cheap("a * b", linearity::in_each),
                                   cheap("OP(product)(a, b)", linearity::in_each),
                                   cheap("WRAPPING(a, *, b)", linearity::in_each)};

/// A term of a matrix-vector product. The sum rounds anyway, so complex terms take no extra care.
inline constexpr spelling product_term{multiply.real, cheap("OP(multiply)(a, b)"),
                                       multiply.integer};
inline constexpr function times_i = cheap("OP(times_i)(a)");
inline constexpr function same = cheap("a");
inline constexpr function convert = cheap("OP(as_stored)(CONVERT(T)(a))");

}  // namespace spellings
}  // namespace perch::detail
