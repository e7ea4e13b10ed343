/// \file
/// The way between users' operands and the tensors of the dense algorithms, and the checks on it.
#pragma once

#include <perch/container/arrays.hpp>
#include <perch/dense/blocks.hpp>
#include <perch/error.hpp>
#include <perch/expression/procedure.hpp>
#include <perch/matrix.hpp>
#include <perch/reductions.hpp>
#include <perch/vector.hpp>
#include <perch/view.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <concepts>
#include <cstddef>
#include <limits>
#include <memory>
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
  const node& first = work.nodes.front();
  tensor found({std::shared_ptr<storage>(), first.source}, first.at, {first.op.type, 2});
  for (std::size_t index = 1; index < work.nodes.size(); ++index) {
    found =
        work.nodes[index].op.kind == node_kind::transpose ? transposed(found) : tensor(found.type);
  }
  return found;
}

/// The value of a statement's last node, in a new workspace.
PERCH_ENTRY inline tensor working_copy(statement work, device_context& device, bool column_major) {
  infer_shapes(work);
  const node value = definite(work.nodes.back());
  tensor copy = workspace(device, value.op.type, value.at.rows, value.at.cols, column_major);
  // A statement needs a program for each form, and on a CPU much scratch memory to turn a matrix.
  const tensor stored = stored_elements(work);
  if (stored.data && &stored.device() == &device &&
      (stored.at.size() <= 1 << 16 || stored.at.runs_down() != copy.at.runs_down())) {
    copy_part(copy, stored);
  } else {
    tensor target = copy;
    target.type.rank = value.op.rank;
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
template <array_operand X>
tensor in_memory(const X& source, device_context& device) {
  tensor stored = stored_elements(lowered(source));
  if (stored.data && (&stored.device() == &device || 2 * stored.bytes() >= stored.data->bytes())) {
    return stored;
  }
  return working_copy(source, device, false);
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

template <solver_element T>
bool is_finite(T value) {
  return std::isfinite(std::real(value)) && std::isfinite(std::imag(value));
}

/// `value` over its modulus, and one for zero.
template <solver_element T>
T phase_of(T value) {
  return std::abs(value) > 0 ? value / std::abs(value) : T(1);
}

/// The power of two that takes `size` to between a half and one, or as near as a normal number can.
template <std::floating_point Real>
Real scale_for(Real size) {
  constexpr int most = std::numeric_limits<Real>::max_exponent - 2;
  int exponent = 0;
  std::frexp(size, &exponent);
  return std::ldexp(Real(1), std::clamp(-exponent, -most, most));
}

/// The greatest modulus, or NaN. It waits.
template <element T>
real_of<T> largest_of(const tensor& elements) {
  return largest_size(element_abs(viewed_as<T>(elements)));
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
    zero = pivots[index] == T(0) ? std::min(zero, index) : zero;
  }
  return zero;
}

template <solver_element T>
void require_regular(const std::vector<T>& pivots) {
  if (const std::size_t zero = first_zero(pivots); zero < pivots.size()) {
    fail<numerical_error>({"the matrix is singular: pivot ", zero, " is zero"});
  }
}

/// The lazy solution of systems with a matrix of shape `a`, whose statement checks that it is
/// finite.
/// \param unknowns The rows of the solution.
/// \param home Gives the matrix's device.
/// \param steps Takes the right sides and the statement's device, and gives the solution's tensor.
template <array_operand B, class Home, class Steps>
auto solution(const window& a, const B& b, std::size_t unknowns, Home home, Steps steps) {
  using T = value_of<B>;
  const window sides = shape_of(b);
  if (sides.rows != a.rows) {
    fail<shape_error>({"cannot solve with ", describe_shape(2, a.rows, a.cols), " for ",
                       describe_shape(B::rank, sides.rows, sides.cols)});
  }
  return make_procedure<T, B::rank>(
      unknowns, sides.cols, std::move(home),
      [steps = std::move(steps), kept = shared_operand(b)](device place) {
        const tensor x = steps(kept, context_of(place));
        if (!std::isfinite(largest_of<T>(x))) {
          fail<numerical_error>(
              {"the solution is not finite: the system holds a NaN or an infinity, "
               "or is so near to singular that it overflows"});
        }
        return viewed_as<T, B::rank>(x);
      });
}

template <array_operand B, class Home, class Steps>
auto solution(const window& a, const B& b, Home home, Steps steps) {
  return solution(a, b, a.cols, std::move(home), std::move(steps));
}

/// For `solution`: the device of a matrix that is factorized already.
inline auto home_at(const tensor& factors) {
  return [place = device(factors.device())] { return place; };
}

/// For `solution`: the device that an operand has when the statement runs.
template <matrix_operand A>
auto home_with(const A& a) {
  return [kept = shared_operand(a)] { return home_of(kept); };
}

}  // namespace detail::dense
}  // namespace perch
