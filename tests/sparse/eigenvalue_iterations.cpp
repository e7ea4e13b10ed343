#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>
#include <vector>

#include "sparse_support.hpp"

namespace test {
namespace {

/// Those of `stencil(sides)`, in descending order.
std::vector<double> grid_eigenvalues(const std::vector<size_t>& sides) {
  std::vector<double> all{0};
  for (const size_t side : sides) {
    std::vector<double> sums;
    for (size_t k = 1; k <= side; ++k) {
      const double angle = std::acos(-1.0) * static_cast<double>(k) / static_cast<double>(side + 1);
      for (const double value : all) {
        sums.push_back(value + 2 - 2 * std::cos(angle));
      }
    }
    all = std::move(sums);
  }
  std::sort(all.begin(), all.end(), std::greater<>());
  return all;
}

/// Along the diagonal.
csr_arrays<double> copies_of(const csr_arrays<double>& block, size_t count) {
  std::vector<triplet<double>> entries;
  for (size_t first = 0; first < count * block.rows; first += block.rows) {
    perch::detail::for_each_entry(block, [&](size_t i, size_t j, double value) {
      entries.push_back({first + i, first + j, value});
    });
  }
  return perch::to_csr(count * block.rows, count * block.rows, entries);
}

/// Checks that Lanczos finds the first of `expected`, with orthonormal vectors.
/// \return Its steps.
size_t check_greatest(const csr_arrays<double>& rows, const std::vector<double>& expected,
                      size_t count, size_t krylov = 30) {
  const perch::lanczos_tag tag(0.75, count, perch::lanczos_tag::full_reorthogonalization, krylov);
  matrix<double> vectors;
  const std::vector<double> values = eig(compressed_matrix<double>(rows), vectors, tag);
  REQUIRE((tag.report().converged() && values.size() == count));
  const host<double> v = fetch(vectors);
  const host<double> product = times(rows, v);
  for (int k = 0; const double value : values) {
    CHECK(std::abs(value - expected[static_cast<size_t>(k)]) < 1e-10);
    CHECK((product.col(k) - value * v.col(k)).norm() < 1e-10);
    ++k;
  }
  CHECK(host<double>(v.transpose().lazyProduct(v)).isIdentity(1e-12));
  return tag.iters();
}

}  // namespace

TEST_SUITE("eigenvalue_iterations") {
  TEST_CASE("power iteration finds the eigenvalue of greatest size, with its sign") {
    const auto rows = shifted(stencil<double>({5, 4}), -7.0);
    const perch::power_iter_tag tag(1e-10);
    vector<double> v;
    const double lambda = eig(compressed_matrix<double>(rows), tag, v);
    CHECK(std::abs(lambda - (grid_eigenvalues({5, 4}).back() - 7)) < 1e-12);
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
    for (const auto& [side, krylov] : {std::pair<size_t, size_t>{21, 24}, {21, 200}, {3, 100}}) {
      const auto rows = stencil<double>({side, 4});
      const perch::lanczos_tag tag(0.75, 6, perch::lanczos_tag::partial_reorthogonalization,
                                   krylov);
      matrix<double> vectors;
      const std::vector<double> values = eig(compressed_matrix<double>(rows), vectors, tag);
      REQUIRE((tag.report().converged() && values.size() == 6));
      CHECK((tag.iters() > krylov) == (krylov == 24));
      const host<double> v = fetch(vectors);
      const host<double> product = times(rows, v);
      for (int k = 0; const double value : values) {
        CHECK(std::abs(value - grid_eigenvalues({side, 4})[static_cast<size_t>(k)]) < 1e-12);
        CHECK((product.col(k) - value * v.col(k)).norm() < 1e-10);
        CHECK(std::abs(v.col(k++).norm() - 1) < 1e-12);
      }
    }
  }

  TEST_CASE("Lanczos finds each eigenvalue as often as it is repeated") {
    check_greatest(stencil<double>({20, 20}), grid_eigenvalues({20, 20}), 4, 100);
    check_greatest(stencil<double>({7, 7, 7}), grid_eigenvalues({7, 7, 7}), 17);
    check_greatest(diagonal_rows(std::vector<double>(150, 1)), std::vector<double>(40, 1), 40);

    auto negated = stencil<double>({12, 12});
    std::vector<double> least = grid_eigenvalues({12, 12});
    std::reverse(least.begin(), least.end());
    for (std::vector<double>* const values : {&negated.values, &least}) {
      std::transform(values->begin(), values->end(), values->begin(), std::negate<>());
    }
    check_greatest(negated, least, 6);

    std::vector<double> ninefold(9, grid_eigenvalues({45})[0]);
    ninefold.resize(11, grid_eigenvalues({45})[1]);
    check_greatest(copies_of(stencil<double>({45}), 9), ninefold, 11);
  }

  TEST_CASE("Lanczos rules out further copies without resolving the rest of the spectrum") {
    std::vector<double> values{9, 7, 7, 5};
    for (const double crowded : grid_eigenvalues({3000})) {
      values.push_back(crowded);
    }
    CHECK(check_greatest(diagonal_rows(values), values, 4) <= 150);
  }

  TEST_CASE("Lanczos reports its true residual, on an unsymmetric operator too") {
    // The inverse of the tridiagonal matrix, times masses of 1 and 3.
    constexpr int size = 200;
    host<double> a(size, size);
    for (int i = 0; i < size; ++i) {
      for (int j = 0; j < size; ++j) {
        const double inverse = (std::min(i, j) + 1.0) * (size - std::max(i, j)) / (size + 1);
        a(i, j) = inverse * (j < size / 2 ? 1 : 3);
      }
    }
    for (const size_t krylov : {20U, 200U}) {
      const perch::lanczos_tag tag(0.75, 3, perch::lanczos_tag::full_reorthogonalization, krylov);
      matrix<double> vectors;
      const std::vector<double> values = eig(to_matrix(a), vectors, tag);
      const host<double> v = fetch(vectors);
      double largest = 0;
      for (int k = 0; const double value : values) {
        largest = std::max(largest, (a.lazyProduct(v.col(k)) - value * v.col(k)).norm());
        ++k;
      }
      CHECK(tag.report().status == perch::solve_status::stagnated);
      CHECK(tag.error() == doctest::Approx(largest / values[0]).epsilon(0.1).scale(0));
    }

    perch::lanczos_tag hurried(0.75, 4, perch::lanczos_tag::full_reorthogonalization, 10);
    hurried.max_iterations(10);
    CHECK(eig(compressed_matrix<double>(stencil<double>({20, 20})), hurried).size() == 4);
    CHECK(hurried.report().status == perch::solve_status::out_of_iterations);
    CHECK((hurried.iters() == 10 && hurried.error() > 1e-3));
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
