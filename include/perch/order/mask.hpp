/// \file
/// Selection by a mask.
///
/// The size of a selection depends on the mask's values. So the mask is read when the function is
/// called, on the device of its leftmost container, and the call waits for the count.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/operations/sort/compress.hpp>
#include <perch/evaluation/statement.hpp>
#include <perch/evaluation/tensor.hpp>
#include <perch/expression.hpp>

#include <cstddef>
#include <cstdint>

namespace perch {
namespace detail {

/// The operands of a `compress_operation` that stand for a mask.
struct packed_mask {
  tensor words;
  tensor ends;
  std::size_t count = 0;
};

/// \param flags Its last node has 32-bit ones and zeros.
/// \param rank,shape Those of what is to be selected from, which the flags must fit.
PERCH_DECL packed_mask pack_mask(statement flags, int rank, const window& shape);

}  // namespace detail

inline namespace linalg {

/// The lazy vector of the elements of `x` where `mask` is not zero, row by row. With a vector as
/// the mask of a matrix, it is the matrix of those rows. `x` is read when the result is assigned.
template <array_operand Mask, array_operand X>
  requires(Mask::rank <= X::rank)
[[nodiscard]] auto compress(const Mask& mask, const X& x) {
  constexpr bool of_rows = Mask::rank < X::rank;
  const detail::packed_mask packed = detail::pack_mask(
      detail::lowered(detail::as_mask<std::uint32_t>(mask)), X::rank, detail::shape_of(x));
  return detail::make_node<detail::value_of<X>, of_rows ? 2 : 1>(
      {.op = of_rows ? &detail::operations::compress_rows : &detail::operations::compress_elements,
       .rows = packed.count},
      x, detail::as_expression<std::uint32_t, 1>(detail::leaf_tree(packed.words)),
      detail::as_expression<std::uint64_t, 1>(detail::leaf_tree(packed.ends)));
}

/// The lazy vector of the indices where `mask` is not zero, as `std::uint64_t`. In a matrix, an
/// index is `i * size2() + j`.
template <array_operand Mask>
[[nodiscard]] auto nonzero(const Mask& mask) {
  const detail::window shape = detail::shape_of(mask);
  return compress(mask, detail::make_positions<Mask::rank>(
                            detail::dense_window(shape.rows, shape.cols, false)));
}

}  // namespace linalg
}  // namespace perch
