/// \file
/// The way from operands to the tensors of the dense algorithms, and back to results.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/dense/blocks.hpp>
#include <perch/dense/numbers.hpp>
#include <perch/dense/typed.hpp>
#include <perch/error.hpp>
#include <perch/expression/products.hpp>

#include <algorithm>
#include <cstddef>
#include <utility>

namespace perch::detail::dense {

/// The last node of a statement, with its shape.
inline node value_of_statement(statement& work) {
  work.validate();
  return definite(work[work.root()]);
}

inline statement loaded(tensor elements) {
  elements.type.rank = 2;
  statement work;
  work.add(elements);
  return work;
}

/// The adjoint of a statement's last node.
inline statement adjoint_statement(statement work) {
  const element_type type = work[work.root()].type;
  if (is_complex(type)) {
    work.add({&functions::conjugate.complex, type, 2}, {work.root()});
  }
  work.add({&operations::transpose, type, 2}, {work.root()});
  return work;
}

/// Adds the matrix that has the node `below` under its diagonal, and `elsewhere` in the rest.
inline node_index add_split_at_diagonal(statement& work, const window& shape, node_index below,
                                        node_index elsewhere) {
  constexpr element_type u64 = element_type::u64;
  const node_index i =
      work.add(literal{&operations::positions, u64, 2, {0, shape.rows, shape.cols, 1, 0}});
  const node_index j =
      work.add(literal{&operations::positions, u64, 2, {0, shape.rows, shape.cols, 0, 1}});
  const node_index is_below = work.add({&functions::greater.integer, u64, 2}, {i, j});
  return work.add({&functions::choose, work[below].type, 2}, {is_below, below, elsewhere});
}

/// \param stored What `stored_elements` gave.
inline bool is_at_hand(const tensor& stored, const device_context& device) {
  return stored.data && &stored.device() == &device;
}

/// Writes the value of a statement's last node to a workspace of its shape.
inline void copy_into(tensor copy, statement work) {
  // A statement needs a program for each form, and on a CPU much scratch memory to turn a matrix.
  const tensor stored = stored_elements(work);
  const bool is_small = stored.at.size() <= 1 << 16;
  const bool turns = stored.at.runs_down() != copy.at.runs_down();
  if (is_at_hand(stored, copy.device()) && (is_small || turns)) {
    copy_part(copy, stored);
  } else {
    copy.type.rank = work[work.root()].rank;
    assign_elements(copy, work);
  }
}

/// The same in a new workspace.
inline tensor working_copy(statement work, device_context& device, bool column_major) {
  const node value = value_of_statement(work);
  tensor copy = workspace(device, value.type, value.at.rows, value.at.cols, column_major);
  copy_into(copy, std::move(work));
  return copy;
}

/// An operand's elements, only to be read, and only while it lives. A kernel on another device
/// needs a replica of their whole container, so a small part of that is copied instead.
inline tensor in_memory(const statement& work, device_context& device) {
  tensor stored = stored_elements(work);
  if (is_at_hand(stored, device) || (stored.data && 2 * stored.bytes() >= stored.data->bytes())) {
    return stored;
  }
  return working_copy(work, device, false);
}

/// A part of `from`, in the new elements of a row-major matrix.
inline tensor result_from(const tensor& from, const copy_options& how = {}) {
  tensor made = allocate_tensor(from.device(), {from.type.element, 2}, from.at.rows, from.at.cols);
  copy_part(made, from, how);
  return made;
}

/// A kernel brings the elements together, which is quicker than a transfer of each.
inline numbers diagonal_on_host(const tensor& a, device_context& device) {
  const tensor line = diagonal_of(a, 0);
  const tensor packed = allocate_tensor(device, line.type, line.at.rows, 1);
  copy_part(packed, line);
  return downloaded_numbers(packed);
}

/// A share of the largest value, from 0 to 1.
inline double checked_cutoff(double cutoff, const char* user) {
  if (is_nan(cutoff) || (unpacked(cutoff).negative && !is_zero(cutoff))) {
    fail<error>({"the cutoff of ", user, " must be zero or positive"});
  }
  return exponent_of(cutoff) > 0 ? 1 : cutoff;
}

[[noreturn]] inline void refuse_non_finite(const char* what, std::size_t index) {
  fail<numerical_error>(
      {what, " ", index, " is not finite: the matrix holds a NaN or an infinity, or overflows"});
}

/// Throws for the first pivot that is not finite. \return The first that is zero, or their number.
inline std::size_t first_zero(const numbers& pivots) {
  std::size_t zero = pivots.size();
  for (std::size_t index = 0; index < pivots.size(); ++index) {
    if (!is_finite(pivots[index])) {
      refuse_non_finite("pivot", index);
    }
    zero = is_zero(pivots[index]) ? std::min(zero, index) : zero;
  }
  return zero;
}

inline void require_regular(const numbers& pivots) {
  if (const std::size_t zero = first_zero(pivots); zero < pivots.size()) {
    fail<numerical_error>({"the matrix is singular: pivot ", zero, " is zero"});
  }
}

}  // namespace perch::detail::dense
