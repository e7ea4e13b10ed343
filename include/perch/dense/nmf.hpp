/// \file
/// Non-negative matrix factorization, by Lee and Seung's multiplicative updates.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/dense/typed.hpp>
#include <perch/generators.hpp>
#include <perch/reductions.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <optional>

namespace perch {
inline namespace linalg {

/// When `nmf` stops. Each setting is read by a call without an argument, and set by one with.
class nmf_config {
 public:
  nmf_config(double share = 1e-4, double least_progress = 1e-5, std::size_t most = 10000,
             std::size_t period = 100)
      : tolerance_(share),
        stagnation_(least_progress),
        max_iterations_(most),
        period_(std::max<std::size_t>(period, 1)) {}

  /// It stops once the residual is below this share of that after the first iteration.
  [[nodiscard]] double tolerance() const { return tolerance_; }
  void tolerance(double share) { tolerance_ = share; }

  /// It also stops if, at two checks in a row, the residual has changed by less than this share of
  /// itself for each iteration.
  [[nodiscard]] double stagnation_tolerance() const { return stagnation_; }
  void stagnation_tolerance(double share) { stagnation_ = share; }

  [[nodiscard]] std::size_t max_iterations() const { return max_iterations_; }
  void max_iterations(std::size_t most) { max_iterations_ = most; }

  /// The iterations from one check of the residual to the next. Zero changes nothing.
  [[nodiscard]] std::size_t check_after_steps() const { return period_; }
  void check_after_steps(std::size_t period) { period_ = period > 0 ? period : period_; }

  /// Whether each check prints that share to the standard output.
  [[nodiscard]] bool print_relative_error() const { return prints_; }
  void print_relative_error(bool prints) { prints_ = prints; }

  /// The iterations of the latest call.
  [[nodiscard]] std::size_t iters() const { return iterations_; }

  /// \cond
  friend void note_iterations(const nmf_config& self, std::size_t count) {
    self.iterations_ = count;
  }
  /// \endcond

 private:
  double tolerance_;
  double stagnation_;
  std::size_t max_iterations_;
  std::size_t period_;
  bool prints_ = false;
  mutable std::size_t iterations_ = 0;
};

}  // namespace linalg

namespace detail::dense {

/// Follows the residuals of `nmf` from check to check.
class nmf_progress {
 public:
  explicit nmf_progress(const nmf_config& config) : config_(config) {}

  [[nodiscard]] bool ends_at(double residual) {
    first_ = first_ > 0 ? first_ : residual;
    const double share = residual > 0 ? residual / first_ : 0;
    if (config_.print_relative_error()) {
      std::printf("%g\n", share);
    }
    const auto period = static_cast<double>(config_.check_after_steps());
    const bool stagnates =
        std::abs(residual - latest_) < config_.stagnation_tolerance() * period * residual;
    stagnant_checks_ = stagnates ? stagnant_checks_ + 1 : 0;
    latest_ = residual;
    return residual <= 0 || share < config_.tolerance() || stagnant_checks_ == 2;
  }

 private:
  const nmf_config& config_;
  double first_ = 0;
  double latest_ = 0;
  int stagnant_checks_ = 0;
};

/// Multiplies in two steps, since the power itself may be beyond the range of `T`.
template <std::floating_point T>
void multiply_by_power_of_two(matrix<T>& a, int exponent) {
  a = a * std::ldexp(T(1), exponent / 2) * std::ldexp(T(1), exponent - exponent / 2);
}

/// Scales the largest element to about one. \return The exponent that it had, unless it is zero.
template <std::floating_point T>
std::optional<int> normalize_non_negative(matrix<T>& a, const char* name) {
  if (a.empty()) {
    return std::nullopt;
  }
  const T least = min(a);
  const T largest = max(a);
  if (!is_finite(least) || !is_finite(largest) || least < 0) {
    fail<numerical_error>(
        {"nmf needs finite elements that are not negative, but ", name, " has others"});
  }
  if (is_zero(largest)) {
    return std::nullopt;
  }
  multiply_by_power_of_two(a, -exponent_of(largest));
  return exponent_of(largest);
}

/// No update moves an element from zero, and none parts equal columns, so a factor of zeros starts
/// from random numbers instead. \return As `normalize_non_negative`.
template <std::floating_point T>
std::optional<int> prepare_factor(matrix<T>& factor, const char* name, std::uint64_t seed) {
  const std::optional<int> exponent = normalize_non_negative(factor, name);
  if (!exponent) {
    factor = random_uniform<T>(factor.size1(), factor.size2(), seed);
  }
  return exponent;
}

/// Where the denominator is zero, the element or all that it multiplies is zero.
template <std::floating_point T>
void multiply_by_ratio(matrix<T>& factor, const matrix<T>& numerator,
                       const matrix<T>& denominator) {
  factor = where(denominator > 0, element_prod(element_div(factor, denominator), numerator), 0);
}

/// \return The number of iterations.
template <std::floating_point T>
std::size_t improve_factors(const matrix<T>& v, matrix<T>& w, matrix<T>& h,
                            const nmf_config& config) {
  nmf_progress progress(config);
  for (std::size_t done = 0; done < config.max_iterations(); ++done) {
    const matrix<T> gram_of_w = prod(trans(w), w);
    multiply_by_ratio<T>(h, prod(trans(w), v), prod(gram_of_w, h));
    const matrix<T> gram_of_h = prod(h, trans(h));
    multiply_by_ratio<T>(w, prod(v, trans(h)), prod(w, gram_of_h));

    const bool is_checked = done % config.check_after_steps() == 0;
    if (is_checked && progress.ends_at(T(norm_frobenius(prod(w, h) - v)))) {
      return done + 1;
    }
  }
  return config.max_iterations();
}

/// An update of H does not depend on its scale, and keeps that of W. So all three matrices can be
/// taken to about one, where no product overflows or underflows, without changing a digit.
template <std::floating_point T>
std::size_t factorize_non_negative(matrix<T> v, matrix<T>& w, matrix<T>& h,
                                   const nmf_config& config) {
  const int v_exponent = normalize_non_negative(v, "V").value_or(0);
  const int w_exponent = prepare_factor(w, "W", 1).value_or(v_exponent / 2);
  prepare_factor(h, "H", 2);
  const std::size_t iterations = improve_factors(v, w, h, config);
  multiply_by_power_of_two(w, w_exponent);
  multiply_by_power_of_two(h, v_exponent - w_exponent);
  const auto overflows = [](const matrix<T>& factor) {
    return !factor.empty() && !is_finite(T(max(factor)));
  };
  if (overflows(w) || overflows(h)) {
    fail<numerical_error>({"the factors of nmf overflow: start from a W of another scale"});
  }
  return iterations;
}

}  // namespace detail::dense

inline namespace linalg {

/// Improves the factors `w` and `h`, which are not negative, so that their product comes near to
/// `v`. It runs on the device of `w`, and waits. A factor of zeros starts from random numbers.
/// \throws numerical_error for an element that is negative or not finite. Nothing changes then.
template <matrix_operand V, writable_operand W, writable_operand H>
  requires std::floating_point<detail::value_of<V>> && matrix_operand<W> && matrix_operand<H>
void nmf(const V& v, W&& w, H&& h, const nmf_config& config = {}) {
  using T = detail::value_of<V>;
  if (w.size1() != v.size1() || h.size2() != v.size2() || w.size2() != h.size1()) {
    detail::fail<shape_error>({"nmf cannot factorize ",
                               detail::describe_shape(2, v.size1(), v.size2()), " into ",
                               tensor_of(w).shape(), " and ", tensor_of(h).shape()});
  }
  const device place = w.device();
  matrix<T> left(w, place);
  matrix<T> right(h, place);
  const std::size_t iterations =
      detail::dense::factorize_non_negative(matrix<T>(v, place), left, right, config);
  note_iterations(config, iterations);
  if (iterations > 0) {
    w = left;
    h = right;
  }
}

}  // namespace linalg
}  // namespace perch
