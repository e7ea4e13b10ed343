#include "support.hpp"

namespace test {
TEST_SUITE_BEGIN("reverse_and_prod_of");

TEST_CASE("reverse turns any vector or matrix round, within the kernel beside it") {
  for (const device place : kernel_devices()) {
    const host<float> x = whole_numbers<float>(1003);
    const host<float> a = whole_numbers<float>(37, 70);
    const vector<float> X = to_vector(x, place);
    const matrix<float> A = to_matrix(a, place);
    vector<float> y(1003, place);
    matrix<float, column_major> B(37, 70, place);
    const counter counted(place);
    y = 2 * reverse(X + perch::iota<float>(1003)) - X;
    B = reverse(A + as_rows(project(X, slice(1, 2, 70))));
    CHECK(counted.launches() == 2);
    CHECK(equals(y, 2 * (x + Eigen::VectorXf::LinSpaced(1003, 0, 1002)).reverse() - x));
    const host<float> each_row = x(Eigen::seqN(1, 70, 2), 0).transpose().replicate(37, 1);
    CHECK(equals(B, (a + each_row).reverse()));
    CHECK(inner_prod(X, reverse(X)) == x.col(0).dot(x.col(0).reverse()));
    CHECK(equals(reverse(row_sum(A)), a.rowwise().sum().reverse()));

    y = X;
    y = reverse(y);
    CHECK(equals(y, x.reverse()));
  }
  CHECK(vector<float>(reverse(vector<float>(0))).empty());
}

TEST_CASE("a reversed operand migrates, and crosses the parts of a partition") {
  const host<float> x = whole_numbers<float>(100);
  const vector<float> X = to_vector(x, discrete_device(0));
  const vector<float> part(reverse(project(X, range(10, 20))), discrete_device(1));
  CHECK(equals(part, x.middleRows(10, 10).reverse()));

  perch::partitioned_vector<float> divided(
      100, perch::partition({real_device(0), real_device(1)}, {1, 2}));
  divided = X;
  divided = reverse(divided) - 2 * divided;
  CHECK(equals(vector<float>(divided), x.reverse() - 2 * x));
  CHECK(equals(vector<float>(reverse(divided)), x - 2 * x.reverse()));
}

TEST_CASE("prod_of multiplies whole operands, rows and columns") {
  using complex = std::complex<double>;
  for (const device place : kernel_devices()) {
    CHECK(prod_of(vector<std::int64_t>(perch::iota<std::int64_t>(20, 1), place)) ==
          2432902008176640000);
    CHECK(static_cast<complex>(prod_of(vector_of<complex>({{0, 1}, {3, 4}, {3, -4}}, place))) ==
          complex(0, 25));

    const host<float> a = whole_numbers<float>(9, 7);
    const matrix<float> A = to_matrix(a, place);
    vector<float> y(9, place);
    const counter counted(place);
    y = 1 + prod_of(A + 4, perch::each_row);
    CHECK(counted.launches() == 1);
    CHECK(equals(y, (1 + (a.array() + 4).rowwise().prod()).matrix()));
    CHECK(equals(prod_of(A, perch::each_column), a.colwise().prod().transpose()));
  }
  CHECK(prod_of(vector<float>(0)) == 1);
  CHECK(values_of(prod_of(matrix<complex>(2, 0), perch::each_row)) == std::vector<complex>{1, 1});
}

TEST_CASE_TEMPLATE("only the result of prod_of can leave the range", T, float, double) {
  using limits = std::numeric_limits<T>;
  for (const device place : kernel_devices()) {
    std::vector<T> factors(200001, -3);
    std::fill_n(factors.begin(), 100000, 1 / limits::min());
    std::fill_n(factors.begin() + 100000, 100000, limits::min());
    const auto product = [&] { return static_cast<T>(prod_of(vector_of(factors, place))); };
    CHECK(product() == -3);
    factors.back() = limits::denorm_min();
    CHECK(product() == limits::denorm_min());
    factors[150000] = factors[150001] = limits::max();
    CHECK(product() == limits::infinity());
    factors[7] = 0;
    CHECK(product() == 0);
    factors[8] = limits::infinity();
    CHECK(std::isnan(product()));
  }
}

TEST_CASE("prod_of merges the parts of a partition") {
  perch::partitioned_vector<std::int64_t> x(20, perch::partition({real_device(0), real_device(1)}));
  x = perch::iota<std::int64_t>(20, 1);
  CHECK(prod_of(x) == 2432902008176640000);
}

TEST_SUITE_END();
}  // namespace test
