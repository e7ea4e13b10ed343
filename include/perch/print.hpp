/// \file
/// Printing, in ViennaCL's format: `[3](1,2,3)` and `[2,2]((1,2),(3,4))`.
#pragma once

#include <perch/backend/hide_macros.hpp>

#include <perch/container/elements.hpp>
#include <perch/copy.hpp>
#include <perch/matrix.hpp>
#include <perch/vector.hpp>

#include <cstddef>
#include <ostream>
#include <type_traits>
#include <vector>

namespace perch {
namespace detail {

/// 8-bit integers print as numbers, not as characters.
template <element T>
void print_element(std::ostream& out, T value) {
  out << +static_cast<working_of<T>>(value);
}

template <element T>
void print_list(std::ostream& out, const std::vector<T>& values, std::streamsize width) {
  out << '(';
  for (std::size_t index = 0; index < values.size(); ++index) {
    out << (index == 0 ? "" : ",");
    out.width(width);
    print_element(out, values[index]);
  }
  out << ')';
}

}  // namespace detail

/// Prints a container, view or expression. The stream's width and precision apply to each element.
template <operand X>
std::ostream& operator<<(std::ostream& out, const X& x) {
  using T = detail::value_of<X>;
  if constexpr (X::rank == 0) {
    detail::print_element<T>(out, x);
  } else if constexpr (!stored_operand<X>) {
    out << std::conditional_t < X::rank == 1, vector<T>, matrix < T >> (x);
  } else if constexpr (X::rank == 1) {
    std::vector<T> values(x.size());
    copy(x, values);
    const std::streamsize width = out.width(0);
    out << '[' << x.size() << ']';
    detail::print_list(out, values, width);
  } else {
    std::vector<std::vector<T>> rows(x.size1(), std::vector<T>(x.size2()));
    copy(x, rows);
    const std::streamsize width = out.width(0);
    out << '[' << x.size1() << ',' << x.size2() << "](";
    for (std::size_t i = 0; i < rows.size(); ++i) {
      out << (i == 0 ? "" : ",");
      detail::print_list(out, rows[i], width);
    }
    out << ')';
  }
  return out;
}

template <element T>
std::ostream& operator<<(std::ostream& out, const element_reference<T>& value) {
  detail::print_element<T>(out, value);
  return out;
}

}  // namespace perch

#include <perch/backend/restore_macros.hpp>
