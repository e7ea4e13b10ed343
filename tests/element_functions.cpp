#include "support.hpp"

#include <bit>

namespace test {
TEST_SUITE_BEGIN("element_functions");

// The widest error that OpenCL allows a built-in function is 16 units in the last place.
#define CHECK_FUNCTION(result, reference)                                            \
  do {                                                                               \
    const host<T> got = fetch(result);                                               \
    for (Eigen::Index n = 0; n < got.size(); ++n) {                                  \
      [[maybe_unused]] const wide a = xs(n);                                         \
      [[maybe_unused]] const wide b = ys(n);                                         \
      const wide wanted = reference;                                                 \
      if (!(std::abs(wide(got(n)) - wanted) <=                                       \
            16 * Eigen::NumTraits<T>::epsilon() * std::abs(wanted))) {               \
        FAIL_CHECK(#result " is ", got(n), ", not ", wanted, ", on ", place.name()); \
        break;                                                                       \
      }                                                                              \
    }                                                                                \
    CHECK(got.size() == xs.size());                                                  \
  } while (false)
#define CHECK_OF_X(name) CHECK_FUNCTION(element_##name(x), std::name(a))
#define CHECK_OF_XY(name) CHECK_FUNCTION(element_##name(x, y), std::name(a, b))

TEST_CASE("real functions agree with the C++ library") {
  using T = float;
  using wide = double;
  const device place = perch::default_device();
  const host<T> xs = random_host<T>(21).array() * 0.4F + 0.5F;
  const host<T> ys = random_host<T>(21).array() * 0.2F + 0.3F;
  const vector<T> x = to_vector(xs, place);
  const vector<T> y = to_vector(ys, place);
  // clang-format off
  CHECK_OF_X(sqrt); CHECK_OF_X(cbrt); CHECK_OF_X(exp); CHECK_OF_X(exp2); CHECK_OF_X(expm1);
  CHECK_OF_X(log); CHECK_OF_X(log2); CHECK_OF_X(log10); CHECK_OF_X(log1p);
  CHECK_OF_X(sin); CHECK_OF_X(cos); CHECK_OF_X(tan); CHECK_OF_X(asin); CHECK_OF_X(acos);
  CHECK_OF_X(atan); CHECK_OF_X(sinh); CHECK_OF_X(cosh); CHECK_OF_X(tanh); CHECK_OF_X(asinh);
  CHECK_OF_X(atanh); CHECK_OF_X(erf); CHECK_OF_X(erfc); CHECK_OF_X(tgamma);
  CHECK_OF_XY(pow); CHECK_OF_XY(atan2); CHECK_OF_XY(hypot); CHECK_OF_XY(fmod);
  CHECK_OF_XY(remainder); CHECK_OF_XY(fdim); CHECK_OF_XY(fmin); CHECK_OF_XY(fmax);
  // clang-format on
  CHECK_FUNCTION(element_acosh(x + 2), std::acosh(a + 2));
  CHECK_FUNCTION(element_lgamma(x + 4), std::lgamma(a + 4));
  CHECK_FUNCTION(element_rsqrt(x) + element_exp10(y), 1 / std::sqrt(a) + std::pow(10, b));
  CHECK_FUNCTION(element_fma(x, y, 2) + element_div(x, y) + 1 / x, a * b + 2 + a / b + 1 / a);
  CHECK_FUNCTION(element_copysign(x, -y) - element_fabs(-x), -2 * a);
}

TEST_CASE_TEMPLATE("complex functions agree with the C++ library", T, std::complex<double>) {
  using wide = std::complex<double>;
  const device place = perch::default_device();
  const host<T> xs = random_host<T>(21);
  const host<T> ys = random_host<T>(21);
  const vector<T> x = to_vector(xs, place);
  const vector<T> y = to_vector(ys, place);
  // clang-format off
  CHECK_OF_X(sqrt); CHECK_OF_X(exp); CHECK_OF_X(log); CHECK_OF_X(sin); CHECK_OF_X(cos);
  CHECK_OF_X(tan); CHECK_OF_X(sinh); CHECK_OF_X(cosh); CHECK_OF_X(tanh); CHECK_OF_XY(pow);
  // clang-format on
  CHECK_FUNCTION(element_div(element_prod(x, conj(y)), y), a * std::conj(b) / b);
  CHECK_FUNCTION(element_complex(element_abs(x), element_arg(x)), wide(std::abs(a), std::arg(a)));
  CHECK_FUNCTION(element_complex(imag(x), real(y)), wide(a.imag(), b.real()));
  CHECK_FUNCTION(x / norm_2(x), a / xs.norm());
  CHECK_FUNCTION((x == x) + 2 * (x != y), wide(3));
  CHECK_FUNCTION(element_div(1e300 * x, 1e300 * y), a / b);
}

TEST_CASE("rounding, masks, choices and clamps are exact") {
  using list = std::vector<float>;
  for (const device place : kernel_devices()) {
    const vector<float> x = vector_of<float>({-2.5F, -0.5F, 0, 1.5F, 2.5F}, place);
    CHECK(values_of(element_floor(x) + 10 * element_ceil(x) + 100 * element_trunc(x)) ==
          list{-223, -1, 0, 121, 232});
    CHECK(values_of(element_round(x) + 10 * element_rint(x) + 100 * element_sign(x)) ==
          list{-123, -101, 0, 122, 123});
    CHECK(values_of((x < 0) + 2 * (x <= 0) + 4 * (x > 0) + 8 * (0 >= x) + 16 * (x == 0) +
                    32 * (x != 0)) == list{43, 43, 26, 36, 36});
    CHECK(values_of(where(x > 0, element_clamp(x, 0, 2), element_max(x, -1))) ==
          list{-1, -0.5F, 0, 1.5F, 2});
    CHECK(values_of(where(vector_of<std::uint8_t>({1, 0, 200, 0, 0}, place), 7, x)) ==
          list{7, -0.5F, 7, 1.5F, 2.5F});

    const vector<float> odd = vector_of<float>({not_a_number<float>, -INFINITY, 1}, place);
    CHECK(values_of(element_isnan(element_min(0, odd)) + 2 * element_isinf(odd) +
                    4 * element_isfinite(odd)) == list{1, 2, 4});
  }
}

TEST_CASE_TEMPLATE("integer arithmetic is exact, and division never traps", T, std::int8_t,
                   std::uint16_t, std::int32_t, std::uint64_t) {
  constexpr T least = std::numeric_limits<T>::min();
  constexpr T most = std::numeric_limits<T>::max();
  for (const device place : kernel_devices()) {
    const vector<T> x = vector_of<T>({7, 9, least, most}, place);
    const vector<T> y = vector_of<T>({2, 0, T(-1), 1}, place);
    CHECK(values_of(element_div(x, y)) == std::vector<T>{3, 0, least, most});
    CHECK(values_of(element_min(element_abs(y), 3) * 2 + (x > 8)) ==
          std::vector<T>{4, 1, T(std::is_signed_v<T> ? 2 : 6), 3});
  }
}

TEST_CASE("casts truncate, saturate and wrap as documented") {
  for (const device place : kernel_devices()) {
    const vector<double> x = vector_of<double>({-1.9, 300.7, -1e30, not_a_number<double>}, place);
    CHECK(values_of(perch::element_cast<std::int8_t>(x)) ==
          std::vector<std::int8_t>{-1, 127, -128, 0});
    CHECK(values_of(perch::element_cast<std::uint8_t>(vector_of<int>({257, -1}, place))) ==
          std::vector<std::uint8_t>{1, 255});
    using complex = std::complex<double>;
    CHECK(values_of(perch::element_cast<complex>(perch::element_cast<std::complex<float>>(
              vector_of<int>({3}, place)))) == std::vector<complex>{3});
  }
}

TEST_CASE_TEMPLATE("16-bit floats round alike on the host and on devices", T, perch::half,
                   perch::bfloat16) {
  std::vector<float> values{0, INFINITY, 65504, 65519, 65520, 1e-8F, 3.4e38F, not_a_number<float>};
  for (std::uint32_t bits = 0; bits < 0x10000; ++bits) {
    const float exact = std::bit_cast<T>(static_cast<std::uint16_t>(bits));
    const float next = std::bit_cast<T>(static_cast<std::uint16_t>(bits + 1));
    values.insert(values.end(), {exact, exact / 2 + next / 2, exact * 0.7F + next * 0.3F});
  }
  const auto same = [](float a, float b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  using Reference =
      std::conditional_t<std::is_same_v<T, perch::half>, Eigen::half, Eigen::bfloat16>;
  for (const device place : kernel_devices()) {
    const vector<T> narrow = perch::element_cast<T>(vector_of(values, place));
    const std::vector<T> stored = values_of(narrow);
    const std::vector<float> widened = values_of(perch::element_cast<float>(narrow));
    size_t wrong = 0;
    for (size_t n = 0; n < values.size(); ++n) {
      const bool flushed = std::fpclassify(values[n]) == FP_SUBNORMAL;  // By Eigen, not by us.
      const float expected = flushed ? float(T(values[n])) : float(Reference(values[n]));
      wrong +=
          same(T(values[n]), expected) && same(stored[n], expected) && same(widened[n], expected)
              ? 0U
              : 1U;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("half expressions are computed in float") {
  const vector<perch::half> x = vector_of<perch::half>({60000, 1});
  const vector<perch::half> y = (x + x) / 4;
  CHECK(y(0) == 30000);
  CHECK(max(y) / 2 > 14999.F);
  const perch::half largest = max(y);
  CHECK(largest == static_cast<perch::half>(max(y)));
}

TEST_CASE("a number that the element type cannot hold is refused") {
  const vector<std::uint8_t> bytes(1);
  CHECK(throws<perch::error>([&] { (void)(bytes < 256); }, {"256", "out of range"}));
  CHECK(throws<perch::error>([&] { (void)(bytes > -1); }, {"-1"}));
}

TEST_SUITE_END();
}  // namespace test
