/// \file
/// What the cases share. Each form of statement costs a program, so they use few, and move their
/// data by transfers alone.
#pragma once

#include <perch/copy.hpp>
#include <perch/matrix.hpp>
#include <perch/vector.hpp>

#include <complex>
#include <cstddef>
#include <limits>
#include <vector>

#include "check.hpp"
#include "expect.hpp"

namespace checks {

using perch::device;
using perch::matrix;
using perch::vector;
using std::size_t;

std::vector<check_case> transfer_cases();
std::vector<check_case> statement_cases();
std::vector<check_case> product_cases();
std::vector<check_case> dense_cases();
std::vector<check_case> sparse_cases();
std::vector<check_case> signal_cases();
std::vector<check_case> order_cases();

/// The error of so many roundings of a number of size 1.
template <class T = float>
double roundings(size_t count) {
  return static_cast<double>(count) * static_cast<double>(std::numeric_limits<T>::epsilon());
}

template <class T>
std::vector<T> elements_of(const table& values) {
  std::vector<T> elements(values.values.size());
  for (size_t at = 0; at < elements.size(); ++at) {
    elements[at] = static_cast<T>(values.values[at]);
  }
  return elements;
}

template <class T = float>
vector<T> vector_on(device place, const table& values) {
  vector<T> made(place);
  perch::copy(elements_of<T>(values), made);
  return made;
}

template <class T = float>
matrix<T> matrix_on(device place, const table& values) {
  matrix<T> made(values.rows, values.cols, place);
  perch::copy(elements_of<T>(values), made);
  return made;
}

/// The elements of a vector or a row-major matrix. A complex one takes two columns.
template <class Stored>
table fetched(const Stored& x) {
  using T = typename Stored::value_type;
  constexpr size_t parts = perch::complex_element<T> ? 2 : 1;
  std::vector<T> elements(x.size());
  perch::copy(x, elements);
  table found(x.size(), parts);
  if constexpr (Stored::rank == 2) {
    found = table(x.size1(), parts * x.size2());
  }
  for (size_t at = 0; at < elements.size(); ++at) {
    if constexpr (parts == 2) {
      found.values[2 * at] = elements[at].real();
      found.values[2 * at + 1] = elements[at].imag();
    } else {
      found.values[at] = static_cast<double>(elements[at]);
    }
  }
  return found;
}

/// The same of an expression, which runs on `place`.
template <class Expression>
table computed(device place, const Expression& value) {
  using T = typename Expression::value_type;
  std::conditional_t<Expression::rank == 2, matrix<T>, vector<T>> result(place);
  result = value;
  return fetched(result);
}

}  // namespace checks
