#include "support.hpp"

#include <numeric>

namespace test {
TEST_SUITE_BEGIN("reductions");

using perch::each_column;
using perch::each_row;

TEST_CASE("sums and norms of expressions are right at every size") {
  for (const device place : kernel_devices()) {
    for (const size_t size : {1U, 7U, 1000U, 300001U}) {
      INFO(place.name(), ": ", size);
      const host<double> x = whole_numbers<double>(size);
      const host<double> y = whole_numbers<double>(size);
      const vector<double> X = to_vector(x, place);
      const vector<double> Y = to_vector(y, place);
      CHECK(sum(X) == x.sum());
      CHECK(mean(X) == x.mean());
      CHECK(inner_prod(X, Y) == x.col(0).dot(y.col(0)));
      CHECK(norm_1(X - Y) == (x - y).lpNorm<1>());
      CHECK(norm_inf(X - Y) == (x - y).lpNorm<Eigen::Infinity>());
      CHECK(std::abs(norm_2(X - Y) - (x - y).norm()) <= 4 * 0x1p-52 * (x - y).norm());
    }
  }
}

TEST_CASE_TEMPLATE("matrices reduce whole, by row and by column", Layout, row_major, column_major) {
  for (const device place : kernel_devices()) {
    for (const auto& [m, n] : {std::pair{5U, 3U}, {130U, 1300U}, {9000U, 11U}}) {
      INFO(place.name(), ": ", m, "x", n);
      const host<float> all = whole_numbers<float>(m + 1, n + 2);
      const host<float> a = all.block(1, 1, m, n);
      const auto A = project(to_matrix<Layout>(all, place), range(1, m + 1), range(1, n + 1));
      CHECK(sum(A) == a.sum());
      CHECK(equals(row_sum(A), a.rowwise().sum()));
      CHECK(equals(column_sum(A), a.colwise().sum().transpose()));
      CHECK(equals(min(A, each_row), a.rowwise().minCoeff()));
      CHECK(equals(mean(A, each_column), a.colwise().sum().transpose() / static_cast<float>(m)));
      CHECK(norm_1(A) == a.cwiseAbs().colwise().sum().maxCoeff());
      CHECK(norm_inf(A) == a.cwiseAbs().rowwise().sum().maxCoeff());
      CHECK(fetch(norm_2(A, each_row)).isApprox(a.rowwise().norm(), 4 * 0x1p-23F));
      CHECK(std::abs(norm_frobenius(A) - a.norm()) <= 4 * 0x1p-23F * a.norm());
    }
  }
}

TEST_CASE_TEMPLATE("extremes report the first of equal indices", Layout, row_major, column_major) {
  for (const device place : kernel_devices()) {
    host<int> a = whole_numbers<int>(300, 500);
    a(200, 3) = a(17, 499) = a(17, 40) = 9;
    a(299, 499) = -11;
    const matrix<int, Layout> A = to_matrix<Layout>(a, place);
    CHECK(max(A) == 9);
    CHECK(index_max(A) == 17 * 500 + 40);
    CHECK(index_norm_inf(A) == 300 * 500 - 1);

    const std::vector<std::uint64_t> found = values_of(index_min(A, each_row));
    size_t wrong = 0;
    for (Eigen::Index i = 0; i < a.rows(); ++i) {
      const auto line = a.row(i);
      const auto first = std::min_element(line.begin(), line.end()) - line.begin();
      wrong += found[static_cast<size_t>(i)] == static_cast<size_t>(first) ? 0U : 1U;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("there is no extreme of no elements") {
  CHECK(throws<perch::shape_error>([] { (void)min(vector<float>(0)); }, {"no elements"}));
  CHECK(throws<perch::shape_error>([] { vector<float>(max(matrix<float>(2, 0), each_row)); }));
  CHECK(std::isnan(static_cast<float>(mean(vector<float>(0)))));
}

TEST_CASE_TEMPLATE("norm_2 neither overflows nor underflows", T, float, double) {
  using limits = std::numeric_limits<T>;
  for (const device place : kernel_devices()) {
    for (const T scale : {limits::max() / 8, std::sqrt(limits::max()), T(1),
                          std::sqrt(limits::min()) / 4, limits::min()}) {
      const T norm = norm_2(vector_of<T>({3 * scale, 0, -4 * scale}, place));
      CHECK(std::abs(norm / scale - 5) <= 20 * limits::epsilon());
    }
    CHECK(norm_2(vector_of<T>({limits::max(), limits::min(), 1}, place)) == limits::max());
    CHECK(norm_2(vector_of<T>({1, -limits::infinity()}, place)) == limits::infinity());
  }
}

TEST_CASE("NaN anywhere gives NaN, or its first index") {
  for (const device place : kernel_devices()) {
    std::vector<float> values(100000, 1);
    values[5] = INFINITY;
    values[70001] = values[99999] = not_a_number<float>;
    const vector<float> x = vector_of(values, place);
    for (const float result :
         std::initializer_list<float>{sum(x), min(x), max(x), norm_2(x), norm_inf(x)}) {
      CHECK(std::isnan(result));
    }
    CHECK(index_min(x) == 70001);
    CHECK(index_max(x) == 70001);
  }
}

TEST_CASE("a hundred million float ones sum to 1e8") {
  const perch::scalar_vector<float> ones(100'000'000, 1);
  for (const device place : kernel_devices()) {
    const float total = sum(ones + scalar<float>(place));
    CHECK(std::abs(total - 1e8F) <= 1e8F * 4 * 0x1p-23F);
  }
}

TEST_CASE("a reduction runs when it is called, and repeats to the bit") {
  for (const device place : kernel_devices()) {
    vector<float> x = to_vector(random_host<float>(1'000'003), place);
    const auto first = sum(x);
    const counter counted(place);
    for (int run = 0; run < 10; ++run) {
      CHECK(static_cast<float>(sum(x)) == static_cast<float>(first));
    }
    CHECK(counted.launches() <= 20);
    x.clear();
    CHECK(first != 0);
    CHECK(first.device() == place);
  }
}

TEST_CASE("inner products take several vectors in one pass, and conjugate the first") {
  using complex = std::complex<float>;
  for (const device place : kernel_devices()) {
    const host<float> a = whole_numbers<float>(100000, 3);
    const matrix<float, column_major> A = to_matrix<column_major>(a, place);
    vector<float> results(3, place);
    const counter counted(place);
    results = inner_prod(column(A, 0), perch::tie(column(A, 0), column(A, 1), 2 * column(A, 2)));
    CHECK(counted.launches() <= 2);
    CHECK(equals(results, Eigen::Vector3f(1, 1, 2).asDiagonal() * (a.transpose() * a.col(0))));

    const vector<complex> z = vector_of<complex>({{0, 3}, {4, 0}}, place);
    CHECK(static_cast<complex>(inner_prod(z, z)) == complex(25));
    CHECK(norm_2(z) == 5);
  }
}

TEST_CASE("scans give running sums, also in place") {
  for (const device place : kernel_devices()) {
    for (const size_t size : {1U, 1025U, 100003U}) {
      const host<int> x = whole_numbers<int>(size);
      host<int> inclusive = x;
      std::partial_sum(x.data(), x.data() + size, inclusive.data());
      vector<int> X = to_vector(x, place);
      vector<int> sums;
      inclusive_scan(2 * X, sums);
      exclusive_scan(X);
      CHECK(equals(sums, 2 * inclusive));
      CHECK(equals(X, inclusive - x));
    }
  }
}

TEST_SUITE_END();
}  // namespace test
