/// \file
/// ViennaCL's names for what Perch calls something else, so that `namespace viennacl = perch;`
/// ports more programs. New code needs none of them.
#pragma once

#include <perch/backend/hide_macros.hpp>

#include <perch/algorithms.hpp>
#include <perch/copy.hpp>
#include <perch/device.hpp>
#include <perch/matrix.hpp>
#include <perch/porting/decompositions.hpp>
#include <perch/porting/sparse_adapter.hpp>
#include <perch/porting/tools.hpp>
#include <perch/porting/traits.hpp>
#include <perch/porting/vector_tuple.hpp>
#include <perch/signal.hpp>
#include <perch/sparse.hpp>
#include <perch/vector.hpp>

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <type_traits>
#include <utility>

namespace perch {

using vcl_size_t = std::size_t;
using vcl_ptrdiff_t = std::ptrdiff_t;

/// \name The bases of ViennaCL's dense types
/// A view binds to a const reference to one as a copy, and to no other reference.
/// \{
template <element T>
using vector_base = vector<T>;

template <element T>
using matrix_base = matrix<T>;
/// \}

/// \name ViennaCL's other sparse formats, as those that serve the same matrices
/// \{
template <solver_element T>
using ell_matrix = sliced_ell_matrix<T>;

template <solver_element T>
using hyb_matrix = compressed_matrix<T>;

template <solver_element T>
using compressed_compressed_matrix = compressed_matrix<T>;
/// \}

/// \name What `x[i]` gives for a vector, and for a const one
/// \{
template <element T>
using entry_proxy = element_reference<T>;

template <element T>
using const_entry_proxy = T;
/// \}

inline namespace linalg {

using perch::swap;

/// Transposes complex numbers that are stored as for `fft(input, output)`. The output keeps the
/// shape of the input, and holds the rows of the transpose one after another.
template <solver_element T>
void transpose(const matrix<T>& input, matrix<T>& output) {
  const auto numbers = detail::complex_rows(input, input.size1());
  detail::output_rows(output, input, numbers.size2()) = trans(numbers);
}

template <solver_element T>
void transpose(matrix<T>& a) {
  transpose(a, a);
}

}  // namespace linalg

/// The same as `x.migrate(place)`.
template <class X>
  requires requires(X& x, device place) { x.migrate(place); }
void switch_memory_context(X& x, device place) {
  x.migrate(place);
}

/// The same as `swap`, which moves no elements either.
template <element T>
void fast_swap(vector<T>& x, vector<T>& y) noexcept {
  x.swap(y);
}

/// The same as `copy`, with its two or three arguments.
template <class From, class To>
  requires operand<From> || operand<To>
void fast_copy(const From& from, To&& to) {
  if constexpr (std::is_pointer_v<std::remove_cvref_t<To>>) {
    copy(from, std::span(to, from.size()));
  } else {
    copy(from, std::forward<To>(to));
  }
}

// NOLINTBEGIN(performance-unnecessary-value-param): an array must decay to a pointer.

/// The third argument may also be a whole matrix, which takes the elements in its own layout.
template <std::input_iterator From, class To>
void fast_copy(From first, From last, To&& to) {
  if constexpr (operand<To>) {
    copy(std::span(first, last), std::forward<To>(to));
  } else {
    copy(first, last, std::forward<To>(to));
  }
}

/// The same as `fast_copy`, and so it has ended on return.
template <std::input_iterator From, class To>
void async_copy(From first, From last, To&& to) {
  fast_copy(first, last, std::forward<To>(to));
}

// NOLINTEND(performance-unnecessary-value-param)

namespace backend {

/// Waits for every one of `devices()`. It is needed for timing, and never for correctness.
inline void finish() {
  for (const device each : devices()) {
    each.finish();
  }
}

}  // namespace backend
}  // namespace perch

#include <perch/backend/restore_macros.hpp>
