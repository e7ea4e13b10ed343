/// \file
/// Sparse matrices of the kinds that engineers solve with, on grids of unit spacing.
#pragma once

#include <perch/sparse/csr_arrays.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

namespace bench {

using grid_point = std::array<std::size_t, 3>;

/// A box of nodes, numbered with the last axis fastest. An axis of one node is absent.
struct element_grid {
  static constexpr std::size_t no_axis = 3;

  grid_point sides;
  std::size_t first_plane = 1;  ///< Along the first axis. The nodes before it are held at zero.

  [[nodiscard]] std::size_t nodes() const { return (sides[0] - first_plane) * sides[1] * sides[2]; }

  [[nodiscard]] grid_point point(std::size_t node) const {
    return {node / sides[2] / sides[1] + first_plane, node / sides[2] % sides[1], node % sides[2]};
  }

  /// Of the product of two nodes' trilinear functions, each derived along an axis or along none.
  [[nodiscard]] double integral(const grid_point& p, std::size_t along_p, const grid_point& q,
                                std::size_t along_q) const {
    double product = 1;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      product *= on_line(sides[axis], p[axis], along_p == axis, q[axis], along_q == axis);
    }
    return product;
  }

  /// \param entry Takes a node and one of its unknowns, and then those of a neighbour.
  template <std::invocable<grid_point, std::size_t, grid_point, std::size_t> Entry>
  [[nodiscard]] perch::csr_arrays<double> assemble(std::size_t block, const Entry& entry) const {
    perch::csr_arrays<double> a{block * nodes(), block * nodes()};
    for (std::size_t row = 0; row < a.rows; ++row) {
      const grid_point p = point(row / block);
      for (std::size_t step = 0; step < 27; ++step) {
        const grid_point q{p[0] + step / 9 - 1, p[1] + step / 3 % 3 - 1, p[2] + step % 3 - 1};
        const bool is_inside =
            q[0] >= first_plane && q[0] < sides[0] && q[1] < sides[1] && q[2] < sides[2];
        for (std::size_t j = 0; j < block && is_inside; ++j) {
          const std::size_t node = ((q[0] - first_plane) * sides[1] + q[1]) * sides[2] + q[2];
          a.columns.push_back(static_cast<std::uint32_t>(node * block + j));
          a.values.push_back(entry(p, row % block, q, j));
        }
      }
      a.row_starts.push_back(static_cast<std::uint32_t>(a.nnz()));
    }
    return a;
  }

  /// A row for each node.
  [[nodiscard]] std::vector<double> coordinates() const {
    std::vector<double> all;
    for (std::size_t node = 0; node < nodes(); ++node) {
      for (const std::size_t each : point(node)) {
        all.push_back(static_cast<double>(each));
      }
    }
    return all;
  }

 private:
  static double on_line(std::size_t side, std::size_t p, bool derives_p, std::size_t q,
                        bool derives_q) {
    if (side == 1) {
      return derives_p || derives_q ? 0 : 1;
    }
    double sum = 0;
    for (const std::size_t left : {p - 1, p}) {
      if (left < side - 1 && q >= left && q <= left + 1) {
        const auto factor = [&](std::size_t node, bool derives) {
          const double slope = node == left ? -1 : 1;
          return derives ? slope : 0.5;
        };
        const double overlap = p == q ? 1.0 / 3 : 1.0 / 6;
        sum += derives_p || derives_q ? factor(p, derives_p) * factor(q, derives_q) : overlap;
      }
    }
    return sum;
  }
};

/// Linear elasticity with a Young's modulus of 1 and a Poisson's ratio of 0.3.
inline perch::csr_arrays<double> stiffness_matrix(const element_grid& grid) {
  constexpr double ratio = 0.3;
  constexpr double lambda = ratio / (1 + ratio) / (1 - 2 * ratio);
  constexpr double mu = 0.5 / (1 + ratio);
  return grid.assemble(
      3, [&](const grid_point& p, std::size_t i, const grid_point& q, std::size_t j) {
        double sum = lambda * grid.integral(p, i, q, j) + mu * grid.integral(p, j, q, i);
        for (std::size_t axis = 0; axis < 3 && i == j; ++axis) {
          sum += mu * grid.integral(p, axis, q, axis);
        }
        return sum;
      });
}

/// Of that body, with a density of 1.
inline perch::csr_arrays<double> mass_matrix(const element_grid& grid) {
  const perch::csr_arrays<double> of_nodes =
      grid.assemble(1, [&](const grid_point& p, std::size_t, const grid_point& q, std::size_t) {
        return grid.integral(p, element_grid::no_axis, q, element_grid::no_axis);
      });
  return perch::detail::assemble<double>(
      3 * of_nodes.rows, 3 * of_nodes.rows, [&](const auto& add) {
        perch::detail::for_each_entry(of_nodes, [&](std::size_t i, std::size_t j, double value) {
          for (std::size_t axis = 0; axis < 3; ++axis) {
            add(3 * i + axis, 3 * j + axis, value);
          }
        });
      });
}

/// Diffusion with a conductivity for each axis.
inline perch::csr_arrays<double> diffusion_matrix(const element_grid& grid,
                                                  const std::array<double, 3>& conductivities) {
  return grid.assemble(1, [&](const grid_point& p, std::size_t, const grid_point& q, std::size_t) {
    double sum = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      sum += conductivities[axis] * grid.integral(p, axis, q, axis);
    }
    return sum;
  });
}

/// The Laplacian of finite differences plus upwind convection, with zero on the boundary.
/// \param wind Gives the velocity along an axis, at a point.
template <std::invocable<grid_point, std::size_t> Wind>
perch::csr_arrays<double> convection_matrix(const grid_point& sides, const Wind& wind) {
  const element_grid grid{sides, 0};
  const grid_point steps{sides[1] * sides[2], sides[2], 1};
  return perch::detail::assemble<double>(grid.nodes(), grid.nodes(), [&](const auto& add) {
    for (std::size_t i = 0; i < grid.nodes(); ++i) {
      const grid_point p = grid.point(i);
      double diagonal = 0;
      for (std::size_t axis = 0; axis < 3; ++axis) {
        const double speed = wind(p, axis);
        diagonal += sides[axis] > 1 ? 2 + std::abs(speed) : 0;
        if (p[axis] > 0) {
          add(i, i - steps[axis], -1 - std::max(speed, 0.0));
        }
        if (p[axis] + 1 < sides[axis]) {
          add(i, i + steps[axis], -1 + std::min(speed, 0.0));
        }
      }
      add(i, i, diagonal);
    }
  });
}

/// The Laplacian, plus a little on its diagonal, of a graph in which each new node joins `links`
/// earlier ones. It prefers those that have many links, so a few become hubs.
inline perch::csr_arrays<double> scale_free_matrix(std::size_t size, std::size_t links) {
  std::mt19937_64 engine(size);
  std::vector<std::size_t> ends{0};
  std::vector<perch::triplet<double>> entries{{0, 0, 1}};
  for (std::size_t i = 1; i < size; ++i) {
    const std::size_t earlier = ends.size();
    for (std::size_t link = 0; link < links; ++link) {
      const std::size_t j = ends[engine() % earlier];
      entries.insert(entries.end(), {{i, i, 1.001}, {j, j, 1}, {i, j, -1}, {j, i, -1}});
      ends.insert(ends.end(), {i, j});
    }
  }
  return perch::to_csr(size, size, entries);
}

}  // namespace bench
