/// \file
/// The dominant eigenvalue, by power iteration.
#pragma once

#include <perch/solvers/steps.hpp>
#include <perch/solvers/tags.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <limits>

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
  const double goal =
      std::max(tag.factor(), 16.0 * std::numeric_limits<detail::real_of<T>>::epsilon());
  vector<T> w = detail::vector_like(v);
  scalar<T> lambda(v.device());
  solve_report report{solve_status::out_of_iterations};
  w = detail::noise_vector<T>(w.size(), 1);
  do {
    v = w / norm_2(w);
    detail::apply_operator(a, v, w, detail::dot{lambda, v, w});
    const double residual = detail::real_value(norm_2(w - lambda * v));
    report.residual = residual == 0 ? 0 : residual / std::abs(static_cast<T>(lambda));
    report.status = report.residual <= goal   ? solve_status::converged
                    : std::isfinite(residual) ? solve_status::out_of_iterations
                                              : solve_status::broke_down;
  } while (++report.iterations < tag.max_iterations() &&
           report.status == solve_status::out_of_iterations);
  record(tag, report);
  return lambda;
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
