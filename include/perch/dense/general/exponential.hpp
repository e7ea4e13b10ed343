/// \file
/// The exponential of a square matrix.
#pragma once

#include <perch/dense/typed.hpp>

namespace perch {
namespace detail::dense::general {

PERCH_DECL procedure_call exponential(statement a);

}  // namespace detail::dense::general

inline namespace linalg {

/// The lazy matrix exponential, `I + a + a a / 2 + ...`. For that of each element, use
/// `element_exp`.
/// \throws numerical_error from the statement, if `a` is not finite or the result overflows.
template <solver_matrix A>
[[nodiscard]] auto expm(const A& a) {
  return detail::dense::lazy<A>(detail::dense::general::exponential(detail::lowered(a)));
}

}  // namespace linalg
}  // namespace perch
