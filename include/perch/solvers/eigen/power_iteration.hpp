/// \file
/// The dominant eigenvalue, by power iteration.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/solvers/concepts.hpp>
#include <perch/solvers/tags.hpp>
#include <perch/solvers/untyped/operators.hpp>

#include <complex>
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

inline void check_count(std::size_t count, std::size_t size) {
  if (count > size) {
    fail<shape_error>({"cannot find ", count, " eigenvalues of ", describe_shape(2, size, size)});
  }
}

namespace iterative {

struct dominant_eigenvalue {
  std::complex<double> value;  ///< Rounded to the element type.
  solve_report report;
};

/// \param v Gets the eigenvector.
PERCH_DECL dominant_eigenvalue iterate_powers(const any_operator& a, any_vector& v,
                                              double tolerance, std::size_t most_iterations);

}  // namespace iterative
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
  static_assert(solver_element<T>,
                "perch: power iteration needs float, double or complex elements");
  if (v.size() == 0) {
    v = detail::shared_operand(detail::vector_for<T>(a, "power iteration"));
  }
  detail::require_square(a.size1(), v.size(), "power iteration");
  if (v.size() == 0) {
    detail::fail<shape_error>({"a 0x0 matrix has no eigenvalue"});
  }
  auto eigenvector = detail::iterative::any_vector::referring_to(v);
  const auto [value, report] =
      iterate_powers(detail::iterative::operator_of<Operator, vector<T>>(a), eigenvector,
                     tag.factor(), tag.max_iterations());
  set_report(tag, report);
  if constexpr (complex_element<T>) {
    return static_cast<T>(value);
  } else {
    return static_cast<T>(value.real());
  }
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
