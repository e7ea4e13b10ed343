#include "support.hpp"

namespace test {
TEST_SUITE_BEGIN("narrow_types");

using perch::bfloat16;
using perch::each_column;
using perch::each_row;
using perch::half;

template <class X>
std::vector<float> floats_of(const X& x) {
  const auto values = values_of(x);
  return {values.begin(), values.end()};
}

TEST_CASE("count gives a 64-bit number for any element type") {
  for (const device place : kernel_devices()) {
    const vector<std::uint8_t> bytes(perch::scalar_vector<std::uint8_t>(1000, 200), place);
    static_assert(std::same_as<decltype(count(bytes)), scalar<std::uint64_t>>);
    CHECK(count(bytes > 100) == 1000);
    CHECK(count(vector<half>(perch::one_vector<half>(100001), place)) == 100001);
    CHECK(count(vector_of<std::complex<float>>({0, {0, 1}, 2, not_a_number<float>, -0.F}, place)) ==
          3);
    const matrix<int> identity(perch::identity_matrix<int>(2, 3), place);
    CHECK(values_of(count(identity == 0, each_column)) == std::vector<std::uint64_t>{1, 1, 2});
  }
  CHECK(count(vector<float>(0)) == 0);
}

TEST_CASE("a 16-bit float equals the host number from which it was rounded") {
  const auto orders = [](const auto& x, auto c) {
    return floats_of((x < c) + 2 * (x == c) + 4 * (c < x) + 8 * (c != x) + 16 * (x >= c));
  };
  constexpr float less = 9;
  constexpr float equal = 18;
  constexpr float greater = 28;
  const vector<half> x = vector_of<half>({0, 0.1, 0.3, INFINITY, not_a_number<float>});
  CHECK(orders(x, 0.1) == std::vector<float>{less, equal, greater, greater, 8});
  CHECK(orders(x, 0.3F) == std::vector<float>{less, less, equal, greater, 8});
  // A number beyond the range is neither zero nor infinity.
  CHECK(orders(x, 1e-10) == std::vector<float>{less, greater, greater, greater, 8});
  CHECK(orders(x, 100000) == std::vector<float>{less, less, less, greater, 8});
  CHECK(sum(vector_of<half>({0.1, 0.1, 0.1, 0.1}) == 0.1) == 4);
  CHECK(count(vector_of<bfloat16>({1, 0.1}) / 10 == 0.1) == 1);
  CHECK(count(x && 1) == 4);
  CHECK(count(vector_of<half>({2048}) + 1 > 2048) == 1);
}

TEST_CASE("a host number is rounded once on its way into a 16-bit float") {
  const double above_tie = 1 + 0x1p-11 + 0x1p-40;
  CHECK(half(above_tie) == 1 + 0x1p-10F);
  CHECK(static_cast<float>(scalar<half>(above_tie)) == 1 + 0x1p-10F);
}

TEST_CASE("generators round once, when they are stored") {
  const std::vector<half> tenths = values_of(perch::iota<half>(5000, 0, 0.1));
  size_t wrong = 0;
  for (size_t n = 0; n < tenths.size(); ++n) {
    wrong += tenths[n] == half(static_cast<float>(n) * 0.1F) ? 0U : 1U;
  }
  CHECK(wrong == 0);
  CHECK(max(perch::iota<half>(100001) / 100) == 1000);
  CHECK(values_of(perch::iota<std::uint8_t>(3, 200, 100) / 2) ==
        std::vector<std::uint8_t>{100, 150, 200});
}

TEST_CASE("narrow integers are computed in int, and wrap when they are stored or cast") {
  using bytes = std::vector<std::uint8_t>;
  for (const device place : kernel_devices()) {
    const vector<std::uint8_t> x = vector_of(bytes{200, 3}, place);
    const vector<std::uint8_t> y = vector_of(bytes{100, 5}, place);
    CHECK(values_of(x + y) == bytes{44, 8});
    CHECK(values_of((x + y) / 2 + element_abs(x - y) + (x + y > 255)) == bytes{251, 6});
    CHECK(values_of(perch::element_cast<std::uint8_t>(x + y) / 2) == bytes{22, 4});
  }
}

TEST_CASE_TEMPLATE("the least integer has the greatest magnitude", T, std::int16_t, std::int32_t) {
  constexpr T least = std::numeric_limits<T>::min();
  const vector<T> x = vector_of<T>({100, least, -3});
  CHECK(index_norm_inf(x) == 1);
  CHECK(static_cast<T>(norm_inf(x)) == least);  // Its magnitude, wrapped.
}

TEST_CASE("a temporary rounds nothing") {
  for (const device place : kernel_devices()) {
    const matrix<half> a(perch::scalar_matrix<half>(2, 1000, 300), place);
    CHECK(norm_inf(a - as_columns(mean(a, each_row))) == 0);
    CHECK(floats_of((row_sum(a) + prod(a, row(a, 0))) / 10000) ==
          std::vector<float>(2, half(9030)));
    CHECK(floats_of(gather(row_sum(a), vector_of<int>({1}, place)) / 1000) ==
          std::vector<float>{300});

    const matrix<std::int8_t> b(perch::scalar_matrix<std::int8_t>(2, 100, 90), place);
    CHECK(values_of((row_sum(b) + row_sum(b)) / 100 / 2) == std::vector<std::int8_t>{90, 90});
  }
}

TEST_CASE("partitions round once, as one device does") {
  const perch::partition devices({kernel_devices().front(), kernel_devices().back()});
  perch::partitioned_vector<half> x(200000, devices);
  x = perch::scalar_vector<half>(200000, 3);
  CHECK(mean(x) == 3);
  CHECK(count(x == 3) == 200000);
  CHECK(index_max(x * 30000 + perch::unit_vector<half>(200000, 150000)) == 150000);

  // The pieces' sums overflow, and cancel.
  x = where(perch::iota<int>(200000) < 100000, x, -x) + perch::unit_vector<half>(200000, 0);
  CHECK(sum(x) == 1);

  perch::partitioned_matrix<half> a(2000, 2, devices);
  a = perch::scalar_matrix<half>(2000, 2, 300);
  CHECK(floats_of(mean(a, each_column)) == std::vector<float>{300, 300});
  CHECK(floats_of(prod(trans(a), a) / 180000) == std::vector<float>(4, 1000));
  CHECK(max(as_rows(row_sum(a) * 1000, 2) / 1000) == 600);

  perch::partitioned_vector<std::int8_t> small(1000, devices);
  small = perch::scalar_vector<std::int8_t>(1000, 100);
  CHECK(sum(small) == static_cast<std::int8_t>(100000));
  CHECK(index_max(small + 27 * perch::unit_vector<std::int8_t>(1000, 1) +
                  28 * perch::unit_vector<std::int8_t>(1000, 900)) == 900);
}

TEST_SUITE_END();
}  // namespace test
