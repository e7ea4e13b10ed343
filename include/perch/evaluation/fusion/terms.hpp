/// \file
/// The terms that fusion adds to formulas: values that are handed on, and reductions as totals.
#pragma once

#include <perch/backend/operations/formula.hpp>
#include <perch/backend/operations/map/function.hpp>
#include <perch/backend/operations/reduce/reducers.hpp>

#include <array>
#include <cstddef>
#include <span>
#include <string_view>
#include <vector>

namespace perch::detail {
namespace sources {

// clang-format off
inline constexpr const char* rounded =
#include <perch/kernels/map/rounded.cl>
;
// clang-format on

}  // namespace sources

namespace functions {

constexpr function_code with_library(std::string_view code, std::string_view library) {
  return {.code = code, .id = fingerprint(code), .library = library};
}

inline constexpr function_code stored_integer = with_library("OP(as_stored)(a)", {});
inline constexpr function_code stored_number =
    with_library("OP(as_stored)(JOIN(rounded_, WORKING(T))(a))", sources::rounded);

inline constexpr std::array squares{with_library("SMALL_SQUARE(T, a)", sources::reduce_squares),
                                    with_library("MIDDLING_SQUARE(T, a)", sources::reduce_squares),
                                    with_library("LARGE_SQUARE(T, a)", sources::reduce_squares)};
inline constexpr function_code norm_of_squares =
    with_library("NORM_OF_SQUARES(T, a, b, c)", sources::reduce_squares);

}  // namespace functions

/// What a load would give, had `value` been stored as `type`.
inline term_index handed_on(formula& to, term_index value, element_type type) {
  const term& source = to.terms[value];
  if (source.reads() && source.source.type == type) {
    return value;
  }
  const bool is_integer = facts(type).kind == number_kind::integer;
  const function_code& stored = is_integer ? functions::stored_integer : functions::stored_number;
  return to.add({term_kind::apply, {0, {}, type}, {}, &stored, 1, {value}});
}

inline term_index add_total(formula& to, term_index value, combination how) {
  return to.add({.kind = term_kind::total,
                 .source = {0, {}, working_type(to.terms[value].source.type)},
                 .arity = 1,
                 .arguments = {value},
                 .combined_by = how});
}

/// The reduction of `value` along each row.
inline term_index add_reduction(formula& to, term_index value, const reducer& how) {
  const combination combined = how.combined_by.value_or(combination::sum);
  if (how.parts == 1) {
    return add_total(to, value, combined);
  }
  const array_ref typed{0, {}, to.terms[value].source.type};
  term norm{term_kind::apply, typed, {}, &functions::norm_of_squares};
  for (const function_code& square : functions::squares) {
    const term_index part = to.add({term_kind::apply, typed, {}, &square, 1, {value}});
    norm.arguments[norm.arity++] = add_total(to, part, combined);
  }
  return to.add(norm);
}

/// Removes the terms that no output needs.
inline void prune(formula& work) {
  std::vector<bool> needed(work.terms.size());
  for (const term_index value : work.values) {
    needed[value] = true;
  }
  for (const row_output& output : work.row_outputs) {
    needed[output.value] = true;
  }
  work.mark_needed(needed, true);

  std::vector<term_index> renumbered(needed.size());
  term_index kept = 0;
  for (std::size_t index = 0; index < needed.size(); ++index) {
    if (needed[index]) {
      term each = work.terms[index];
      for (term_index& operand : std::span(each.arguments).first(each.arity)) {
        operand = renumbered[operand];
      }
      work.terms[kept] = each;
      renumbered[index] = kept++;
    }
  }
  work.terms.resize(kept);
  for (term_index& value : work.values) {
    value = renumbered[value];
  }
  for (row_output& output : work.row_outputs) {
    output.value = renumbered[output.value];
  }
}

}  // namespace perch::detail
