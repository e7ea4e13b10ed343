/// \file
/// ViennaCL's ways to ask generic code about containers.
#pragma once

#include <perch/container/memory_types.hpp>
#include <perch/device.hpp>
#include <perch/expression/concepts.hpp>

#include <cstddef>
#include <type_traits>

namespace perch {

/// A device, and by default `default_device()`.
struct context : device {
  context() : device(default_device()) {}
  context(device place) noexcept : device(place) {}
  explicit context(memory_types kind) : device(detail::device_with(kind)) {}
};

namespace result_of {

/// The type of a container's elements.
template <class X>
struct value_type {
  using type = typename std::remove_cvref_t<X>::value_type;
};

/// The type of the numbers in a container, a `scalar` or a number.
template <class X>
struct cpu_value_type {
  using type = typename cpu_value_type<typename value_type<X>::type>::type;
};

template <class X>
  requires element<std::remove_cvref_t<X>> || std::is_arithmetic_v<std::remove_cvref_t<X>>
struct cpu_value_type<X> {
  using type = std::remove_cvref_t<X>;
};

template <class X>
struct size_type {
  using type = std::size_t;
};

}  // namespace result_of

namespace traits {

/// The same as `x.device()`.
template <class X>
  requires requires(const X& x) { x.device(); }
[[nodiscard]] perch::context context(const X& x) {
  return x.device();
}

template <class X>
  requires requires(const X& x) { x.size(); }
[[nodiscard]] std::size_t size(const X& x) {
  return static_cast<std::size_t>(x.size());
}

/// The rows of a matrix of Perch, uBLAS or Eigen, or of a list of rows.
template <class M>
[[nodiscard]] std::size_t size1(const M& a) {
  if constexpr (requires { a.size1(); }) {
    return a.size1();
  } else if constexpr (requires { a.rows(); }) {
    return static_cast<std::size_t>(a.rows());
  } else {
    return a.size();
  }
}

/// The columns of such a matrix.
template <class M>
[[nodiscard]] std::size_t size2(const M& a) {
  if constexpr (requires { a.size2(); }) {
    return a.size2();
  } else if constexpr (requires { a.cols(); }) {
    return static_cast<std::size_t>(a.cols());
  } else {
    return a.empty() ? 0 : a.front().size();
  }
}

template <class X>
  requires requires(X& x) { x.resize(1); }
void resize(X& x, std::size_t size) {
  x.resize(static_cast<decltype(x.size())>(size));
}

/// A sparse matrix of uBLAS loses its entries, since it cannot keep them.
template <class M>
  requires requires(M& a) { a.resize(1, 1); }
void resize(M& a, std::size_t rows, std::size_t cols) {
  if constexpr (requires {
                  a.nnz_capacity();
                  a.begin1();
                }) {
    a.resize(rows, cols, false);
  } else if constexpr (requires { a.rows(); }) {
    a.resize(static_cast<decltype(a.rows())>(rows), static_cast<decltype(a.rows())>(cols));
  } else {
    a.resize(rows, cols);
  }
}

}  // namespace traits
}  // namespace perch
