#include <cfloat>
#include <climits>
#include <span>

#include "order_support.hpp"

namespace test {
TEST_SUITE_BEGIN("quantiles");

/// Whether `found` is that quantile of the values, to within the roundings of its interpolation.
template <class T, class Found>
bool is_quantile(Found found, std::vector<T> values, double fraction, double epsilon) {
  const auto of_rank = [&](double whole) {
    T* const nth = values.data() + static_cast<size_t>(whole);
    std::nth_element(values.data(), nth, values.data() + values.size(), comes_before<T>);
    return static_cast<long double>(*nth);
  };
  const double rank = fraction * static_cast<double>(values.size() - 1);
  const long double low = of_rank(std::floor(rank));
  const long double high = of_rank(std::ceil(rank));
  const long double exact = low + (rank - std::floor(rank)) * (high - low);
  return std::abs(static_cast<long double>(found) - exact) <=
         2 * epsilon * std::max(std::abs(low), std::abs(high));
}

std::vector<float> row_of(const host<float>& a, Eigen::Index i) {
  return {a.row(i).begin(), a.row(i).end()};
}

TEST_CASE("quantiles of short and long rows are NumPy's") {
  for (const device place : kernel_devices()) {
    for (const size_t length : {1U, 2U, 77U, 5000U, 90001U}) {
      const host<float> a = random_host<float>(3, length);
      const matrix<float> A = to_matrix(a, place);
      const std::vector<double> fractions{0.5, 0, 1, 0.25, 0.999};
      const auto sought = std::span(fractions).first(length > 4096 ? 3 : 5);
      const host<float> found = fetch(quantile(A, sought, each_row));
      REQUIRE(found.cols() == sought.size());
      for (Eigen::Index i = 0; i < 3; ++i) {
        for (Eigen::Index q = 0; q < found.cols(); ++q) {
          CHECK(is_quantile(found(i, q), row_of(a, i), fractions[q], FLT_EPSILON));
        }
      }
    }
  }
}

TEST_CASE("a median is of a vector, of a whole matrix, or of each column" * needs_thorough()) {
  const matrix<float> A{{4, 1, 7}, {2, 9, 7}, {3, 5, 0}, {8, 6, 7}};
  CHECK(median(A) == 5.5);
  CHECK(median(project(A, range(0, 3), range(0, 2))) == 3.5);
  CHECK(values_of(1 + median(2 * A, each_column)) == std::vector<float>{8, 12, 15});
  CHECK(values_of(quantile(A, {0, 1}, each_column)) == std::vector<float>{2, 1, 0, 8, 9, 7});
  CHECK(static_cast<double>(median(vector<int>{INT_MAX, 1, INT_MAX, INT_MAX - 1})) ==
        INT_MAX - 0.5);
}

TEST_CASE("a quantile neither overflows nor hides a NaN") {
  constexpr float most = std::numeric_limits<float>::max();
  constexpr float infinity = std::numeric_limits<float>::infinity();
  for (const device place : kernel_devices()) {
    const auto medians = [](const matrix<float>& a) {
      return values_of(quantile(a, {0.5}, each_row));
    };
    const matrix<float> A({{most, -most}, {most, most}, {infinity, 1}, {-infinity, -infinity}},
                          place);
    CHECK(medians(A) == std::vector<float>{0, most, infinity, -infinity});

    for (const size_t length : {5U, 140001U}) {
      matrix<float> B(2, length, place);
      B(0, 3) = -not_a_number<float>;
      B(1, 3) = infinity;
      CHECK(std::isnan(medians(B)[0]));
      CHECK(medians(B)[1] == 0);
    }
  }
}

TEST_CASE("a quantile needs elements, and a fraction from 0 to 1") {
  const vector<float> x(3);
  CHECK(throws<perch::shape_error>([] { (void)median(vector<float>(0)); }, {"no elements"}));
  CHECK(throws<perch::error>([&] { (void)quantile(x, 50); }, {"from 0 to 1", "50"}));
  CHECK(throws<perch::error>([&] { (void)quantile(x, {0.5, not_a_number<double>}); }, {"nan"}));
  CHECK(vector<float>(median(matrix<float>(0, 3), each_row)).empty());
  CHECK(vector<float>(quantile(x, std::vector<double>())).empty());
}

TEST_CASE_TEMPLATE("every real and integer type has quantiles" * needs_thorough(), T, double,
                   perch::half, perch::bfloat16, std::int8_t, std::uint16_t, std::int32_t,
                   std::uint64_t) {
  const double epsilon = perch::real_element<T> && sizeof(T) == 2 ? 0x1p-8 : DBL_EPSILON;
  for (const device place : kernel_devices()) {
    std::vector<T> values = varied<T>(170002);
    std::erase_if(values, [](T value) { return !std::isfinite(static_cast<double>(value)); });
    const vector<T> x = vector_of(values, place);
    for (const std::vector<double>& fractions :
         {std::vector{0.13, 0.9}, std::vector{0.1, 0.3, 0.5, 0.77}}) {
      const auto found = values_of(quantile(x, fractions));
      for (size_t q = 0; q < fractions.size(); ++q) {
        CHECK(is_quantile(found[q], values, fractions[q], epsilon));
      }
    }
  }
}

TEST_SUITE_END();
}  // namespace test
