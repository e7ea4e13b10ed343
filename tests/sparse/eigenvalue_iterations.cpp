#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

#include "sparse_support.hpp"

namespace test {
namespace {

/// Those of `stencil({rows, cols})`, in descending order.
std::vector<double> grid_eigenvalues(int rows, int cols) {
  const auto along = [](int k, int side) {
    return 2 - 2 * std::cos(std::acos(-1.0) * k / (side + 1));
  };
  std::vector<double> all;
  for (int i = 1; i <= rows; ++i) {
    for (int j = 1; j <= cols; ++j) {
      all.push_back(along(i, rows) + along(j, cols));
    }
  }
  std::sort(all.begin(), all.end(), std::greater<>());
  return all;
}

}  // namespace

TEST_SUITE("eigenvalue_iterations") {
  TEST_CASE("power iteration finds the eigenvalue of greatest size, with its sign") {
    const auto rows = shifted(stencil<double>({5, 4}), -7.0);
    const perch::power_iter_tag tag(1e-10);
    vector<double> v;
    const double lambda = eig(compressed_matrix<double>(rows), tag, v);
    CHECK(std::abs(lambda - (grid_eigenvalues(5, 4).back() - 7)) < 1e-12);
    CHECK(tag.report().converged());
    CHECK((times(rows, fetch(v)) - lambda * fetch(v)).norm() <= 1e-10 * std::abs(lambda));
    CHECK(std::abs(fetch(v).norm() - 1) < 1e-14);
  }

  TEST_CASE("power iteration tells of a tie, and takes a matrix of zeros") {
    const perch::power_iter_tag tag(1e-8, 50);
    const compressed_matrix<double> exchange(2, 2, {{0, 1, 1.0}, {1, 0, 1.0}});
    CHECK(std::abs(eig(exchange, tag)) <= 1);
    CHECK((tag.report().status == perch::solve_status::out_of_iterations && tag.iters() == 50));
    CHECK((eig(compressed_matrix<double>(1, 1, {{0, 0, 0.0}}), tag) == 0 &&
           tag.report().converged()));
    CHECK(throws<perch::shape_error>([&] { return eig(compressed_matrix<double>(2, 3), tag); },
                                     {"2x3"}));
  }

  TEST_CASE("Lanczos finds the greatest eigenpairs, with restarts and without") {
    for (const auto& [side, krylov] : {std::pair<int, size_t>{21, 24}, {21, 200}, {3, 100}}) {
      const auto rows = stencil<double>({static_cast<size_t>(side), 4});
      const perch::lanczos_tag tag(0.75, 6, perch::lanczos_tag::partial_reorthogonalization,
                                   krylov);
      matrix<double> vectors;
      const std::vector<double> values = eig(compressed_matrix<double>(rows), vectors, tag);
      REQUIRE((tag.report().converged() && values.size() == 6));
      CHECK((tag.iters() > krylov) == (krylov == 24));
      const host<double> v = fetch(vectors);
      const host<double> product = times(rows, v);
      for (int k = 0; const double value : values) {
        CHECK(std::abs(value - grid_eigenvalues(side, 4)[static_cast<size_t>(k)]) < 1e-12);
        CHECK((product.col(k) - value * v.col(k)).norm() < 1e-10);
        CHECK(std::abs(v.col(k++).norm() - 1) < 1e-12);
      }
    }
  }

  TEST_CASE("Lanczos goes on past an invariant subspace, and refuses what it cannot do") {
    compressed_matrix<double> a(4, 4, {{0, 0, 2.0}, {1, 1, 2.0}, {2, 2, 2.0}, {3, 3, -5.0}});
    const std::vector<double> values = eig(a, perch::lanczos_tag(0.75, 4));
    CHECK((std::abs(values[2] - 2) < 1e-14 && std::abs(values[3] + 5) < 1e-14));
    CHECK(throws<perch::shape_error>([&] { return eig(a, perch::lanczos_tag(0.75, 5)); },
                                     {"5", "4x4"}));
    a(0, 0) = not_a_number<double>;
    CHECK(throws<perch::numerical_error>([&] { return eig(a, perch::lanczos_tag(0.75, 1)); }));
  }
}

}  // namespace test
