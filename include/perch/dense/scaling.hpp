/// \file
/// Scales matrices by powers of two. That changes no digit, so an algorithm gives the same answer
/// on the scaled matrix, but can stay clear of overflow and underflow.
#pragma once

#include <perch/dense/blocks.hpp>
#include <perch/dense/exponents.hpp>
#include <perch/dense/measures.hpp>
#include <perch/dense/numbers.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <utility>

namespace perch::detail::dense {

inline int exponent_at(const exponents& scaling, std::size_t index) {
  return scaling.empty() ? 0 : scaling[index];
}

inline exponents negated(exponents list) {
  for (int& each : list) {
    each = -each;
  }
  return list;
}

/// Multiplies each element by two to the sum of its row's and its column's exponent.
inline void rescale(const tensor& elements, const exponents& rows, const exponents& cols) {
  if (!rows.empty() || !cols.empty()) {
    copy_part(elements, elements, {.row_exponents = rows, .col_exponents = cols});
  }
}

/// The same for columns alone. Powers that are normal numbers go as factors, which is quicker.
inline void rescale_columns(const tensor& elements, const exponents& cols) {
  const exponent_range range = range_of(cols);
  if (std::max(-range.least, range.greatest) > -exponent_marks(elements.type.element).least) {
    rescale(elements, {}, cols);
    return;
  }
  numbers powers(cols.size());
  for (std::size_t j = 0; j < cols.size(); ++j) {
    powers[j] = std::ldexp(1.0, cols[j]);
  }
  const tensor factors = numbers_like(elements, powers);
  copy_part(elements, elements, {.col_scales = &factors});
}

/// The list, or an empty one if it scales nothing.
inline exponents unless_trivial(exponents list) {
  const exponent_range range = range_of(list);
  return range.least == 0 && range.greatest == 0 ? exponents() : std::move(list);
}

/// Scales a matrix so that its largest element is about one. \return The exponent of the factor.
inline int normalize(const tensor& a) {
  const int largest = largest_exponent(a);
  if (largest == exponent_of_non_finite) {
    fail<numerical_error>({"the matrix is not finite: it holds a NaN or an infinity"});
  }
  const int shift = largest == exponent_of_zero ? 0 : -largest;
  rescale_columns(a, exponents(a.at.cols, shift));
  return shift;
}

}  // namespace perch::detail::dense
