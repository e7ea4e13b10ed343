// The lowest frequencies of a steel beam that is clamped at one end, and its sag under its own
// weight.

#include <perch/eigensolvers.hpp>

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <numbers>
#include <vector>

namespace {

using sparse = perch::compressed_matrix<double>;

constexpr double modulus = 210e9;
constexpr double poisson = 0.3;
constexpr double density = 7850;
constexpr std::array<std::size_t, 3> elements{40, 3, 2};
constexpr std::array<double, 3> lengths{1, 0.06, 0.04};
constexpr std::size_t no_axis = 3;

/// Along one axis, the integrals of the products of two hat functions, or of their derivatives.
/// The first axis leaves out its clamped node.
sparse line_integrals(std::size_t axis, bool derives_row, bool derives_column) {
  const double step = lengths.at(axis) / static_cast<double>(elements.at(axis));
  const auto mean = [&](std::size_t end, bool derives) {
    const double slope = (end == 0 ? -1 : 1) / step;
    return derives ? slope : 0.5;
  };
  const std::size_t first = axis == 0 ? 1 : 0;
  std::vector<perch::triplet<double>> entries;
  for (std::size_t k = 0; k < 4 * elements.at(axis); ++k) {
    const std::size_t left = k / 4;
    const std::size_t i = k / 2 % 2;
    const std::size_t j = k % 2;
    const double overlap = i == j ? 1.0 / 3 : 1.0 / 6;
    const double product =
        derives_row || derives_column ? mean(i, derives_row) * mean(j, derives_column) : overlap;
    if (left + i >= first && left + j >= first) {
      entries.push_back({left + i - first, left + j - first, step * product});
    }
  }
  return {elements.at(axis) + 1 - first, elements.at(axis) + 1 - first, entries};
}

/// The same over the beam, for derivatives along two axes, in the unknowns (i, j) of each node.
sparse integrals(std::size_t along_row, std::size_t along_column, std::size_t i, std::size_t j) {
  sparse product(3, 3, {{i, j, 1.0}});
  for (std::size_t axis = 3; axis-- > 0;) {
    product = sparse(kron(line_integrals(axis, along_row == axis, along_column == axis), product));
  }
  return product;
}

perch::matrix<double> node_coordinates() {
  std::vector<double> all;
  for (std::size_t x = 1; x <= elements[0]; ++x) {
    for (std::size_t y = 0; y <= elements[1]; ++y) {
      for (std::size_t z = 0; z <= elements[2]; ++z) {
        for (std::size_t axis = 0; const std::size_t index : {x, y, z}) {
          all.push_back(lengths.at(axis) * static_cast<double>(index) /
                        static_cast<double>(elements.at(axis)));
          ++axis;
        }
      }
    }
  }
  perch::matrix<double> coordinates(all.size() / 3, 3);
  perch::copy(all, coordinates);
  return coordinates;
}

}  // namespace

int main() {
  constexpr double lambda = modulus * poisson / (1 + poisson) / (1 - 2 * poisson);
  constexpr double mu = modulus / 2 / (1 + poisson);
  const perch::matrix<double> coordinates = node_coordinates();
  sparse K(coordinates.size(), coordinates.size());
  sparse M = K;
  for (std::size_t i = 0; i < 3; ++i) {
    M += density * integrals(no_axis, no_axis, i, i);
    for (std::size_t j = 0; j < 3; ++j) {
      K += lambda * integrals(i, j, i, j);
      K += mu * integrals(j, i, i, j);
      K += mu * integrals(j, j, i, i);
    }
  }

  perch::amg_tag elastic;
  elastic.set_block_size(3);
  elastic.set_near_nullspace(rigid_motions(coordinates));
  const perch::amg_precond amg(K, elastic);
  std::fputs(amg.summary().c_str(), stdout);

  const auto [values, modes, report] = lobpcg(K, M, {.count = 4}, amg);
  for (const double value : values) {
    std::printf("%.1f Hz\n", std::sqrt(value) / (2 * std::numbers::pi));
  }

  perch::vector<double> gravity(K.size1());
  project(gravity, perch::slice(2, 3, coordinates.size1())) =
      perch::scalar_vector<double>(coordinates.size1(), -9.81);
  const perch::cg_tag tag(1e-6);
  const perch::vector<double> sag = solve(K, prod(M, gravity), tag, amg);
  std::printf("The tip sags by %.3f mm.\n", -1e3 * double{sag(sag.size() - 1)});

  // Euler and Bernoulli's theory gives the lowest. Elements as coarse as these are somewhat
  // stiffer.
  const double theory = 3.516 * lengths[2] * std::sqrt(modulus / density / 12);
  const double ratio = std::sqrt(values.front()) / theory;
  std::printf("The lowest frequency is %.2f times that of a slender beam.\n", ratio);
  return report.converged() && tag.report().converged() && ratio > 1 && ratio < 1.15 ? 0 : 1;
}
