// Small problems that reach every branch of every portable kernel. They are run under Oclgrind,
// which reports accesses out of bounds and races. Views end where their buffers do, and the sizes
// of those are whole size classes, so that an overrun finds no padding to hide in.
#include "support.hpp"

namespace test {
TEST_SUITE_BEGIN("kernel_safety");

namespace {

template <class Layout, class T>
auto at_the_end(const host<T>& values, device place) {
  const auto rows = static_cast<size_t>(values.rows());
  const auto cols = static_cast<size_t>(values.cols());
  const size_t all_rows = std::max<size_t>(std::bit_ceil(rows), 8);
  const size_t all_cols = std::max<size_t>(std::bit_ceil(cols), 8);
  host<T> all =
      host<T>::Zero(static_cast<Eigen::Index>(all_rows), static_cast<Eigen::Index>(all_cols));
  all.bottomRightCorner(values.rows(), values.cols()) = values;
  return project(to_matrix<Layout>(all, place), range(all_rows - rows, all_rows),
                 range(all_cols - cols, all_cols));
}

template <class T, class Layout>
void check_in_bounds(device place, size_t m, size_t n, size_t k) {
  const host<T> a = whole_numbers<T>(m, n);
  const host<T> b = whole_numbers<T>(m, k);
  const host<T> c = whole_numbers<T>(k, n);
  const auto A = at_the_end<row_major>(a, place);
  A += prod(at_the_end<Layout>(b, place), at_the_end<Layout>(c, place));
  CHECK(equals(A, a + b * c));
}

}  // namespace

TEST_CASE("products stay in bounds") {
  for (const device place : kernel_devices()) {
    check_in_bounds<float, row_major>(place, 132, 128, 20);
    check_in_bounds<float, column_major>(place, 129, 131, 19);
    check_in_bounds<double, row_major>(place, 7, 9, 5);
    check_in_bounds<float, row_major>(place, 2051, 2, 3);
    check_in_bounds<std::complex<float>, column_major>(place, 5, 6, 7);
  }
  check_in_bounds<float, row_major>(kernel_devices().front(), 7, 19, 260);
  for (const size_t group : {64U, 256U}) {
    const device place = simulated(kernel_devices().back(), [&](auto& can) {
      can.compute_units = 100;
      can.group_size = group;
    });
    check_in_bounds<double, column_major>(place, 68, 64, 36);
    check_in_bounds<float, row_major>(place, 5, 6, 2100);
  }
}

TEST_CASE("a product down columns adds to each result once, also where its last tile overlaps") {
  for (const device place : kernel_devices()) {
    for (const auto& [m, n] : {std::pair{32U, 64U}, {45U, 65U}, {39U, 191U}, {301U, 70U}}) {
      INFO(place.name(), ": ", m, "x", n);
      const host<float> a = whole_numbers<float>(m, n);
      const host<float> x = whole_numbers<float>(m);
      const host<float> y = whole_numbers<float>(n);
      const auto A = at_the_end<row_major>(a, place);
      const vector<float> X = to_vector(x, place);
      vector<float> Y = to_vector(y, place);
      scalar<float> total(place);
      perch::fuse([&] {
        Y += prod(trans(A), X);
        total = sum(Y);
      });
      CHECK(equals(Y, y + a.transpose() * x));
      CHECK(total == (y + a.transpose() * x).sum());
    }
  }
}

TEST_CASE("element-wise kernels stay in bounds") {
  for (const device place : kernel_devices()) {
    for (const auto& [m, n] : {std::pair{1U, 2100U}, {35U, 45U}, {300U, 3U}, {2100U, 3U}}) {
      const host<float> a = whole_numbers<float>(m, n);
      const host<float> b = whole_numbers<float>(m, n);
      const auto A = at_the_end<row_major>(a, place);
      A = 2 * A + at_the_end<column_major>(b, place);
      CHECK(equals(A, 2 * a + b));
    }
    const host<float> a = whole_numbers<float>(2100, 3);
    CHECK(equals(-at_the_end<row_major>(a, place), -a));
  }
}

TEST_CASE("reductions and scans stay in bounds") {
  for (const device place : kernel_devices()) {
    for (const auto& [m, n] : {std::pair{1U, 17000U}, {35U, 45U}, {2100U, 3U}, {2051U, 17U}}) {
      const host<float> a = whole_numbers<float>(m, n);
      const auto A = at_the_end<row_major>(a, place);
      CHECK(sum(A) == a.sum());
      CHECK(equals(row_sum(A), a.rowwise().sum()));
      CHECK(equals(max(A, perch::each_column), a.colwise().maxCoeff().transpose()));
      const std::uint64_t least = index_min(A);
      CHECK(A(least / n, least % n) == a.minCoeff());
      inclusive_scan(row(A, 0));
      CHECK(A(0, n - 1) == a.row(0).sum());
    }
    for (const auto& [m, n] : {std::pair{35U, 45U}, {5500U, 3U}}) {
      const host<float> a = whole_numbers<float>(m, n);
      const auto A = at_the_end<row_major>(a, place);
      inclusive_scan(A, perch::each_row);
      inclusive_scan(A, perch::each_column);
      CHECK(A(m - 1, n - 1) == a.sum());
    }
    const host<float> points = whole_numbers<float>(2048, 3);
    CHECK(equals(row_sum(to_matrix(points, place)), points.rowwise().sum()));
  }
}

TEST_SUITE_END();
}  // namespace test
