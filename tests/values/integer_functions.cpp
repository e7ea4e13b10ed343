#include "reals.hpp"
#include "sweep.hpp"

namespace test {
TEST_SUITE_BEGIN("integer_functions");

template <class T>
std::vector<arguments<T>> integer_samples() {
  constexpr T least = std::numeric_limits<T>::min();
  constexpr T most = std::numeric_limits<T>::max();
  const std::vector<T> special{
      0, 1, 2, 3, T(-1), T(-2), least, least + 1, most / 2, most / 2 + 1, most - 1, most};
  return samples_of(special, 1000, [] { return static_cast<T>(generator()() >> between(0, 63)); });
}

template <class T>
void sweep_integers(device place) {
  using wide = std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>;
  using bits = std::uint64_t;
  const sweep<T> swept(integer_samples<T>(), place);
  const auto& [x, y, z] = swept.operands();
  const auto wrapped = [](wide got, wide wanted, auto&) {
    return got == static_cast<T>(wanted) ? 0.0 : 1.0;
  };

  // clang-format off
  swept.template check<5>(std::vector{
      SWEPT(-x, wide(-bits(a))), SWEPT(element_abs(x), std::cmp_less(a, 0) ? wide(-bits(a)) : a),
      SWEPT(element_sign(x), std::cmp_less(a, 0) ? -1 : a > 0), SWEPT(conj(x), a), SWEPT(!x, a == 0)}, wrapped);
  swept.template check<7>(std::vector{
      SWEPT(x + y, wide(bits(a) + bits(b))), SWEPT(x - y, wide(bits(a) - bits(b))),
      SWEPT(element_prod(x, y), wide(bits(a) * bits(b))),
      SWEPT(element_div(x, y), b == 0 ? 0 : std::cmp_equal(b, -1) ? wide(-bits(a)) : a / b),
      SWEPT(element_min(x, y), std::min(a, b)), SWEPT(element_max(x, y), std::max(a, b)),
      SWEPT(x < y, a < b), SWEPT(x <= y, a <= b), SWEPT(x > y, a > b), SWEPT(x >= y, a >= b),
      SWEPT(x == y, a == b), SWEPT(x != y, a != b), SWEPT(x && y, a != 0 && b != 0), SWEPT(x || y, a != 0 || b != 0)}, wrapped);
  swept.template check<2>(std::vector{
      SWEPT(element_clamp(x, y, z), a < b ? b : a > c ? c : a), SWEPT(where(x, y, z), a != 0 ? b : c)}, wrapped);
  // clang-format on
}

/// The nearest `To`, by the rules of docs/expressions.md.
template <class To, class From>
long double cast_by_rule(From from) {
  const auto value = static_cast<long double>(from);
  if constexpr (std::integral<To> && std::integral<From>) {
    return static_cast<To>(from);
  } else if constexpr (std::integral<To>) {
    using limits = std::numeric_limits<To>;
    return std::isnan(value)
               ? 0
               : std::clamp<long double>(std::trunc(value), limits::min(), limits::max());
  } else {
    const long double ulp = format_of<To>.ulp(value);
    const long double nearest = std::rint(value / ulp) * ulp;
    return std::abs(nearest) >= format_of<To>.overflow() ? value * INFINITY : nearest;
  }
}

/// Numbers at the ends of every type's range, and just beside the ties of the 16-bit floats.
template <class From>
std::vector<From> cast_samples() {
  std::vector<long double> sizes{0,     0.5L,   0.999L, 1.5L,   65519.999999L,
                                 65520, 1e-42L, 1e30L,  1e300L, INFINITY};
  for (int exponent = -26; exponent <= 64; ++exponent) {
    for (const long double tie : {1.L, 1 + 0x1p-8L, 1 + 0x3p-8L, 1 + 0x1p-11L, 1 + 0x3p-11L}) {
      const long double size = std::ldexp(tie, exponent);
      sizes.insert(sizes.end(),
                   {size, size - 1, size + 1, size * (1 - 0x1p-40L), size * (1 + 0x1p-40L)});
    }
  }
  std::vector<From> samples;
  for (const long double value : with_both_signs<long double>(sizes)) {
    samples.push_back(static_cast<From>(cast_by_rule<From>(value)));
  }
  std::shuffle(samples.begin(), samples.end(), generator());
  return samples;
}

template <class From, class... Tos>
void check_casts(device place) {
  const std::vector<From> samples = cast_samples<From>();
  const vector<From> x = vector_of(samples, place);
  const auto check = [&]<class To>(const std::vector<To>& results) {
    for (size_t n = 0; n < samples.size(); ++n) {
      const auto got = static_cast<long double>(results[n]);
      const long double wanted = cast_by_rule<To>(samples[n]);
      const bool host_agrees = std::integral<To> || static_cast<long double>(To(samples[n])) == got;
      if (std::isnan(wanted) ? !std::isnan(got) : got != wanted || !host_agrees) {
        FAIL_CHECK(static_cast<long double>(samples[n]), " of ", sizeof(From), " bytes is ", got,
                   " in ", sizeof(To), ", not ", wanted, ", on ", place.name());
        return;
      }
    }
    CHECK(results.size() == samples.size());
  };
  (check(values_of(perch::element_cast<Tos>(x))), ...);
}

TEST_CASE_TEMPLATE("integer functions are exact but for wrapping", T, std::int8_t, std::int64_t) {
  for (const device place : sweep_devices()) {
    sweep_integers<T>(place);
  }
}

TEST_CASE("so are those of the other integers" * needs_thorough()) {
  for (const device place : sweep_devices()) {
    sweep_integers<std::uint8_t>(place);
    sweep_integers<std::int16_t>(place);
    sweep_integers<std::uint16_t>(place);
    sweep_integers<std::int32_t>(place);
    sweep_integers<std::uint32_t>(place);
    sweep_integers<std::uint64_t>(place);
  }
}

TEST_CASE("casts round once, and saturate at the very ends") {
  for (const device place : sweep_devices()) {
    check_casts<double, perch::half, perch::bfloat16, std::int64_t, std::uint32_t>(place);
    check_casts<float, std::int32_t, std::uint64_t, std::uint8_t>(place);
    check_casts<std::int64_t, perch::bfloat16>(place);
  }
}

TEST_CASE("so do the other casts" * needs_thorough()) {
  for (const device place : sweep_devices()) {
    check_casts<double, float, std::int16_t, std::int32_t, std::uint64_t>(place);
    check_casts<float, std::int8_t, std::uint16_t, std::uint32_t, std::int64_t>(place);
    check_casts<perch::half, perch::bfloat16, std::int16_t>(place);
    check_casts<std::int32_t, perch::half, perch::bfloat16, float, std::int8_t>(place);
    check_casts<std::uint64_t, perch::bfloat16, float, double, std::uint16_t>(place);
  }
}

TEST_SUITE_END();
}  // namespace test
