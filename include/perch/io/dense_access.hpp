/// \file
/// How the file formats get at the elements of a container, view or expression.
#pragma once

#include <perch/copy.hpp>

#include <cstddef>
#include <string>
#include <utility>

namespace perch::detail {

/// The shape that a vector or a matrix takes from a file, in which a row is as good as a column.
template <int Rank>
window shape_from_file(const std::string& path, std::size_t rows, std::size_t cols) {
  if (Rank == 1 && rows != 1 && cols != 1) {
    fail<shape_error>(
        {"cannot read ", describe_shape(2, rows, cols), " from ", path, " into a vector"});
  }
  return Rank == 1 ? window{0, rows * cols, 1} : window{0, rows, cols};
}

/// Calls `write` with elements of the given shape, which a container then takes on its own device.
/// A view must have that shape already.
template <class X, class Writer>
void write_reshaping(X& target, const window& shape, const Writer& write) {
  const tensor& own = tensor_of(target);
  if constexpr (requires { ownership_of(target); }) {
    if (!ownership_of(target).has_shape || own.at.rows != shape.rows || own.at.cols != shape.cols) {
      ownership_of(target).refuse_to_reshape_borrowed(own);
      tensor fresh = allocate_tensor(own.device(), own.type, shape.rows, shape.cols);
      write(fresh);
      adopt_elements(target, std::move(fresh));
      return;
    }
  }
  check_host_shape(shape.rows, shape.cols, own);
  write(own);
}

/// The elements of a container or view, or else the value of an expression.
template <perch::operand X>
tensor stored_value(const X& x) {
  if constexpr (stored_operand<X> && X::rank > 0) {
    return tensor_of(x);
  } else {
    statement work = lowered(x);
    return evaluate_new(work, nullptr, false);
  }
}

}  // namespace perch::detail
