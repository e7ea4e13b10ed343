/// \file
/// The way between users' operands and the tensors of the dense algorithms, and the checks on it.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/container/arrays.hpp>
#include <perch/dense/blocks.hpp>
#include <perch/dense/exponents.hpp>
#include <perch/error.hpp>
#include <perch/expression/procedure.hpp>
#include <perch/matrix.hpp>
#include <perch/reductions.hpp>
#include <perch/vector.hpp>
#include <perch/view.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace perch {

/// A dense matrix, view or expression that the solvers take.
template <class X>
concept solver_matrix = matrix_operand<X> && solver_element<detail::value_of<X>>;

/// A vector, or a matrix of several side by side, with elements of type `T`.
template <class X, class T>
concept right_sides_of = array_operand<X> && std::same_as<detail::value_of<X>, T>;

namespace detail::dense {

/// \return The number of rows.
inline std::size_t require_square(const window& a, const char* user) {
  detail::require_square(a.rows, a.cols, user);
  return a.rows;
}

/// If the statement is only a container, view or transpose of one, its elements. They do not keep
/// their storage alive. Otherwise there is no `data`.
inline tensor stored_elements(const statement& work) {
  const node& first = work[0];
  tensor found({std::shared_ptr<storage>(), first.source}, first.at, {first.type, 2});
  for (const node& each : work.nodes().subspan(1)) {
    const std::optional<window> viewed = each.op->view_of(found.at);
    found = viewed ? tensor(found.data, *viewed, found.type) : tensor(found.type);
  }
  return found;
}

/// The value of a statement's last node, in a new workspace.
inline tensor working_copy(statement work, device_context& device, bool column_major) {
  work.validate();
  const node value = definite(work[work.root()]);
  tensor copy = workspace(device, value.type, value.at.rows, value.at.cols, column_major);
  // A statement needs a program for each form, and on a CPU much scratch memory to turn a matrix.
  const tensor stored = stored_elements(work);
  if (stored.data && &stored.device() == &device &&
      (stored.at.size() <= 1 << 16 || stored.at.runs_down() != copy.at.runs_down())) {
    copy_part(copy, stored);
  } else {
    tensor target = copy;
    target.type.rank = value.rank;
    assign_elements(target, work);
  }
  return copy;
}

template <array_operand X>
tensor working_copy(const X& source, device_context& device, bool column_major) {
  return working_copy(lowered(source), device, column_major);
}

/// An operand's elements, only to be read, and only while it lives. A kernel on another device
/// needs a replica of their whole container, so a small part of that is copied instead.
inline tensor in_memory(const statement& work, device_context& device) {
  tensor stored = stored_elements(work);
  if (stored.data && (&stored.device() == &device || 2 * stored.bytes() >= stored.data->bytes())) {
    return stored;
  }
  return working_copy(work, device, false);
}

template <array_operand X>
tensor in_memory(const X& source, device_context& device) {
  return in_memory(lowered(source), device);
}

template <element T, int Rank = 2>
view<const T, Rank> viewed_as(tensor elements) {
  elements.type.rank = Rank;
  return view<const T, Rank>(std::move(elements));
}

/// A new matrix with a part of `from`.
template <element T>
matrix<T> matrix_of(const tensor& from, const copy_options& how = {}) {
  matrix<T> made;
  adopt_elements(made, allocate_tensor(from.device(), {type_of<T>, 2}, from.at.rows, from.at.cols));
  copy_part(tensor_of(made), from, how);
  return made;
}

/// A kernel brings the elements together, which is quicker than a transfer of each.
template <element T>
std::vector<T> diagonal_on_host(const tensor& a, device_context& device) {
  const tensor line = diagonal_of(a, 0);
  const tensor packed = allocate_tensor(device, line.type, line.at.rows, 1);
  copy_part(packed, line);
  return downloaded<T>(packed);
}

[[noreturn]] inline void refuse_non_finite(const char* what, std::size_t index) {
  fail<numerical_error>(
      {what, " ", index, " is not finite: the matrix holds a NaN or an infinity, or overflows"});
}

/// Throws for the first pivot that is not finite. \return The first that is zero, or their number.
template <solver_element T>
std::size_t first_zero(const std::vector<T>& pivots) {
  std::size_t zero = pivots.size();
  for (std::size_t index = 0; index < pivots.size(); ++index) {
    if (!is_finite(pivots[index])) {
      refuse_non_finite("pivot", index);
    }
    zero = is_zero(pivots[index]) ? std::min(zero, index) : zero;
  }
  return zero;
}

template <solver_element T>
void require_regular(const std::vector<T>& pivots) {
  if (const std::size_t zero = first_zero(pivots); zero < pivots.size()) {
    fail<numerical_error>({"the matrix is singular: pivot ", zero, " is zero"});
  }
}

}  // namespace detail::dense
}  // namespace perch
