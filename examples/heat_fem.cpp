// Nonlinear heat flow, u' = div((1 + u^2) grad u) + f, by linear finite elements on an unstructured
// mesh of the unit square. Each implicit Euler step is solved by Newton's method. The residual and
// its Jacobian are assembled on the device, and the source f is chosen so that the solution is
// known.

#include <perch/generators.hpp>
#include <perch/solvers.hpp>
#include <perch/sparse.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <numbers>
#include <numeric>
#include <random>
#include <vector>

namespace {

using reals = perch::vector<double>;
using indices = perch::vector<unsigned>;
using sparse = perch::compressed_matrix<double>;

struct mesh {
  std::vector<double> x;
  std::vector<double> y;
  std::vector<std::array<unsigned, 3>> triangles;
  std::vector<unsigned> boundary;
};

/// A grid whose inner nodes are moved, whose cells are cut either way, and whose numbers are
/// shuffled.
mesh irregular_square(unsigned cells) {
  const unsigned side = cells + 1;
  std::mt19937 engine(cells);
  std::uniform_real_distribution<double> jitter(-0.2, 0.2);
  std::vector<unsigned> number(std::size_t{side} * side);
  std::iota(number.begin(), number.end(), 0U);
  std::shuffle(number.begin(), number.end(), engine);

  mesh made{std::vector<double>(number.size()), std::vector<double>(number.size()), {}, {}};
  for (unsigned k = 0; k < number.size(); ++k) {
    const unsigned i = k % side;
    const unsigned j = k / side;
    const bool is_inside = i % cells != 0 && j % cells != 0;
    made.x[number[k]] = (i + (is_inside ? jitter(engine) : 0)) / cells;
    made.y[number[k]] = (j + (is_inside ? jitter(engine) : 0)) / cells;
    if (!is_inside) {
      made.boundary.push_back(number[k]);
    }
    if (i < cells && j < cells) {
      std::array ring{number[k], number[k + 1], number[k + side + 1], number[k + side]};
      std::rotate(ring.begin(), ring.begin() + (engine() % 2 == 0 ? 1 : 0), ring.end());
      made.triangles.push_back({ring[0], ring[1], ring[2]});
      made.triangles.push_back({ring[0], ring[2], ring[3]});
    }
  }
  return made;
}

template <class T>
perch::vector<T> on_device(const std::vector<T>& host) {
  perch::vector<T> made;
  perch::copy(host, made);
  return made;
}

/// The nine terms of each triangle's element matrices, one triangle after another.
struct element_terms {
  indices row;
  indices column;
  indices triangle;
  indices corner;   ///< The row within the triangle, counted through all triangles.
  reals stiffness;  ///< For a conductivity of one.
  reals mass;
  std::array<indices, 3> corners;  ///< Of each triangle.
};

element_terms terms_of(const mesh& domain) {
  std::array<std::vector<unsigned>, 3> corners;
  std::vector<unsigned> row;
  std::vector<unsigned> column;
  std::vector<unsigned> triangle;
  std::vector<unsigned> corner;
  std::vector<double> stiffness;
  std::vector<double> mass;
  for (unsigned t = 0; t < domain.triangles.size(); ++t) {
    const std::array<unsigned, 3>& node = domain.triangles[t];
    std::array<double, 3> dx{};  // Of the edge opposite each corner.
    std::array<double, 3> dy{};
    for (std::size_t a = 0; a < 3; ++a) {
      dx[a] = domain.x[node[(a + 2) % 3]] - domain.x[node[(a + 1) % 3]];
      dy[a] = domain.y[node[(a + 2) % 3]] - domain.y[node[(a + 1) % 3]];
      corners[a].push_back(node[a]);
    }
    const double area = std::abs(dx[0] * dy[1] - dx[1] * dy[0]) / 2;
    for (std::size_t k = 0; k < 9; ++k) {
      const std::size_t a = k / 3;
      const std::size_t b = k % 3;
      row.push_back(node[a]);
      column.push_back(node[b]);
      triangle.push_back(t);
      corner.push_back(3 * t + static_cast<unsigned>(a));
      stiffness.push_back((dx[a] * dx[b] + dy[a] * dy[b]) / (4 * area));
      mass.push_back(area / (a == b ? 6 : 12));
    }
  }
  return {on_device(row),
          on_device(column),
          on_device(triangle),
          on_device(corner),
          on_device(stiffness),
          on_device(mass),
          {on_device(corners[0]), on_device(corners[1]), on_device(corners[2])}};
}

/// Steps from the known solution u = (1 + t) sin(pi x) sin(pi y) at t = 0.
/// \return The error at the end, in the L2 norm, or NaN if a step fails.
double error_on(const mesh& domain) {
  constexpr double pi = std::numbers::pi;
  constexpr double dt = 0.05;
  constexpr int steps = 4;
  const std::size_t n = domain.x.size();
  const element_terms terms = terms_of(domain);
  const indices boundary = on_device(domain.boundary);
  const sparse M = from_triplets(n, n, terms.row, terms.column, terms.mass);

  std::vector<double> bump(n);
  std::vector<double> slope(n);  // The square of its gradient.
  for (std::size_t i = 0; i < n; ++i) {
    const double x = pi * domain.x[i];
    const double y = pi * domain.y[i];
    bump[i] = std::sin(x) * std::sin(y);
    slope[i] = std::pow(pi * std::hypot(std::cos(x) * std::sin(y), std::sin(x) * std::cos(y)), 2);
  }
  const reals s = on_device(bump);
  const reals g = on_device(slope);

  reals u = s;
  reals load(n);
  reals r(n);
  sparse K;
  sparse J;
  for (int step = 1; step <= steps; ++step) {
    const double a = 1 + step * dt;
    const auto f =
        s + element_prod(s, 2 * pi * pi * a * (1 + a * a * element_prod(s, s)) - 2 * a * a * a * g);
    load = prod(M, u + dt * f);

    for (int iteration = 0;; ++iteration) {
      // Each triangle conducts as at its mean temperature.
      const reals means = (gather(u, terms.corners[0]) + gather(u, terms.corners[1]) +
                           gather(u, terms.corners[2])) /
                          3;
      const auto mean = gather(means, terms.triangle);
      const reals conduction = element_prod(1 + element_prod(mean, mean), terms.stiffness);
      const auto u_at_column = gather(u, terms.column);

      r = load - prod(M, u);
      scatter_add(-dt * element_prod(conduction, u_at_column), terms.row, r);

      // A corner's flux changes with each temperature of its triangle, through their mean.
      const auto unit_flux = element_prod(terms.stiffness, u_at_column);
      reals flux(conduction.size() / 3);
      scatter_add(unit_flux, terms.corner, flux);
      const auto change = 2.0 / 3 * element_prod(mean, gather(flux, terms.corner));

      // Only the first of these assemblies sorts, and only the first sum looks at patterns.
      K = from_triplets(n, n, terms.row, terms.column, conduction + change);
      J = M + dt * K;
      apply_dirichlet(J, r, boundary, perch::zero_vector<double>(boundary.size()));

      if (norm_2(r) <= 1e-9 * norm_2(load)) {
        std::printf("  t = %.2f after %d Newton iterations\n", step * dt, iteration);
        break;
      }
      const perch::bicgstab_tag tag(1e-8, 1000);
      u += solve(J, r, tag, perch::jacobi_precond(J));
      if (!tag.report().converged() || iteration == 5) {
        return std::nan("");
      }
    }
  }
  const reals error = u - (1 + steps * dt) * s;
  return std::sqrt(inner_prod(error, prod(M, error)));
}

}  // namespace

int main() {
  std::array<double, 2> errors{};
  for (unsigned cells = 16; double& error : errors) {
    const mesh domain = irregular_square(cells);
    std::printf("%zu triangles\n", domain.triangles.size());
    error = error_on(domain);
    std::printf("  error %.2e\n", error);
    cells *= 2;
  }
  // The solution is linear in time, which Euler's method follows exactly. So what is left is the
  // error of the elements, which falls with the square of their size.
  return errors[1] < 3e-3 && errors[0] / errors[1] > 3 ? 0 : 1;
}
