/// \file
/// What the searches of LOBPCG and of Arnoldi's method share: the order of values, and when to end.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/solvers/eigen/eigenpairs.hpp>
#include <perch/solvers/powers_of_two.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

namespace perch::detail {

/// The places of the values, from the wanted end on. Those that tie keep their order.
template <solver_element Value>
std::vector<std::size_t> order_from(spectrum_end end, const std::vector<Value>& values) {
  const auto distance = [&](std::size_t k) {
    if (end == spectrum_end::outermost) {
      return -std::abs(values[k]);
    }
    return end == spectrum_end::lowest ? std::real(values[k]) : -std::real(values[k]);
  };
  std::vector<std::size_t> order(values.size());
  std::iota(order.begin(), order.end(), 0);
  std::sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    return std::pair(distance(a), a) < std::pair(distance(b), b);
  });
  return order;
}

/// \param values Row by row.
template <solver_element T>
matrix<T> small_matrix(const std::vector<T>& values, std::size_t rows, device place) {
  matrix<T> made(rows, rows == 0 ? 0 : values.size() / rows, place);
  copy_from_host(values.data(), tensor_of(made));
  return made;
}

/// What residuals are measured against, as `eigenpairs::report` describes.
template <solver_element Value>
double residual_unit(const std::vector<Value>& values, double operator_size) {
  double unit = std::cbrt(iterative::epsilon_of(type_of<Value>)) * operator_size;
  for (const Value value : values) {
    unit = std::max<double>(unit, std::abs(value));
  }
  return unit > 0 ? unit : 1;
}

/// Takes steps of a search until its pairs pass a check against the operator itself. The search's
/// own estimate only says when to check, and has to get smaller after each failure.
/// \param search Has `estimate()`, `iterations()`, `checked_pairs()`, and `step()`, which tells
///        whether it could take one.
template <class Search>
auto search_until_checked(Search& search, std::optional<double> chosen_tolerance,
                          std::size_t most_iterations, element_type type) {
  const double tolerance =
      checked_tolerance(chosen_tolerance.value_or(std::sqrt(iterative::epsilon_of(type))));
  std::optional<double> last;
  for (double goal = tolerance;; goal = std::min(goal, search.estimate()) / 8) {
    bool is_stuck = false;
    while (search.estimate() > goal && search.iterations() < most_iterations && !is_stuck) {
      is_stuck = !search.step();
    }
    auto found = search.checked_pairs();
    solve_report& report = found.report;
    report.iterations = search.iterations();
    if (!is_finite(report.residual)) {
      report.status = solve_status::broke_down;
    } else if (report.residual <= tolerance) {
      report.status = solve_status::converged;
    } else if (search.iterations() >= most_iterations) {
      report.status = solve_status::out_of_iterations;
    } else if (is_stuck || (last && report.residual > *last / 2)) {
      report.status = solve_status::stagnated;
    } else {
      last = report.residual;
      continue;
    }
    return found;
  }
}

}  // namespace perch::detail
