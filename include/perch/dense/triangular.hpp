/// \file
/// Systems with a triangular matrix.
#pragma once

#include <perch/dense/blocks.hpp>
#include <perch/dense/operands.hpp>
#include <perch/triangles.hpp>

#include <bit>
#include <cstddef>

namespace perch {
namespace detail::dense {

/// Overwrites `b` with the solution, on its device. Halving the triangle leaves nearly all the work
/// to products.
inline void substitute(const tensor& t, const triangle_form& form, const tensor& b) {
  if (b.at.empty()) {
    return;
  }
  if (b.at.rows <= most_substituted(b.device().link.can, b.type.element, b.at.cols)) {
    launch_substitution(placed(t, b.device()), form, placed(b));
    return;
  }
  const std::size_t middle = std::bit_floor(b.at.rows - 1);
  const span first = form.upper ? span{middle} : span{0, middle};
  const span second = form.upper ? span{0, middle} : span{middle};
  substitute(block_of(t, first, first), form, block_of(b, first));
  subtract_product(block_of(b, second), {block_of(t, second, first), form.conjugated},
                   block_of(b, first));
  substitute(block_of(t, second, second), form, block_of(b, second));
}

/// The same with the adjoint of the triangle.
inline void substitute_adjoint(const tensor& t, const triangle_form& form, const tensor& b) {
  substitute(transposed(t), {!form.upper, form.diagonal, !form.conjugated}, b);
}

template <triangle_tag Tag>
inline constexpr triangle_form form_of{
    !is_lower<Tag>, has_unit_diagonal<Tag> ? diagonal_kind::unit : diagonal_kind::stored};

}  // namespace detail::dense

inline namespace linalg {

/// The lazy solution of a system with one triangle of `a`. The rest of `a` is not read.
/// \throws numerical_error from the statement, for a zero on the diagonal or a solution that is not
///   finite.
template <solver_matrix A, right_sides_of<detail::value_of<A>> B, triangle_tag Tag>
[[nodiscard]] auto solve(const A& a, const B& b, Tag /*triangle*/) {
  namespace dense = detail::dense;
  const detail::window shape = detail::shape_of(a);
  dense::require_square(shape, "a triangular solve");
  return dense::solution(
      shape, b, dense::home_with(a),
      [kept = detail::shared_operand(a)](const auto& sides, detail::device_context& device) {
        const detail::tensor t = dense::in_memory(kept, device);
        if constexpr (!detail::has_unit_diagonal<Tag>) {
          dense::require_regular(dense::diagonal_on_host<detail::value_of<A>>(t, device));
        }
        detail::tensor x = dense::working_copy(sides, device, false);
        dense::substitute(t, dense::form_of<Tag>, x);
        return x;
      });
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
  const detail::statement work = detail::lowered(b);
  if (!work.nodes[1].op.writable) {
    detail::fail<error>(
        {"inplace_solve can write only to a container or view that is not const, or the trans of "
         "one"});
  }
  const matrix_view<detail::value_of<A>> rows(detail::dense::stored_elements(work));
  rows = solve(a, b, triangle);
}

}  // namespace linalg
}  // namespace perch
