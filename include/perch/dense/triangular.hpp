/// \file
/// Systems with a triangular matrix.
#pragma once

#include <perch/dense/blocks.hpp>
#include <perch/dense/operands.hpp>
#include <perch/dense/solution.hpp>
#include <perch/triangles.hpp>

#include <bit>
#include <cstddef>
#include <initializer_list>
#include <vector>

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

/// The solution, in a new workspace on `device`, for the product of some triangles of `t`.
template <solver_element T>
tensor solve_triangles(const tensor& t, std::initializer_list<triangle_form> forms,
                       const statement& b, device_context& device) {
  std::vector<T> pivots;
  for (const triangle_form& form : forms) {
    if (form.diagonal == diagonal_kind::stored) {
      pivots = diagonal_on_host<T>(t, device);
      require_regular(pivots);
    }
  }
  const auto run = [&](const statement& sides) {
    tensor x = working_copy(sides, device, false);
    for (const triangle_form& form : forms) {
      substitute(t, form, x);
    }
    return x;
  };
  return substitution<T>{run, range_of(exponents_of(pivots)).least}.solve(b, device);
}

/// The same, lazily.
template <triangle_tag... Tags, solver_matrix A, array_operand B>
auto triangular_solution(const A& a, const B& b) {
  const window shape = shape_of(a);
  require_square(shape, "a triangular solve");
  return solution(shape, b, home_with(a),
                  [kept = shared_operand(a)](const statement& sides, device_context& device) {
                    return solve_triangles<value_of<A>>(in_memory(kept, device), {form_of<Tags>...},
                                                        sides, device);
                  });
}

}  // namespace detail::dense

inline namespace linalg {

/// The lazy solution of a system with one triangle of `a`. The rest of `a` is not read.
/// \throws numerical_error from the statement, for a zero on the diagonal or a solution that is not
///   finite.
template <solver_matrix A, right_sides_of<detail::value_of<A>> B, triangle_tag Tag>
[[nodiscard]] auto solve(const A& a, const B& b, Tag /*triangle*/) {
  return detail::dense::triangular_solution<Tag>(a, b);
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
