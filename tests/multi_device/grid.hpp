#pragma once

#include <perch/sparse/csr_arrays.hpp>

#include <Eigen/Core>

#include <cstddef>
#include <vector>

namespace test {

/// Rows `first` up to `end` of the five-point Laplacian on a grid of `side` by `side`. `wind` makes
/// it unsymmetric.
inline perch::csr_arrays<double> grid_rows(std::size_t side, std::size_t first, std::size_t end,
                                           double wind = 0) {
  std::vector<perch::triplet<double>> entries;
  for (std::size_t i = first; i < end; ++i) {
    const auto add = [&](bool inside, std::size_t j, double value) {
      if (inside) {
        entries.push_back({i - first, j, value});
      }
    };
    add(true, i, 4 + static_cast<double>(i % 3));
    add(i % side != 0, i - 1, -1 - wind);
    add(i % side != side - 1, i + 1, -1 + wind);
    add(i >= side, i - side, -1);
    add(i + side < side * side, i + side, -1);
  }
  return perch::to_csr(end - first, side * side, entries);
}

/// The relative residual of a solution on that grid, computed on the host.
inline double grid_residual(std::size_t side, double wind, const Eigen::MatrixXd& x,
                            const Eigen::MatrixXd& b) {
  Eigen::MatrixXd r = b;
  perch::detail::for_each_entry(
      grid_rows(side, 0, side * side, wind),
      [&](std::size_t i, std::size_t j, double value) { r.data()[i] -= value * x.data()[j]; });
  return r.norm() / b.norm();
}

}  // namespace test
