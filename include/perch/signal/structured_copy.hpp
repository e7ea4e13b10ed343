/// \file
/// Copies between the host and the structured matrices, as ViennaCL has them.
#pragma once

#include <perch/copy.hpp>
#include <perch/print.hpp>
#include <perch/signal/structured.hpp>

#include <cstddef>
#include <ostream>
#include <vector>

namespace perch {
namespace detail {

/// A host matrix whose elements are `a(i, j)`, such as uBLAS's or Eigen's.
template <class Host>
concept indexed_host_matrix = !operand<Host> && requires(Host& a) { a(0, 0); } &&
                              (requires(Host& a) { a.size1(); } || requires(Host& a) { a.cols(); }) &&
                              !requires(Host& a) { a.elements(); };

template <indexed_host_matrix Host>
window shape_on_host(const Host& a) {
  if constexpr (requires { a.size1(); }) {
    return {0, a.size1(), a.size2()};
  } else {
    return {0, static_cast<std::size_t>(a.rows()), static_cast<std::size_t>(a.cols())};
  }
}

/// Element (i, j), by indices of the host type's own kind.
template <class Host>
decltype(auto) element_on_host(Host& a, std::size_t i, std::size_t j) {
  if constexpr (requires { a.size1(); }) {
    return a(i, j);
  } else {
    return a(static_cast<std::ptrdiff_t>(i), static_cast<std::ptrdiff_t>(j));
  }
}

inline void require_host_order(std::size_t order, const window& host) {
  if (host.rows != order || host.cols != order) {
    fail<shape_error>({"cannot copy between ", describe_shape(2, host.rows, host.cols),
                       " on the host and ", describe_shape(2, order, order)});
  }
}

/// The numbers of a square host matrix that has the given structure.
template <class T, class Host>
std::vector<T> numbers_on_host(const Host& a, std::size_t order, matrix_structure kind) {
  std::vector<T> numbers;
  const auto take = [&](std::size_t i, std::size_t j) {
    numbers.push_back(element_on_host(a, i, j));
  };
  for (std::size_t k = 0; k < order; ++k) {
    if (kind == matrix_structure::toeplitz) {
      take(order - 1 - k, 0);
    } else if (kind == matrix_structure::hankel) {
      take(0, k);
    } else {
      take(k, kind == matrix_structure::vandermonde && order > 1 ? 1 : 0);
    }
  }
  for (std::size_t k = 1; k < order; ++k) {
    if (kind == matrix_structure::toeplitz) {
      take(0, k);
    } else if (kind == matrix_structure::hankel) {
      take(k, order - 1);
    }
  }
  return numbers;
}

}  // namespace detail

/// Sets the matrix's `numbers()`. There must be as many as it has, unless it has no shape yet.
template <solver_element T, detail::matrix_structure Kind>
void copy(const std::vector<T>& numbers, structured_matrix<T, Kind>& a) {
  vector<T> uploaded(a.size1() == 0 ? numbers.size() : a.numbers().size(), a.device());
  copy(numbers, uploaded);
  a.elements() = structured_matrix<T, Kind>(uploaded).elements();
}

/// Copies the matrix's `numbers()` to a vector of their size.
template <solver_element T, detail::matrix_structure Kind>
void copy(const structured_matrix<T, Kind>& a, std::vector<T>& numbers) {
  copy(a.numbers(), numbers);
}

/// Takes the numbers from the border of a host matrix, or for a Vandermonde matrix from its second
/// column. The other elements are not read.
template <detail::indexed_host_matrix Host, solver_element T, detail::matrix_structure Kind>
void copy(const Host& host, structured_matrix<T, Kind>& a) {
  const detail::window shape = detail::shape_on_host(host);
  detail::require_host_order(a.size1() == 0 ? shape.rows : a.size1(), shape);
  copy(detail::numbers_on_host<T>(host, shape.rows, Kind), a);
}

/// Writes all the elements to a host matrix of the same shape.
template <solver_element T, detail::matrix_structure Kind, detail::indexed_host_matrix Host>
void copy(const structured_matrix<T, Kind>& a, Host& host) {
  const std::size_t n = a.size1();
  detail::require_host_order(n, detail::shape_on_host(host));
  std::vector<T> values(n * n);
  copy(a.to_dense(), values);
  for (std::size_t at = 0; at < values.size(); ++at) {
    detail::element_on_host(host, at / n, at % n) = values[at];
  }
}

template <solver_element T, detail::matrix_structure Kind>
std::ostream& operator<<(std::ostream& out, const structured_matrix<T, Kind>& a) {
  return out << a.to_dense();
}

}  // namespace perch
