/// \file
/// Systems with a triangular matrix.
#pragma once

#include <perch/dense/typed.hpp>
#include <perch/triangles.hpp>

#include <cstdint>
#include <utility>

namespace perch {
namespace detail::dense {

enum class triangle_use : std::uint8_t { absent, whole, unit };

/// A lower triangle of a matrix times its upper one.
struct triangles {
  triangle_use lower = triangle_use::absent;
  triangle_use upper = triangle_use::absent;
};

template <triangle_tag Tag>
constexpr triangles triangles_of() {
  const triangle_use use = has_unit_diagonal<Tag> ? triangle_use::unit : triangle_use::whole;
  return is_lower<Tag> ? triangles{.lower = use} : triangles{.upper = use};
}

PERCH_DECL procedure_call triangular_solution(statement a, statement b, triangles wanted);

}  // namespace detail::dense

inline namespace linalg {

/// The lazy solution of a system with one triangle of `a`. The rest of `a` is not read.
/// \throws numerical_error from the statement, for a zero on the diagonal or a solution that is not
///   finite.
template <solver_matrix A, right_sides_of<detail::value_of<A>> B, triangle_tag Tag>
[[nodiscard]] auto solve(const A& a, const B& b, Tag /*triangle*/) {
  namespace dense = detail::dense;
  return dense::lazy<B>(dense::triangular_solution(detail::lowered(a), detail::lowered(b),
                                                   dense::triangles_of<Tag>()));
}

/// `b = solve(a, b, triangle)`. If it throws, `b` is unchanged.
template <solver_matrix A, writable_operand B, triangle_tag Tag>
  requires right_sides_of<B, detail::value_of<A>>
void inplace_solve(const A& a, B&& b, Tag triangle) {
  b = solve(a, b, triangle);
}

/// The same for `trans(B)`, whose right sides are the rows of a container or view `B`.
template <solver_matrix A, triangle_tag Tag>
void inplace_solve(const A& a,
                   const decltype(trans(std::declval<matrix<detail::value_of<A>>>()))& b,
                   Tag triangle) {
  if (!detail::callee_of(b.tree()).writable) {
    detail::fail<error>(
        {"inplace_solve can write only to a container or view that is not const, or the trans of "
         "one"});
  }
  const matrix_view<detail::value_of<A>> rows(detail::dense::stored_elements(detail::lowered(b)));
  rows = solve(a, b, triangle);
}

}  // namespace linalg
}  // namespace perch
