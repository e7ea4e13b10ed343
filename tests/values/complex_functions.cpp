#include "reals.hpp"
#include "sweep.hpp"

namespace test {
TEST_SUITE_BEGIN("complex_functions");

using wide_complex = std::complex<long double>;

template <class Real>
std::vector<arguments<std::complex<Real>>> complex_samples() {
  using T = std::complex<Real>;
  constexpr float_format format = format_of<Real>;
  const long double log_of_most = std::log(format.most());
  const auto pairs = [](const std::vector<Real>& parts) {
    std::vector<T> numbers;
    for (const Real real : parts) {
      for (const Real imaginary : parts) {
        numbers.emplace_back(real, imaginary);
      }
    }
    return numbers;
  };
  // clang-format off
  const std::vector<T> special = pairs(with_both_signs<Real>({
      0, format.least(), format.least_normal(), 1e-10L, 0.6L, 0.8L, 1, std::numbers::pi_v<long double> / 2, 2,
      19.9L, 20.1L, log_of_most / 2 + 1, log_of_most + 0.3L, log_of_most + 20, 2 * log_of_most,
      std::sqrt(format.most()) * 1.05L, format.most() / 2, format.most(), INFINITY}));
  // clang-format on
  const auto draw = [&] {
    switch (between(0, 7)) {
      case 0:
        return special[between(0, special.size() - 1)];
      case 1:
        return T(std::polar(1.L, uniform(-4, 4)));
      case 2:
        return T(std::polar<long double>(std::abs(any_real<Real>()), uniform(-4, 4)));
      case 3:
        return between(0, 1) == 0 ? T(any_real<Real>()) : T(Real(between(0, 140)) - 70);
      default:
        return T(any_real<Real>(), any_real<Real>());
    }
  };
  auto samples = samples_of(pairs(with_both_signs<Real>({0, 1, format.most(), INFINITY})),
                            is_thorough() ? 20000 : 4000, draw);
  for (const T number : special) {
    samples.push_back({number, draw(), draw()});
  }
  return samples;
}

inline bool is_finite(wide_complex z) { return std::isfinite(z.real()) && std::isfinite(z.imag()); }
inline bool is_infinite(wide_complex z) { return std::isinf(z.real()) || std::isinf(z.imag()); }

/// a b + c d, in which the products of doubles are exact.
inline long double exact_dot(long double a, long double b, long double c, long double d) {
  const long double rounded = c * d;
  return std::fma(a, b, rounded) - std::fma(-c, d, rounded);
}

inline wide_complex exact_product(wide_complex a, wide_complex b) {
  if (!is_finite(a) || !is_finite(b)) {
    return a * b;
  }
  return {exact_dot(a.real(), b.real(), -a.imag(), b.imag()),
          exact_dot(a.real(), b.imag(), a.imag(), b.real())};
}

inline wide_complex exact_quotient(wide_complex a, wide_complex b) {
  const bool is_usual = is_finite(a) && is_finite(b) && b != 0.L;
  return is_usual ? exact_product(a, std::conj(b)) / std::norm(b) : a / b;
}

/// The bounds are those of docs/expressions.md.
template <class Real>
void sweep_complex(device place) {
  using wide = wide_complex;
  constexpr float_format format = format_of<Real>;
  const sweep<std::complex<Real>> swept(complex_samples<Real>(), place);
  const auto& [x, y, z] = swept.operands();

  const auto each_part = [&](wide got, wide wanted) {
    return std::max(format.ulps(got.real(), wanted.real()), format.ulps(got.imag(), wanted.imag()));
  };
  const auto unsigned_parts = [](wide a) { return wide(std::abs(a.real()), std::abs(a.imag())); };

  // Annex G leaves signs open beside NaN, and where an angle is infinite.
  const auto by_annex_g = [&](wide got, wide wanted, const arguments<wide>& given) {
    const bool is_open = !std::isfinite(given[0].real()) && !std::isfinite(given[0].imag());
    const bool has_nan = std::isnan(wanted.real()) || std::isnan(wanted.imag()) ||
                         std::isnan(given[0].real()) || std::isnan(given[0].imag());
    return is_open || has_nan ? each_part(unsigned_parts(got), unsigned_parts(wanted))
                              : each_part(got, wanted);
  };

  // Of arithmetic with infinities, it says only whether the result is infinite or zero.
  const auto as_arithmetic = [&](wide got, wide wanted, const arguments<wide>& given) -> double {
    if (is_finite(given[0]) && is_finite(given[1]) && is_finite(wanted)) {
      return each_part(got + wide(), wanted + wide());
    }
    const bool has_infinity = is_infinite(given[0]) || is_infinite(given[1]) || given[1] == 0.L;
    const bool agrees =
        has_infinity ? is_infinite(got) == is_infinite(wanted) && (got == 0.L) == (wanted == 0.L)
                     : !is_finite(got);
    return agrees ? 0 : INFINITY;
  };

  // A power is as sensitive to rounding as y log x is large. The unit is an ulp of its size.
  const auto as_power = [&](wide got, wide wanted, const arguments<wide>& given) -> double {
    const long double sensitivity = 1 + std::abs(given[1] * std::log(given[0]));
    if (given[1] == 0.L || (given[0] == 0.L && given[1].real() > 0)) {
      return got == (given[1] == 0.L ? 1.L : 0.L) ? 0 : INFINITY;
    }
    if (!(sensitivity * format.epsilon() < 0.01L)) {
      return 0;
    }
    if (std::abs(wanted) > 2 * format.overflow()) {
      return is_infinite(got) ? 0 : INFINITY;
    }
    const auto limited = [&](wide a) {
      const long double most = format.overflow();
      return wide(std::clamp(a.real(), -most, most), std::clamp(a.imag(), -most, most));
    };
    return static_cast<double>(std::abs(limited(got) - limited(wanted)) /
                               format.ulp(std::abs(wanted)) / sensitivity);
  };

#define OF_X(name, bound) SWEPT(element_##name(x), std::name(a), bound)
  // clang-format off
  swept.template check<9>(std::vector{
      OF_X(sqrt, 4), OF_X(exp, 16), OF_X(log, 6), OF_X(sin, 16), OF_X(cos, 16), OF_X(tan, 16), OF_X(sinh, 16),
      OF_X(cosh, 16), OF_X(tanh, 16)}, by_annex_g);
  swept.template check<4>(std::vector{
      OF_X(abs, 4), OF_X(arg, 6), SWEPT(real(x), a.real()), SWEPT(imag(x), a.imag())}, by_annex_g);
  swept.template check<6>(std::vector{
      SWEPT(x + y, a + b, 0.501), SWEPT(x - y, a - b, 0.501), SWEPT(element_prod(x, y), exact_product(a, b), 2),
      SWEPT(element_div(x, y), exact_quotient(a, b), 6), SWEPT(x == y, a == b), SWEPT(x != y, a != b)},
      [&](wide got, wide wanted, const arguments<wide>& given) {
        return each_part(got, wanted) == 0 ? 0 : as_arithmetic(got, wanted, given);
      });
  swept.template check<1>(std::vector{SWEPT(element_pow(x, y), std::exp(b * std::log(a)), 8)}, as_power);
  // clang-format on
#undef OF_X
}

TEST_CASE("complex functions follow Annex G, and each part keeps its bound") {
  for (const device place : sweep_devices()) {
    sweep_complex<double>(place);
  }
}

TEST_CASE("so do those of complex floats" * needs_thorough()) {
  for (const device place : sweep_devices()) {
    sweep_complex<float>(place);
  }
}

TEST_CASE("a real factor scales each part alone, and small whole powers are exact") {
  using complex = std::complex<double>;
  const vector<complex> z = vector_of<complex>({{INFINITY, 1}, {-4, -0.0}});
  const scalar<double> two = 2;
  CHECK(values_of(two * z * 0.5 / 0.25) == std::vector<complex>{{INFINITY, 4}, {-16, 0}});
  CHECK(values_of(element_sqrt(4 * z))[1] == complex(0, -4));
  CHECK(values_of(element_pow(vector_of<complex>({{0, 1}, {3, 4}}), 2)) ==
        std::vector<complex>{-1, {-7, 24}});
}

TEST_SUITE_END();
}  // namespace test
