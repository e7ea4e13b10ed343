/// \file
/// The dominant eigenvalue, by power iteration.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/solvers/powers_of_two.hpp>
#include <perch/solvers/scaled_operator.hpp>
#include <perch/solvers/steps.hpp>
#include <perch/solvers/tags.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <concepts>
#include <cstddef>

namespace perch {
namespace detail {

/// A vector for `a` to multiply, on its device if it has one.
template <element T, class Operator>
vector<T> vector_for(const Operator& a, const char* purpose) {
  if constexpr (requires { a.size2(); }) {
    require_square(a.size1(), a.size2(), purpose);
  }
  if constexpr (matrix_operand<Operator>) {
    return vector<T>(a.size1(), home_of(a));
  } else if constexpr (requires { a.device(); }) {
    return vector<T>(a.size1(), a.device());
  } else {
    return vector<T>(a.size1());
  }
}

/// `a` at a size that is safe for the iterations for eigenvalues.
/// \param noise Of the size of `a`. It is overwritten.
template <element T, class Operator>
scaled_operator<Operator, vector<T>> at_safe_size(const Operator& a, vector<T>& noise) {
  noise = noise_vector<T>(noise.size(), 1);
  return {a, shift_to_one<T>(norm_of_product(a, noise).exponent())};
}

/// A number times two to the `shift`, rounded to its type.
template <std::floating_point Real>
Real shifted_number(Real number, int shift) {
  return std::ldexp(number, shift);
}

template <std::floating_point Real>
std::complex<Real> shifted_number(std::complex<Real> number, int shift) {
  return {std::ldexp(number.real(), shift), std::ldexp(number.imag(), shift)};
}

/// Judges the eigenpair of `lambda` and `v`, whose product with the matrix is `w`.
template <element T>
void judge_eigenpair(const scalar<T>& lambda, const vector<T>& v, const vector<T>& w, double goal,
                     solve_report& report) {
  const double residual = real_value(norm_2(w - lambda * v));
  if (!is_finite(residual)) {
    report.status = solve_status::broke_down;
    report.residual = residual;
    return;
  }
  const double size = std::abs(double_of<T>(static_cast<T>(lambda)));
  const bool is_met = residual <= goal * size;
  report.status = is_met ? solve_status::converged : solve_status::out_of_iterations;
  report.residual = residual == 0 ? 0 : residual / size;
}

}  // namespace detail

inline namespace linalg {

/// Afterwards, `error()` is the norm of `prod(A, v) - lambda * v` over the size of `lambda`.
class power_iter_tag : public detail::reporting_tag {
 public:
  /// \param factor The `error()` at which to stop. It is raised to what rounding allows.
  power_iter_tag(double factor = 1e-8, std::size_t max_iterations = 50000)
      : factor_(detail::checked_tolerance(factor)), max_iterations_(max_iterations) {}

  [[nodiscard]] double factor() const noexcept { return factor_; }
  void factor(double tolerance) { factor_ = detail::checked_tolerance(tolerance); }

  [[nodiscard]] std::size_t max_iterations() const noexcept { return max_iterations_; }
  void max_iterations(std::size_t most) noexcept { max_iterations_ = most; }

 private:
  double factor_;
  std::size_t max_iterations_;
};

/// The eigenvalue of greatest size, with its sign, and its eigenvector of norm 1. It runs on the
/// device of `v`, unless that has no shape yet. If two sizes tie, the tag tells that it failed.
template <element T, linear_operator<vector<T>> Operator>
T eig(const Operator& a, const power_iter_tag& tag, vector<T>& v) {
  if (v.size() == 0) {
    v = detail::shared_operand(detail::vector_for<T>(a, "power iteration"));
  }
  detail::require_square(a.size1(), v.size(), "power iteration");
  if (v.size() == 0) {
    detail::fail<shape_error>({"a 0x0 matrix has no eigenvalue"});
  }
  const double goal = std::max(tag.factor(), 16 * detail::epsilon_of<T>);
  vector<T> w = detail::vector_like(v);
  auto scaled = detail::at_safe_size(a, w);
  scalar<T> lambda(v.device());
  solve_report report;
  do {
    v = w / norm_2(w);
    scaled.multiply(v, w, detail::dot{lambda, v, w});
    detail::judge_eigenpair(lambda, v, w, goal, report);
  } while (++report.iterations < tag.max_iterations() &&
           report.status == solve_status::out_of_iterations);

  // In the caller's units the eigenvalue may overflow, or lose digits to underflow.
  const T eigenvalue = detail::shifted_number(static_cast<T>(lambda), -scaled.shift());
  if (scaled.shift() != 0) {
    const bool had_converged = report.converged();
    lambda = detail::shifted_number(eigenvalue, scaled.shift());
    detail::judge_eigenpair(lambda, v, w, goal, report);
    if (had_converged && report.status == solve_status::out_of_iterations) {
      report.status = solve_status::stagnated;
    }
  }
  record(tag, report);
  return eigenvalue;
}

/// The eigenvalue alone.
template <class Operator>
  requires linear_operator<Operator, vector<detail::value_of<Operator>>>
[[nodiscard]] auto eig(const Operator& a, const power_iter_tag& tag) {
  vector<detail::value_of<Operator>> v;
  return eig(a, tag, v);
}

}  // namespace linalg
}  // namespace perch
