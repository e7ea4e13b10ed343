/// \file
/// Overloads that catch a dense solver called on a sparse matrix, as `container/mistakes.hpp` does
/// for containers.
#pragma once

#include <perch/container/mistakes.hpp>
#include <perch/sparse/expression.hpp>

namespace perch {
namespace detail {

/// Reached by conversion, so that any other overload is better.
struct sparse_system_without_tag {
  template <sparse_operand A>
  sparse_system_without_tag(const A& /*a*/) {
    static_assert(mistaken<A>,
                  "perch: a sparse system needs a method, as in solve(A, b, gmres_tag()), or "
                  "cg_tag() if A is positive definite, or lower_tag() if it is triangular");
  }
};

}  // namespace detail

/// \cond
inline namespace linalg {

template <array_operand B>
const B& solve(detail::sparse_system_without_tag, const B&);

template <array_operand B>
void inplace_solve(detail::sparse_system_without_tag, const B&);

}  // namespace linalg
/// \endcond

}  // namespace perch
