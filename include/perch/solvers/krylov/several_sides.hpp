/// \file
/// Solves for several right sides at once. All columns together are one long vector, so every
/// method serves, and an iteration reads the matrix once.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/solvers/columns.hpp>
#include <perch/solvers/krylov/solve.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

namespace perch {
namespace detail {

/// A vector's elements as the rows of a matrix.
template <class View, solver_element T>
View folded(const vector<T>& x, std::size_t cols) {
  return View({tensor_of(x).data, dense_window(x.size() / cols, cols, false), {type_of<T>, 2}});
}

template <solver_element T, class M>
struct on_each_column {
  const M& m;
  std::size_t cols;

  void apply(vector<T>& x) const { apply(x, x); }
  void apply(const vector<T>& x, vector<T>& y) const {
    precondition_columns(m, folded<matrix_view<const T>>(x, cols), folded<matrix_view<T>>(y, cols));
  }
};

/// The report of the worst column, from the residuals in the caller's units.
template <std::floating_point Real>
solve_report judged_by_columns(solve_report together, const solver_tag& tag,
                               const std::vector<Real>& residuals, const std::vector<Real>& norms) {
  bool is_met = true;
  together.residual = 0;
  for (std::size_t j = 0; j < norms.size(); ++j) {
    if (!is_finite(residuals[j])) {
      return {solve_status::broke_down, together.iterations, residuals[j]};
    }
    is_met = is_met && residuals[j] <= std::max(tag.tolerance() * norms[j], tag.abs_tolerance());
    together.residual =
        std::max<double>(together.residual, norms[j] > 0 ? residuals[j] / norms[j] : 0);
  }
  if (is_met || together.converged()) {
    together.status = is_met ? solve_status::converged : solve_status::stagnated;
  }
  return together;
}

/// Each column is scaled to norm 1, so that none is lost beside the others. The norm of all
/// residuals together then has to meet the tolerance of one.
template <solver_element T, class Operator, class Tag, class M>
solve_report solve_columns(const Operator& a, const matrix<T>& b, matrix<T>& x,
                           iterative::starting_point start, const Tag& tag, const M& m,
                           const monitor_function& monitor) {
  const std::size_t cols = b.size2();
  const auto norms = column_norms(b);
  vector<T> right(b.size(), x.device());
  vector<T> solution(b.size(), x.device());
  const auto writable = [&](const vector<T>& all) { return folded<matrix_view<T>>(all, cols); };
  writable(right) = columns_over(b, norms);
  writable(solution) = columns_over(x, norms);

  Tag together = tag;
  const double largest = *std::max_element(norms.begin(), norms.end());
  const bool has_size = is_finite(largest) && largest > 0;
  aim_at_norm(together, std::max(tag.tolerance(), has_size ? tag.abs_tolerance() / largest : 0));
  const auto product = [&](const vector<T>& from, vector<T>& to) {
    multiply_columns(a, folded<matrix_view<const T>>(from, cols), writable(to));
  };
  const auto each = [&] {
    if constexpr (std::same_as<M, no_precond>) {
      return m;
    } else {
      return on_each_column<T, M>{m, cols};
    }
  }();
  const solve_report report = run_solver(product, right, solution, start, together, each, monitor);

  x = element_prod(writable(solution), in_every_row<T>(norms, x.device()));
  multiply_columns<T>(a, x, writable(right));
  return judged_by_columns(report, tag, column_norms(b - writable(right)), norms);
}

}  // namespace detail

inline namespace linalg {

/// Improves each column of `x` until it solves for that of `b`. An `x` without a shape starts at
/// zero. The report has the largest of the columns' residuals, and converged if each meets the
/// tolerance. A monitor gets their root mean square.
/// \throws shape_error if the shapes do not agree.
template <class Operator, matrix_operand B, matrix_operand X, iterative_tag Tag,
          class M = no_precond, detail::solve_monitor Monitor = detail::monitor_function>
  requires linear_operator<Operator, vector<detail::value_of<X>>>
solve_report iterative_solve(const Operator& a, const B& b, X&& x, const Tag& tag, const M& m = {},
                             Monitor&& monitor = {}) {
  using T = detail::value_of<X>;
  using detail::iterative::starting_point;
  detail::check_system(a, b.size1());
  const bool has_guess = x.size() != 0;
  if (has_guess && (x.size1() != b.size1() || x.size2() != b.size2())) {
    detail::fail<shape_error>({"the guess is ", detail::describe_shape(2, x.size1(), x.size2()),
                               ", but the right side is ",
                               detail::describe_shape(2, b.size1(), b.size2())});
  }
  if (!has_guess) {
    x = b;
    x.clear();
  }
  solve_report report{solve_status::converged};
  if (b.size() != 0) {
    const matrix<T> right(b, x.device());
    matrix<T> whole(x, x.device());
    report = detail::solve_columns(a, right, whole,
                                   has_guess ? starting_point::guess : starting_point::zero, tag, m,
                                   detail::as_monitor(monitor));
    x = whole;
  }
  set_report(tag, report);
  return report;
}

/// The solutions for all columns of `b`, from a guess of zero. It is lazy, as for one right side.
template <class Operator, matrix_operand B, iterative_tag Tag, class M = no_precond>
  requires linear_operator<std::remove_cvref_t<Operator>, vector<detail::value_of<B>>>
[[nodiscard]] auto solve(Operator&& a, const B& b, const Tag& tag, M&& m = {}) {
  using T = detail::value_of<B>;
  const auto system = detail::kept_by_solve(std::forward<Operator>(a));
  const auto right = detail::shared_operand(b);
  return detail::make_procedure<T, 2>(
      b.size1(), b.size2(), [=] { return detail::home_of_system(*system, right); },
      [system, right, tag, kept = detail::kept_by_solve(std::forward<M>(m))](device place) {
        matrix<T> x(place);
        iterative_solve(*system, right, x, tag, *kept);
        return x;
      });
}

}  // namespace linalg
}  // namespace perch
