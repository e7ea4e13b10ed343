// Matrices with very many short rows or columns, for which each family has kernels of its own.
#include "support.hpp"

namespace test {
TEST_SUITE_BEGIN("short_lines");

namespace {

constexpr size_t many = perch::detail::many_lines + 37;

template <class T>
host<T> sums_along_rows(host<T> values) {
  for (Eigen::Index j = 1; j < values.cols(); ++j) {
    values.col(j) += values.col(j - 1);
  }
  return values;
}

template <class T>
host<std::uint64_t> first_greatest(const host<T>& values) {
  host<std::uint64_t> places(values.rows(), 1);
  for (Eigen::Index i = 0; i < values.rows(); ++i) {
    const auto line = values.row(i);
    places(i) =
        static_cast<std::uint64_t>(std::max_element(line.begin(), line.end()) - line.begin());
  }
  return places;
}

template <class T, class Layout>
void check_broadcasts(device place, size_t rows, size_t cols) {
  const host<T> a = whole_numbers<T>(rows, cols);
  const host<T> wider = whole_numbers<T>(rows + 1, cols + 2);
  const host<T> across = whole_numbers<T>(cols);
  const host<T> down = whole_numbers<T>(rows);
  auto A = to_matrix<Layout>(a, place);
  const auto part = project(to_matrix(wider, place), range(1, rows + 1), range(2, cols + 2));
  A = element_prod(A - as_rows(to_vector(across, place)), as_columns(to_vector(down, place))) +
      reverse(part);
  const host<T> expected = down.col(0).asDiagonal() * (a.rowwise() - across.col(0).transpose()) +
                           wider.bottomRightCorner(rows, cols).reverse();
  CHECK(equals(A, expected));
  part = A;
  CHECK(equals(part, expected));
}

template <class T, class Layout>
void check_scans(device place, size_t rows, size_t cols) {
  const host<T> a = whole_numbers<T>(rows, cols);
  auto A = to_matrix<Layout>(a, place);
  matrix<T> sums(place);
  inclusive_scan(A + A, sums, perch::each_row);
  CHECK(equals(sums, sums_along_rows<T>(a + a)));
  exclusive_scan(A, perch::each_column);
  CHECK(equals(A, sums_along_rows<T>(a.transpose()).transpose() - a));
}

}  // namespace

TEST_CASE("broadcasts and views meet rows of every short length") {
  for (const device place : kernel_devices()) {
    for (const size_t cols : {2, 3, 7, 15, 16, 17, 31, 33, 127, 129}) {
      INFO(cols, " columns");
      check_broadcasts<float, row_major>(place, cols == 3 ? 40 * many : many, cols);
      check_broadcasts<float, column_major>(place, many, cols);
    }
  }
}

TEST_CASE("broadcasts and views meet a few very long rows") {
  check_broadcasts<float, row_major>(kernel_devices().back(), 3, (1 << 20) + 5);
}

TEST_CASE_TEMPLATE("short rows of other types broadcast too" * needs_thorough(), T, double,
                   std::int8_t, std::complex<float>) {
  for (const device place : kernel_devices()) {
    for (const size_t cols : {3, 21}) {
      check_broadcasts<T, row_major>(place, many, cols);
    }
  }
}

TEST_CASE("rows of every short length reduce") {
  for (const device place : kernel_devices()) {
    for (const size_t cols : {1, 2, 3, 9, 16, 17, 31, 33, 100, 512, 513}) {
      INFO(cols, " columns");
      const host<float> a = whole_numbers<float>(cols == 3 ? 40 * many : many, cols);
      const matrix<float> A = to_matrix(a, place);
      CHECK(equals(row_sum(A), a.rowwise().sum()));
      CHECK(equals(column_sum(A), a.colwise().sum().transpose()));
      CHECK(equals(index_max(A, perch::each_row), first_greatest(a)));
      if (cols < 20) {
        CHECK(equals(row_sum(to_matrix<column_major>(a, place)), a.rowwise().sum()));
      }
    }
  }
}

TEST_CASE("a line that has nothing but the worst value gives its first index") {
  for (const device place : kernel_devices()) {
    for (const size_t cols : {3, 20, 700}) {
      INFO(cols, " columns");
      matrix<float> A(perch::scalar_matrix<float>(many, cols, -INFINITY), place);
      A(7, cols - 1) = 0;
      host<std::uint64_t> expected = host<std::uint64_t>::Zero(many, 1);
      expected(7) = cols - 1;
      CHECK(equals(index_max(A, perch::each_row), expected));
    }
  }
}

TEST_CASE("a norm keeps its range, whatever the rows beside it hold") {
  for (const device place : kernel_devices()) {
    for (const size_t cols : {3, 20, 37}) {
      host<float> a = host<float>::Zero(many, static_cast<Eigen::Index>(cols));
      host<float> scales = host<float>::Ones(many, 1);
      scales(100) = 0x1p100F;
      scales(many - 1) = 0x1p-100F;
      a.col(0) = 3 * scales;
      a.rightCols(1) = 4 * scales;
      const host<float> norms = fetch(norm_2(to_matrix(a, place), perch::each_row));
      CHECK((norms.array() / scales.array() - 5).abs().maxCoeff() < 5 * 0x1p-22F);
    }
  }
}

TEST_CASE("a norm keeps its range as its terms pass from plain squares to scaled ones") {
  for (const device place : kernel_devices()) {
    host<float> a = host<float>::Ones(many, 37);
    for (Eigen::Index i = 0; i < a.rows(); ++i) {
      a.row(i) *= std::ldexp(1.F, static_cast<int>(i % 200) - 100);
      a(i, i % 37) *= 0x1p-20F;
      a(i, (i + 4) % 37) *= 0x1p3F;
    }
    const host<double> expected = a.cast<double>().rowwise().norm();
    const host<float> norms = fetch(norm_2(to_matrix(a, place), perch::each_row));
    CHECK((norms.cast<double>().array() / expected.array() - 1).abs().maxCoeff() < 0x1p-22);
  }
}

TEST_CASE("statements on short rows fuse with the sums of their results") {
  for (const device place : kernel_devices()) {
    for (const size_t cols : {3, 20, 37}) {
      const host<float> a = whole_numbers<float>(many, cols);
      const host<float> x = whole_numbers<float>(cols);
      const matrix<float> A = to_matrix(a, place);
      const vector<float> X = to_vector(x, place);
      vector<float> y(many, place);
      scalar<float> total(place);
      perch::fuse([&] {
        y = prod(A, X);
        total = inner_prod(y, y);
      });
      CHECK(equals(y, a * x));
      CHECK(total == (a * x).squaredNorm());
    }
  }
}

TEST_CASE("scans run along rows and columns of any length") {
  for (const device place : kernel_devices()) {
    for (const auto& [rows, cols] : {std::pair<size_t, size_t>{3, 1},
                                     {1, 3},
                                     {70'001, 3},
                                     {40'003, 2},
                                     {2100, 8},
                                     {2100, 21},
                                     {301, 32},
                                     {7, 1365},
                                     {7, 1366},
                                     {3, 70'001},
                                     {1100, 4100},
                                     {300, 130},
                                     {0, 3},
                                     {3, 0}}) {
      INFO(rows, " by ", cols);
      check_scans<int, row_major>(place, rows, cols);
    }
    check_scans<int, column_major>(place, 700, 41);
  }
}

TEST_CASE("groups that may wait for each other scan in one pass") {
  const device place = waiting_gpu();
  for (const auto& [rows, cols] :
       {std::pair<size_t, size_t>{9001, 70}, {3, 600'001}, {130, 1100}}) {
    INFO(rows, " by ", cols);
    check_scans<int, row_major>(place, rows, cols);
  }
  check_scans<std::complex<float>, row_major>(place, 40'001, 3);
}

TEST_CASE("where groups may wait, vectors of every length share one program to scan") {
  const device place = simulated(waiting_gpu(), [](auto&) {});
  for (const size_t size : {2, 100, 2047, 2048, 2049, 8192, 8193, 16'383, 16'384, 70'001}) {
    INFO(size, " elements");
    const host<int> x = whole_numbers<int>(size);
    vector<int> X = to_vector(x, place);
    exclusive_scan(X);
    CHECK(equals(X, sums_along_rows<int>(x.transpose()).transpose() - x));
  }
  CHECK(place.stats().programs_built == 1);
}

TEST_CASE("a scan gives the same bits every time") {
  const vector<float> x(perch::random_normal<float>(3'000'001, 1), waiting_gpu());
  vector<float> first(x.device());
  inclusive_scan(x, first);
  for (int round = 0; round < 5; ++round) {
    vector<float> again(x.device());
    inclusive_scan(x, again);
    CHECK(values_of(again) == values_of(first));
  }
}

TEST_CASE_TEMPLATE("scans of matrices take other types" * needs_thorough(), T, double,
                   std::complex<float>) {
  for (const device place : kernel_devices()) {
    check_scans<T, row_major>(place, 20'001, 5);
    check_scans<T, column_major>(place, 20'001, 5);
    check_scans<T, row_major>(place, 700, 37);
  }
}

TEST_CASE("a scan keeps an infinity to its own row") {
  for (const device place : kernel_devices()) {
    for (const size_t cols : {9, 32, 100}) {
      INFO(cols, " columns");
      host<float> a = host<float>::Ones(500, static_cast<Eigen::Index>(cols));
      for (Eigen::Index i = 0; i < a.rows(); i += 3) {
        a(i, i % a.cols()) = INFINITY;
      }
      matrix<float> A = to_matrix(a, place);
      inclusive_scan(A, perch::each_row);
      CHECK((fetch(A).array() == sums_along_rows(a).array()).all());
    }
  }
}

TEST_CASE("a long scan loses little to rounding, and keeps an infinity") {
  for (const device place : {kernel_devices().front(), kernel_devices().back(), waiting_gpu()}) {
    constexpr size_t rows = 1 << 20;
    matrix<float> A(perch::scalar_matrix<float>(rows, 2, 0.1F), place);
    A(5, 1) = INFINITY;
    matrix<float> turned = trans(A);
    inclusive_scan(A, perch::each_column);
    inclusive_scan(turned, perch::each_row);
    for (const host<float>& sums : {fetch(A), fetch(trans(turned))}) {
      CHECK(std::abs(sums(rows - 1, 0) / (rows * double{0.1F}) - 1) < 2e-6);
      CHECK(sums(4, 1) < 1);
      CHECK(sums(rows - 1, 1) == INFINITY);
    }
  }
}

TEST_CASE("points times a tiny matrix take a kernel without tiles") {
  for (const device place : kernel_devices()) {
    for (const auto& [depth, cols] : {std::pair<size_t, size_t>{3, 3}, {3, 2}, {8, 7}, {16, 13}}) {
      const host<float> points = whole_numbers<float>(3 * many, depth);
      const host<float> turn = whole_numbers<float>(depth, cols);
      const host<float> shift = whole_numbers<float>(cols);
      const host<float> expected = (points * turn).rowwise() + shift.col(0).transpose();
      const auto moved =
          prod(to_matrix(points, place), to_matrix(turn, place)) + as_rows(to_vector(shift, place));
      const matrix<float> by_rows(moved, place);
      CHECK(explain(by_rows, moved).kernels.front().name == "product_shallow");
      CHECK(equals(by_rows, expected));
      CHECK(equals(matrix<float, column_major>(moved, place), expected));
    }
  }
}

TEST_SUITE_END();
}  // namespace test
