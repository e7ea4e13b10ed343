/// \file
/// The matrix exponential, by Al-Mohy and Higham's scaling and squaring: the matrix is halved until
/// a Padé approximant is accurate, and that is then squared as often.
#pragma once

#include <perch/dense/general/exponential.hpp>
#include <perch/dense/lu_factors.hpp>
#include <perch/dense/measures.hpp>
#include <perch/dense/operands.hpp>
#include <perch/dense/scaling.hpp>
#include <perch/dense/solution.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <utility>

namespace perch::detail::dense::general {

/// The approximant `p(x) / p(-x)` to the exponential, where `p` has the given degree.
struct pade_approximant {
  int degree;
  double reach;  ///< Up to this norm, its backward error is within the type's rounding error.

  /// The cheapest one worth having for a matrix with the given norm.
  static pade_approximant for_matrix(element_type type, double log_norm) {
    if (!needs_double(type)) {
      return {7, 3.925};
    }
    return log_norm <= std::log2(0.95) ? pade_approximant{7, 0.95} : pade_approximant{13, 5.371};
  }

  [[nodiscard]] double coefficient(int power) const {
    double value = 1;
    for (int k = 0; k < power; ++k) {
      value *= static_cast<double>(degree - k) / ((2 * degree - k) * (k + 1));
    }
    return value;
  }

  /// That of the power `2 degree + 1` in the series of the backward error, which is the first.
  [[nodiscard]] double error_coefficient() const {
    return coefficient(degree) * coefficient(degree) / (2 * degree + 1);
  }

  /// How often a matrix must be halved to come within reach.
  [[nodiscard]] int halvings_for(double log_norm) const {
    return static_cast<int>(std::ceil(std::max(log_norm - std::log2(reach), 0.0)));
  }
};

/// The binary logarithm of the 1-norm. It is huge if the matrix is not finite, and hugely negative
/// if it is zero. It waits.
inline double log_norm(const tensor& a) {
  double largest = 0;
  for (const wide error : downloaded_numbers(measure_columns(a, measure::rounding_error))) {
    if (!is_finite(error)) {
      return exponent_of_non_finite;
    }
    largest = std::max(largest, error.real());
  }
  const int digits = exponent_marks(a.type.element).digits;
  return largest == 0 ? exponent_of_zero : std::log2(largest) + digits - 1;
}

inline void halve(const tensor& a, int count) {
  if (count > 0) {
    rescale(a, {}, exponents(a.at.cols, -count));
  }
}

inline tensor product_of(const tensor& a, const tensor& b) {
  tensor made = workspace_like(a, a.at.rows, b.at.cols, false);
  assign_product(made, a, b);
  return made;
}

struct multiple {
  double coefficient;
  const tensor& matrix;
};

inline tensor sum_of(std::initializer_list<multiple> terms) {
  const tensor& first = terms.begin()->matrix;
  const element_type type = first.type.element;
  statement work;
  node_index sum = 0;
  for (const multiple& each : terms) {
    literal number{&operations::constant, type, 0, {0, 1, 1}};
    write_real(number.value.bytes.data(), type, each.coefficient);
    const node_index term = work.add({&functions::multiply.of(type), type, 2},
                                     {work.add(number), work.add(each.matrix)});
    sum =
        &each == terms.begin() ? term : work.add({&functions::add.of(type), type, 2}, {sum, term});
  }
  return working_copy(std::move(work), first.device(), false);
}

/// A matrix with its second, fourth and sixth powers.
struct even_powers {
  explicit even_powers(tensor a)
      : first(std::move(a)),
        second(product_of(first, first)),
        fourth(product_of(second, second)),
        sixth(product_of(fourth, second)) {}

  tensor first, second, fourth, sixth;

  /// The halvings that the approximant needs. The norms of the powers of a matrix that is far from
  /// normal show that fewer will do than its own norm asks for, and each one costs accuracy.
  [[nodiscard]] int halvings(const pade_approximant& pade, double log_first) const {
    const int most = pade.halvings_for(log_first);
    if (most == 0) {
      return 0;
    }
    const int least = pade.halvings_for(std::max(log_norm(fourth) / 4, log_norm(sixth) / 6));
    return least >= most ? most
                         : std::min(least + against_cancellation(pade, log_first, least), most);
  }

  /// The terms of the approximant's numerator with every other power from `lowest` on, divided by
  /// that power.
  [[nodiscard]] tensor alternate_terms(const pade_approximant& pade, int lowest) const {
    const tensor identity = workspace_like(first, first.at.rows, first.at.rows, false);
    set_identity(identity);
    const auto terms_after = [&](double constant, int power, double sign) {
      return sum_of({{constant, identity},
                     {sign * pade.coefficient(power + 2), second},
                     {sign * pade.coefficient(power + 4), fourth},
                     {sign * pade.coefficient(power + 6), sixth}});
    };
    tensor sum = terms_after(pade.coefficient(lowest), lowest, 1);
    if (pade.degree > 7) {
      subtract_product(sum, sixth, terms_after(0, lowest + 6, -1));
    }
    return sum;
  }

 private:
  /// Powers that are small only by cancellation carry large rounding errors. This gives the further
  /// halvings after which the error's first term is small even with the moduli of the elements.
  [[nodiscard]] int against_cancellation(const pade_approximant& pade, double log_first,
                                         int halved) const {
    const element_type type = first.type.element;
    statement work = loaded(first);
    work.add({&functions::absolute.of(type), real_type_of(type), 2}, {work.root()});
    const tensor moduli = working_copy(std::move(work), first.device(), false);
    halve(moduli, halved);
    tensor column_sums = numbers_like(moduli, numbers(first.at.rows, 1));
    for (int power = 0; power <= 2 * pade.degree; ++power) {
      column_sums = product_of(transposed(moduli), column_sums);
    }
    const double log_error = std::log2(pade.error_coefficient()) +
                             log_norm(transposed(column_sums)) - (log_first - halved);
    const double excess = std::max(log_error + exponent_marks(type).digits, 0.0);
    return static_cast<int>(std::ceil(excess / (2 * pade.degree)));
  }
};

/// The approximant's value for the matrix halved as often as it needs. That number is added to
/// `squarings`.
inline tensor approximate(tensor a, double log_a, int& squarings) {
  const auto pade = pade_approximant::for_matrix(a.type.element, log_a);
  const even_powers powers(std::move(a));
  const int halvings = powers.halvings(pade, log_a);
  squarings += halvings;
  halve(powers.first, halvings);
  halve(powers.second, 2 * halvings);
  halve(powers.fourth, 4 * halvings);
  halve(powers.sixth, 6 * halvings);
  const tensor odd = product_of(powers.first, powers.alternate_terms(pade, 1));
  const tensor even = powers.alternate_terms(pade, 0);
  const lu_factors denominator(loaded(sum_of({{1, even}, {-1, odd}})), odd.device());
  denominator.require_solvable();
  return denominator.solved(loaded(sum_of({{1, even}, {1, odd}})), odd.device());
}

inline tensor exponential_on(const statement& given, device_context& device) {
  tensor a = working_copy(given, device, false);
  if (a.at.empty()) {
    return a;
  }
  const double log_a = log_norm(a);
  if (log_a >= exponent_of_non_finite) {
    fail<numerical_error>({"the matrix is not finite: it holds a NaN or an infinity"});
  }
  // The sixth power must not overflow.
  const int most_exponent = exponent_marks(a.type.element).greatest / 6;
  int squarings = std::max(static_cast<int>(std::ceil(log_a)) - most_exponent, 0);
  halve(a, squarings);
  tensor power = approximate(std::move(a), log_a - squarings, squarings);
  for (; squarings > 0; --squarings) {
    power = product_of(power, power);
  }
  if (largest_exponent(power) == exponent_of_non_finite) {
    fail<numerical_error>({"the exponential is not finite: it overflows"});
  }
  return power;
}

PERCH_DECL procedure_call exponential(statement a) {
  require_square(value_of_statement(a).at, "expm");
  return solution(a, a,
                  [](const statement& given, const statement& /*same*/, device_context& device) {
                    return exponential_on(given, device);
                  });
}

}  // namespace perch::detail::dense::general
