/// \file
/// Measures matrices, and scales them by powers of two. That changes no digit, so an algorithm
/// gives the same answer on the scaled matrix, but can stay clear of overflow and underflow.
#pragma once

#include <perch/dense/blocks.hpp>
#include <perch/dense/exponents.hpp>
#include <perch/dense/operands.hpp>
#include <perch/reductions.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <functional>
#include <limits>
#include <utility>
#include <vector>

namespace perch::detail::dense {

/// An exponent for each row or column. As a scaling, an empty list stands for zeros.
using exponents = std::vector<int>;

inline int exponent_at(const exponents& scaling, std::size_t index) {
  return scaling.empty() ? 0 : scaling[index];
}

/// Landmarks among the exponents of a type.
template <solver_element T, class Limits = std::numeric_limits<real_of<T>>>
struct exponent_marks {
  static constexpr int digits = Limits::digits;
  static constexpr int greatest = Limits::max_exponent;

  /// Below this, underflow in a number's terms might show in its digits.
  static constexpr int faint = Limits::min_exponent + 2 * digits;

  /// Where further attempts put their largest numbers, in turn until nothing overflows. The higher
  /// they are, the less of the small ones is lost.
  static constexpr std::array levels{greatest - digits, greatest / 2, 0, -greatest / 2,
                                     Limits::min_exponent + digits};
};

struct exponent_range {
  int least = 0;
  int greatest = 0;
};

inline exponent_range range_of(const exponents& list) {
  if (list.empty()) {
    return {};
  }
  const auto [least, greatest] = std::minmax_element(list.begin(), list.end());
  return {*least, *greatest};
}

template <solver_element T>
exponents exponents_of(const std::vector<T>& values) {
  exponents made(values.size());
  std::transform(values.begin(), values.end(), made.begin(), exponent_of<T>);
  return made;
}

inline exponents negated(exponents list) {
  std::transform(list.begin(), list.end(), list.begin(), std::negate());
  return list;
}

/// The size of each element or of its larger part, which unlike a modulus cannot overflow.
template <solver_element T>
auto sizes_of(const tensor& elements) {
  const auto values = viewed_as<T>(elements);
  if constexpr (complex_element<T>) {
    return element_max(element_abs(real(values)), element_abs(imag(values)));
  } else {
    return element_abs(values);
  }
}

/// The exponent of the largest element. It waits, as do the next two.
template <solver_element T>
int largest_exponent(const tensor& elements) {
  return exponent_of<real_of<T>>(largest_size(sizes_of<T>(elements)));
}

/// The exponent of the largest element of each column.
template <solver_element T>
exponents column_exponents(const tensor& elements) {
  if (elements.at.cols == 1) {
    return {largest_exponent<T>(elements)};
  }
  const vector<real_of<T>> sizes = norm_inf(sizes_of<T>(elements), each_column);
  return exponents_of(downloaded<real_of<T>>(tensor_of(sizes)));
}

/// The range of `column_exponents`. Very many columns stay on the device.
template <solver_element T>
exponent_range range_of_columns(const tensor& elements) {
  using Real = real_of<T>;
  constexpr std::size_t most_downloaded = 1024;
  if (elements.at.cols <= most_downloaded) {
    return range_of(column_exponents<T>(elements));
  }
  const vector<Real> sizes = norm_inf(sizes_of<T>(elements), each_column);
  const scalar<Real> least = min(sizes);
  const scalar<Real> greatest = max(sizes);
  return {exponent_of<Real>(least), exponent_of<Real>(greatest)};
}

/// Multiplies each element by two to the sum of its row's and its column's exponent.
inline void rescale(const tensor& elements, const exponents& rows, const exponents& cols) {
  if (!rows.empty() || !cols.empty()) {
    copy_part(elements, elements, {.row_exponents = rows, .col_exponents = cols});
  }
}

/// The same for columns alone. Powers that are normal numbers go as factors, which is quicker.
template <solver_element T>
void rescale_columns(const tensor& elements, const exponents& cols) {
  using Real = real_of<T>;
  const exponent_range range = range_of(cols);
  if (std::max(-range.least, range.greatest) > -std::numeric_limits<Real>::min_exponent) {
    rescale(elements, {}, cols);
    return;
  }
  std::vector<T> powers(cols.size());
  std::transform(cols.begin(), cols.end(), powers.begin(),
                 [](int exponent) { return std::ldexp(Real(1), exponent); });
  const tensor factors = uploaded(powers, elements.device());
  copy_part(elements, elements, {.col_scales = &factors});
}

/// The list, or an empty one if it scales nothing.
inline exponents unless_trivial(exponents list) {
  const exponent_range range = range_of(list);
  return range.least == 0 && range.greatest == 0 ? exponents() : std::move(list);
}

/// Scales a matrix so that its largest element is about one. \return The exponent of the factor.
template <solver_element T>
int normalize(const tensor& a) {
  const int largest = largest_exponent<T>(a);
  if (largest == exponent_of_non_finite) {
    fail<numerical_error>({"the matrix is not finite: it holds a NaN or an infinity"});
  }
  const int shift = largest == exponent_of_zero ? 0 : -largest;
  rescale_columns<T>(a, exponents(a.at.cols, shift));
  return shift;
}

}  // namespace perch::detail::dense
