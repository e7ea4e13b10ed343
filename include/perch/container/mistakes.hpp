/// \file
/// Overloads that catch a likely mistake, so that the compiler's first line says what to write
/// instead of listing every candidate.
#pragma once

#include <perch/expression/concepts.hpp>

#include <iterator>

namespace perch {
namespace detail {

/// False, but only once a template is used.
template <class>
inline constexpr bool mistaken = false;

/// A number or a range on the host.
template <class X>
concept host_data =
    !perch::operand<X> && (host_number<X> || requires(const X& host) { std::data(host); });

template <host_data X>
void refuse_host_assignment() {
  static_assert(!host_number<X>,
                "perch: a number cannot be assigned to a vector or matrix; use clear(), or assign "
                "a scalar_vector or scalar_matrix");
  static_assert(host_number<X>, "perch: data on the host cannot be assigned; use copy(host, x)");
}

// Both arguments of `copy` reach these by conversion, so that any other overload is better.

struct uncopyable_operand {
  template <perch::operand X>
  uncopyable_operand(const X& /*x*/) {
    static_assert(mistaken<X>,
                  "perch: copy(from, to) needs a target that is not const and, on the host, a "
                  "contiguous range or a vector of rows; for Eigen include <perch/eigen.hpp>, and "
                  "for uBLAS <perch/ublas.hpp>");
  }
};

struct not_an_operand {
  template <class X>
    requires(!perch::operand<X>)
  not_an_operand(const X& /*x*/) {}
};

}  // namespace detail

/// \cond
void copy(detail::not_an_operand, detail::uncopyable_operand);
void copy(detail::uncopyable_operand, detail::not_an_operand);
/// \endcond

}  // namespace perch
