/// \file
/// Measures the columns of a matrix, on its device.
#pragma once

#include <perch/backend/operations/reduce/operation.hpp>
#include <perch/dense/blocks.hpp>
#include <perch/dense/numbers.hpp>
#include <perch/dense/operands.hpp>
#include <perch/expression/element_functions.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <limits>
#include <vector>

namespace perch::detail::dense {

/// An exponent for each row or column. As a scaling, an empty list stands for zeros.
using exponents = std::vector<int>;

/// Landmarks among the exponents of a type.
struct exponent_marks {
  explicit exponent_marks(element_type type)
      : exponent_marks(needs_double(type) ? exponent_marks(std::numeric_limits<double>())
                                          : exponent_marks(std::numeric_limits<float>())) {}

  double epsilon;
  int digits;
  int least;  ///< Of a normal number.
  int greatest;

  /// Below this, underflow in a number's terms might show in its digits.
  int faint = least + 2 * digits;

  /// Where further attempts put their largest numbers, in turn until nothing overflows. The higher
  /// they are, the less of the small ones is lost.
  std::array<int, 5> levels{greatest - digits, greatest / 2, 0, -greatest / 2, least + digits};

 private:
  template <class Real>
  explicit exponent_marks(std::numeric_limits<Real> limits)
      : epsilon(limits.epsilon()),
        digits(limits.digits),
        least(limits.min_exponent),
        greatest(limits.max_exponent) {}
};

struct exponent_range {
  int least = 0;
  int greatest = 0;
};

inline exponent_range range_of(const exponents& list) {
  if (list.empty()) {
    return {};
  }
  exponent_range range{list.front(), list.front()};
  for (const int each : list) {
    range = {std::min(range.least, each), std::max(range.greatest, each)};
  }
  return range;
}

inline exponents exponents_of(const numbers& values) {
  exponents made(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    made[i] = exponent_of(values[i]);
  }
  return made;
}

namespace terms {

/// The size of an element or of its larger part, which unlike a modulus cannot overflow.
inline constexpr overloads larger_part{
    cheap("fabs(a)"),
    cheap("a.x != a.x || fabs(a.x) > fabs(a.y) ? fabs(a.x) : fabs(a.y)").converting()};

/// The modulus of an element times a real number.
inline constexpr overloads scaled_modulus{cheap("fabs(a * b)"),
                                          costly("hypot(a.x * b, a.y * b)").converting()};

}  // namespace terms

/// Adds a real constant in the precision of `type`.
inline node_index add_constant(statement& work, element_type type, double value) {
  literal number{&operations::constant, real_type_of(type), 0, {0, 1, 1}};
  write_real(number.value.bytes.data(), type, value);
  return work.add(number);
}

/// Adds the real matrix of what the elements of `a` contribute to a measure.
inline node_index add_terms(statement& work, tensor a, measure kind) {
  const element_type type = a.type.element;
  const element_type real = real_type_of(type);
  a.type.rank = 2;
  const node_index elements = work.add(a);
  if (kind == measure::largest_part) {
    return work.add({&terms::larger_part.of(type), real, 2}, {elements});
  }
  if (kind == measure::rounding_error) {
    const node_index epsilon = add_constant(work, type, exponent_marks(type).epsilon);
    return work.add({&terms::scaled_modulus.of(type), real, 2}, {elements, epsilon});
  }
  return is_complex(type) ? work.add({&functions::absolute.complex, real, 2}, {elements})
                          : elements;
}

/// Reduces the larger parts of all elements to one number, and waits for its exponent.
inline int exponent_of_reduced(const tensor& a, const operation& reduction) {
  statement work;
  work.add({&reduction, real_type_of(a.type.element), 0},
           {add_terms(work, a, measure::largest_part)});
  return exponent_of(downloaded_numbers(evaluate_new(work, &a.device(), false)).front());
}

inline const operation& reduction_for(measure kind) {
  if (kind == measure::largest_part) {
    return operations::reduce<reducers::max_size, false>;
  }
  if (kind == measure::rounding_error) {
    return operations::reduce<reducers::sum, false>;
  }
  return operations::reduce<reducers::euclidean, false>;
}

/// A real vector with a measure of each column. It is not finite where the column is not.
inline tensor measure_columns(const tensor& a, measure kind) {
  const element_type real = real_type_of(a.type.element);
  if (is_small_to_measure(a.at) && !a.at.empty()) {
    tensor sizes = allocate_tensor(a.device(), {real, 1}, a.at.cols, 1);
    measure_small(sizes, a, kind);
    return sizes;
  }
  statement work;
  const node_index turned = work.add({&operations::transpose, real, 2}, {add_terms(work, a, kind)});
  work.add({&reduction_for(kind), real, 1}, {turned});
  return evaluate_new(work, &a.device(), false);
}

/// The exponent of the largest element of each column. It waits, as do the next two.
inline exponents column_exponents(const tensor& a) {
  if (a.at.cols == 1 && !is_small_to_measure(a.at)) {
    return {exponent_of_reduced(a, operations::reduce<reducers::max_size, true>)};
  }
  return exponents_of(downloaded_numbers(measure_columns(a, measure::largest_part)));
}

/// The exponent of the largest element.
inline int largest_exponent(const tensor& a) {
  if (a.at.empty()) {
    return exponent_of_zero;
  }
  return is_small_to_measure(a.at)
             ? range_of(column_exponents(a)).greatest
             : exponent_of_reduced(a, operations::reduce<reducers::max_size, true>);
}

/// The range of `column_exponents`. Very many columns stay on the device.
inline exponent_range range_of_columns(const tensor& a) {
  constexpr std::size_t most_downloaded = 1024;
  if (a.at.cols <= most_downloaded) {
    return range_of(column_exponents(a));
  }
  const tensor sizes = measure_columns(a, measure::largest_part);
  return {exponent_of_reduced(sizes, operations::reduce<reducers::min, true>),
          largest_exponent(sizes)};
}

}  // namespace perch::detail::dense
