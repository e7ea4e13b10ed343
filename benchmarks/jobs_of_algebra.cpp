// The jobs of products, dense solvers and sparse set-up.
#include <perch/perch.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

#include "jobs.hpp"
#include "sparse_data.hpp"

namespace bench {
namespace {

using reals = perch::matrix<double>;
using real_column = perch::vector<double>;

/// The size that was asked for, or else one from the range for this kind of device.
std::size_t job_size(const setting& bench, drawn_sizes& sizes, std::array<std::size_t, 2> on_cpu,
                     std::array<std::size_t, 2> on_gpu) {
  const auto [least, most] = bench.device.is_gpu() ? on_gpu : on_cpu;
  return bench.chosen.sizes.empty() ? sizes.between(least, most) : bench.chosen.sizes.front();
}

template <class T>
perch::matrix<T> normal_matrix(const setting& bench, std::size_t rows, std::size_t cols) {
  return {perch::random_normal<T>(rows, cols, bench.chosen.seed + rows), bench.device};
}

template <perch::array_operand X, perch::array_operand Y>
double largest_deviation(const X& x, const Y& expected) {
  using number = typename X::value_type;
  return number(max(element_abs(x - expected))) / number(max(element_abs(expected)));
}

/// The factors are small whole numbers, which every type holds.
template <class T>
void race_product_job(const setting& bench, drawn_sizes& sizes, const std::string& type) {
  // PyTorch's products of int8 take only multiples of 8, and over 16 rows.
  const auto side = [&] {
    const std::size_t size = job_size(bench, sizes, {24, 2048}, {24, 12288});
    return sizeof(T) == 1 ? perch::detail::round_up(size, 8) : size;
  };
  const std::array<std::size_t, 3> shape{side(), side(), side()};
  const auto factor = [&](std::size_t rows, std::size_t cols) {
    return perch::matrix<T>(
        perch::element_cast<T>(element_round(normal_matrix<float>(bench, rows, cols))));
  };
  const perch::matrix<T> B = factor(shape[0], shape[2]);
  const perch::matrix<T> C = factor(shape[2], shape[1]);
  perch::matrix<std::conditional_t<sizeof(T) == 1, std::int32_t, T>> A(bench.device);
  const auto job = [&] {
    if constexpr (sizeof(T) == 1) {
      A = widening_prod(B, C);
    } else {
      A = prod(B, C);
    }
  };
  race_job(bench, job_name("product of " + type, {shape.begin(), shape.end()}), job, [&] {
    using perch::element_cast;
    const perch::vector<float> sums = row_sum(element_cast<float>(C));
    return 100 *
           largest_deviation(row_sum(element_cast<float>(A)), prod(element_cast<float>(B), sums));
  });
}

void race_product_jobs(const setting& bench, drawn_sizes& sizes) {
  for (int round = 0; round < (bench.chosen.sizes.empty() ? 3 : 1); ++round) {
    race_product_job<float>(bench, sizes, "float");
    if (bench.device.supports_double()) {
      race_product_job<double>(bench, sizes, "double");
    }
    race_product_job<perch::half>(bench, sizes, "half");
    race_product_job<std::int8_t>(bench, sizes, "int8");
  }
}

void race_nearest_centre(const setting& bench, drawn_sizes& sizes) {
  const std::size_t count = job_size(bench, sizes, {1 << 16, 1 << 18}, {1 << 19, 1 << 21});
  const std::size_t axes = sizes.between(32, 128);
  const auto points = normal_matrix<float>(bench, count, axes);
  const auto centres = normal_matrix<float>(bench, sizes.between(128, 512), axes);
  const perch::vector<float> squares = row_sum(element_prod(centres, centres));
  perch::vector<std::uint64_t> nearest(bench.device);
  race_job(
      bench, job_name("nearest centre", {count, axes, centres.size1()}),
      [&] {
        nearest = index_min(as_rows(squares) - 2 * prod(points, trans(centres)), perch::each_row);
      },
      [&] {
        const perch::vector<float> distances =
            norm_2(centres - as_rows(row(points, count - 1)), perch::each_row);
        return 1e4 *
               (float{distances(std::uint64_t{nearest(count - 1)})} / float{min(distances)} - 1);
      });
}

void race_dense_solvers(const setting& bench, std::size_t n) {
  const reals A = normal_matrix<double>(bench, n, n);
  const reals S = prod(A, trans(A)) + perch::identity_matrix<double>(n);
  const real_column b = row(A, 0);
  real_column x(bench.device);
  const auto solves = [&](const reals& system) {
    return 1e8 * largest_deviation(prod(system, x), b);
  };
  race_job(bench, job_name("solve", {n}), [&] { x = solve(A, b); }, [&] { return solves(A); });

  const perch::lu_factorization lu(A);
  race_job(
      bench, job_name("solve again", {n}), [&] { x = lu.solve(b); }, [&] { return solves(A); });

  std::optional<perch::cholesky_factorization<double>> cholesky;
  race_job(
      bench, job_name("Cholesky", {n}), [&] { cholesky.emplace(S); },
      [&] {
        x = cholesky.value().solve(b);
        return solves(S);
      });

  std::optional<perch::qr_factorization<double>> qr;
  race_job(
      bench, job_name("QR", {n}), [&] { qr.emplace(A); },
      [&] {
        x = qr.value().solve(b);
        return solves(A);
      });

  auto eigen = symmetric_eigen(S);
  race_job(
      bench, job_name("symmetric_eigen", {n}), [&] { eigen = symmetric_eigen(S); },
      [&] {
        x = prod(eigen.vectors, element_div(prod(trans(eigen.vectors), b), eigen.values));
        return solves(S);
      });
}

void race_dense_jobs(const setting& bench, drawn_sizes& sizes) {
  const std::vector drawn{sizes.between(64, 256), sizes.between(256, 1024),
                          sizes.between(1024, bench.device.is_gpu() ? 8192 : 2048)};
  for (const std::size_t n : bench.chosen.sizes.empty() ? drawn : bench.chosen.sizes) {
    race_dense_solvers(bench, n);
  }
}

void race_batches(const setting& bench, drawn_sizes& sizes) {
  const std::vector drawn{sizes.between(3, 8), sizes.between(9, 64)};
  for (const std::size_t n : bench.chosen.sizes.empty() ? drawn : bench.chosen.sizes) {
    const std::size_t count = perch::detail::divide_up(
        bench.bytes(bench.device.is_gpu() ? 128 : 16), n * n * sizeof(double));
    const reals A = normal_matrix<double>(bench, count * n, n);
    const reals b = normal_matrix<double>(bench, count * n, 1);
    reals x(bench.device);
    race_job(
        bench, job_name("batched solve", {count, n}), [&] { x = batched_solve(A, b, count); },
        [&] { return 1e6 * largest_deviation(batched_prod(A, x, count), b); });
  }
}

void race_least_squares(const setting& bench, drawn_sizes& sizes) {
  const std::size_t cols = sizes.between(32, 128);
  const std::size_t rows =
      std::max(job_size(bench, sizes, {50'000, 200'000}, {500'000, 2'000'000}), 2 * cols);
  const reals A = normal_matrix<double>(bench, rows, cols);
  const real_column b(perch::random_normal<double>(rows, 1), bench.device);
  real_column x(bench.device);
  race_job(
      bench, job_name("least squares", {rows, cols}), [&] { x = least_squares(A, b); },
      [&] { return 1e10 * largest_deviation(prod(trans(A), prod(A, x)), prod(trans(A), b)); });
}

void race_sparse_jobs(const setting& bench, drawn_sizes& sizes) {
  using sparse = perch::compressed_matrix<double>;
  const std::size_t side = std::min<std::size_t>(job_size(bench, sizes, {40, 64}, {96, 160}), 256);
  const perch::csr_arrays<double> rows = poisson_matrix(side);
  std::vector<perch::triplet<double>> entries;
  perch::detail::for_each_entry(
      rows, [&](std::size_t i, std::size_t j, double value) { entries.push_back({j, i, value}); });
  const sparse A(rows, bench.device);
  const real_column x(perch::random_normal<double>(rows.rows, 1), bench.device);
  sparse made(bench.device);
  race_job(
      bench, job_name("Poisson's matrix from triplets", {side}),
      [&] { made = sparse(rows.rows, rows.cols, entries, bench.device); },
      [&] { return 1e12 * largest_deviation(prod(made, x), prod(A, x)); });
  race_job(
      bench, job_name("square of Poisson's matrix from the host", {side}),
      [&] {
        const sparse fresh(rows, bench.device);  // Whose product has no plan yet.
        made = sparse(prod(fresh, fresh));
      },
      [&] { return 1e12 * largest_deviation(prod(made, x), prod(A, real_column(prod(A, x)))); });
}

template <job_kind::runner Run>
void with_double(const setting& bench, drawn_sizes& sizes) {
  if (bench.device.supports_double()) {
    Run(bench, sizes);
  }
}

const job_kind product_kind("products", race_product_jobs);
const job_kind nearest_kind("nearest", race_nearest_centre);
const job_kind dense_kind("dense", with_double<race_dense_jobs>);
const job_kind batch_kind("batches", with_double<race_batches>);
const job_kind least_squares_kind("least-squares", with_double<race_least_squares>);
const job_kind sparse_kind("sparse", with_double<race_sparse_jobs>);

}  // namespace
}  // namespace bench
