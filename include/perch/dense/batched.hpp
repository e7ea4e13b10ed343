/// \file
/// Many small systems at once.
#pragma once

#include <perch/dense/typed.hpp>

#include <cstddef>

namespace perch {
namespace detail::dense {

PERCH_DECL procedure_call stack_solution(statement a, statement b, std::size_t count,
                                         bool definite);

}  // namespace detail::dense

inline namespace linalg {

/// The lazy solutions of `count` systems, by LU with partial pivoting. As for `batched_prod`, the
/// operands and the result are stacks, one below the other.
/// \throws numerical_error from the statement, which names the first singular matrix and its pivot.
template <solver_matrix A, right_sides_of<detail::value_of<A>> B>
[[nodiscard]] auto batched_solve(const A& a, const B& b, std::size_t count) {
  namespace dense = detail::dense;
  return dense::lazy<B>(
      dense::stack_solution(detail::lowered(a), detail::lowered(b), count, false));
}

/// The same for positive definite matrices, of which only the lower triangles count.
template <solver_matrix A, right_sides_of<detail::value_of<A>> B>
[[nodiscard]] auto batched_cholesky_solve(const A& a, const B& b, std::size_t count) {
  namespace dense = detail::dense;
  return dense::lazy<B>(dense::stack_solution(detail::lowered(a), detail::lowered(b), count, true));
}

}  // namespace linalg
}  // namespace perch
