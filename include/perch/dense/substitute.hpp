/// \file
/// Substitution with a triangle of any size.
#pragma once

#include <perch/dense/blocks.hpp>
#include <perch/triangles.hpp>

#include <bit>
#include <cstddef>

namespace perch::detail::dense {

/// Overwrites `b` with the solution, on its device. Halving the triangle leaves nearly all the work
/// to products.
inline void substitute(const tensor& t, const triangle_form& form, const tensor& b) {
  if (b.at.empty()) {
    return;
  }
  if (is_small_to_substitute(b)) {
    substitute_small(t, form, b);
    return;
  }
  if (suits_relay(b)) {
    substitute_in_relay(t, form, b, zeros_like(b, relay_elements(b.at)));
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

}  // namespace perch::detail::dense
