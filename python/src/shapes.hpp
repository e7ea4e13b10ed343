/// \file
/// Views, transposes and NumPy's broadcasting.
#pragma once

#include <cstddef>
#include <cstdint>

#include "value.hpp"

namespace perch::python {

/// Some of the elements in the storage of `whole`, which has been computed.
value_ptr view_of(const value_ptr& whole, std::uint8_t rank, const window& at);

/// The transpose as a view. Any but a matrix is its own.
value_ptr transposed_view(const value_ptr& source);

/// The transpose of a matrix as an operand, which leaves a pending one pending.
value_ptr turned(const value_ptr& matrix);

/// The same elements, row by row, in a view if their places allow that.
value_ptr reshaped(const value_ptr& source, const extents& shape);

inline value_ptr raveled(const value_ptr& source) {
  return source->shape.rank == 1 ? source : reshaped(source, {1, source->shape.size()});
}

/// \throws shape_error if the two do not broadcast.
extents broadcast_shape(const extents& a, const extents& b);

/// An operand for an element function of that shape. One element alone becomes a scalar.
value_ptr broadcast_operand(const value_ptr& source, const extents& shape);

/// A value of exactly that shape. \throws shape_error if it does not broadcast to it.
value_ptr broadcast_to(const value_ptr& source, const extents& shape);

/// Counts a negative axis from the end. \throws numpy.exceptions.AxisError
std::size_t checked_axis(std::int64_t axis, std::uint8_t rank);

}  // namespace perch::python
