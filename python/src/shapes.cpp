#include "shapes.hpp"

#include <perch/backend/operations/map/function.hpp>
#include <perch/backend/operations/map/leaves.hpp>
#include <perch/backend/operations/map/rearrange.hpp>

#include <algorithm>
#include <optional>
#include <utility>

#include "evaluation.hpp"

namespace perch::python {
namespace {

constexpr function second_argument = cheap("b");

/// Its last two axes, as NumPy lines them up.
std::pair<std::size_t, std::size_t> as_matrix(const extents& shape) {
  return shape.rank == 2 ? std::pair(shape.rows, shape.cols) : std::pair(shape.cols, shape.rows);
}

value_ptr repeated_as_rows(const value_ptr& row, std::size_t count) {
  return pending({.op = &operations::as_rows, .rank = 2, .rows = count}, row->type, {&row, 1});
}

/// The distance between elements that follow each other row by row, if it is always the same.
std::optional<std::size_t> only_stride(const window& at) {
  if (at.cols == 1) {
    return at.down;
  }
  return at.is_one_run() || at.empty() ? std::optional(at.across) : std::nullopt;
}

}  // namespace

value_ptr view_of(const value_ptr& whole, std::uint8_t rank, const window& at) {
  // The stride of an axis without a second element may be anything, and the engine expects these.
  window plain = at.size() <= 1 ? dense_window(at.rows, at.cols, false) : at;
  plain.offset = at.empty() ? 0 : at.offset;
  plain.across = at.cols == 1 ? 1 : plain.across;
  plain.down = at.rows == 1 ? plain.cols * plain.across : plain.down;
  return std::make_shared<value>(tensor(whole->elements().data, plain, {whole->type.element, rank}),
                                 whole->type, whole);
}

value_ptr transposed_view(const value_ptr& source) {
  if (source->shape.rank < 2) {
    return source;
  }
  return view_of(source, 2, compute(source)->elements().at.transposed());
}

value_ptr turned(const value_ptr& matrix) {
  return matrix->is_stored() ? transposed_view(matrix)
                             : pending(operations::transpose, matrix->type, 2, {matrix});
}

value_ptr reshaped(const value_ptr& source, const extents& shape) {
  if (shape.size() != source->shape.size()) {
    fail<shape_error>({"cannot reshape ", source->shape.text(), " to ", shape.text()});
  }
  if (shape == source->shape) {
    return source;
  }
  const window at = compute(source)->elements().at;
  if (const std::optional<std::size_t> stride = only_stride(at)) {
    return view_of(source, shape.rank,
                   {at.offset, shape.rows, shape.cols, shape.cols * *stride, *stride});
  }
  return reshaped(computed_on(source, source->device()), shape);
}

extents broadcast_shape(const extents& a, const extents& b) {
  if (a == b || b.rank == 0) {
    return a;
  }
  const auto joined = [&](std::size_t x, std::size_t y) {
    if (x != y && x != 1 && y != 1) {
      fail<shape_error>({"the shapes ", a.text(), " and ", b.text(), " do not broadcast"});
    }
    return x == 1 ? y : x;
  };
  const std::size_t rows = joined(as_matrix(a).first, as_matrix(b).first);
  const std::size_t cols = joined(as_matrix(a).second, as_matrix(b).second);
  return std::max(a.rank, b.rank) == 2 ? extents{2, rows, cols} : extents{1, cols};
}

value_ptr broadcast_operand(const value_ptr& source, const extents& shape) {
  if (source->shape == shape || source->shape.rank == 0) {
    return source;
  }
  if (source->shape.size() == 1) {
    return reshaped(source, {});
  }
  if (shape.rank == 1) {
    return raveled(source);
  }
  return as_matrix(source->shape).first == 1
             ? repeated_as_rows(raveled(source), shape.rows)
             : turned(repeated_as_rows(raveled(source), shape.cols));
}

value_ptr broadcast_to(const value_ptr& source, const extents& shape) {
  if (source->shape == shape) {
    return source;
  }
  const auto [rows, cols] = as_matrix(source->shape);
  if ((rows != 1 && rows != as_matrix(shape).first) ||
      (cols != 1 && cols != as_matrix(shape).second)) {
    fail<shape_error>({"cannot broadcast ", source->shape.text(), " to ", shape.text()});
  }
  value_ptr operand = broadcast_operand(source, shape);
  if (operand->shape == shape) {
    return operand;
  }
  literal filled{
      &operations::constant, source->type.element, shape.rank, {0, shape.rows, shape.cols}};
  if (operand->step().op == &operations::constant) {
    filled.value = operand->step().value;
    return pending(filled, source->type);
  }
  return pending(second_argument, source->type, shape.rank,
                 {pending(filled, source->type), operand});
}

std::size_t checked_axis(std::int64_t axis, std::uint8_t rank) {
  if (axis < -rank || axis >= rank) {
    const nb::object type = numpy().attr("exceptions").attr("AxisError");
    PyErr_SetObject(type.ptr(), type(axis, rank).ptr());
    throw nb::python_error();
  }
  return static_cast<std::size_t>(axis < 0 ? axis + rank : axis);
}

}  // namespace perch::python
