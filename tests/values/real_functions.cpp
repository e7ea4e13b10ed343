#include "reals.hpp"
#include "sweep.hpp"

namespace test {
TEST_SUITE_BEGIN("real_functions");

template <class T>
std::vector<T> special_reals() {
  constexpr float_format format = format_of<T>;
  const long double log_of_most = std::log(format.most());
  const long double root_of_most = std::sqrt(format.most());
  const long double all_whole = 1 / format.epsilon();
  const long double most_for_lgamma = format.most() / (log_of_most - std::log(log_of_most) - 0.9L);
  // clang-format off
  return with_both_signs<T>({
      0, format.least(), 3 * format.least(), format.least_normal() / 3, format.least_normal(),
      1 / root_of_most, format.epsilon(), 1e-4L, 0.001L, 0.5L - format.epsilon() / 4, 0.5L,
      1 - format.epsilon() / 2, 1, 1 + format.epsilon(), 1.5L, std::numbers::pi_v<long double> / 2, 2, 2.5L, 3,
      std::numbers::pi_v<long double>, 10, 27, 35, 171.5L, log_of_most - 0.01L, log_of_most + 0.5L,
      log_of_most + 20, 1e7L, all_whole - 0.5L, all_whole + 1, 2 * all_whole, 2 * root_of_most,
      most_for_lgamma, format.most() / 2, format.most(), INFINITY});
  // clang-format on
}

/// The bounds are those of docs/expressions.md.
template <class T>
void sweep_reals(device place) {
  using wide = long double;
  constexpr float_format format = format_of<T>;
  const sweep<T> swept(samples_of(special_reals<T>(), is_thorough() ? 30000 : 5000, any_real<T>),
                       place);
  const auto& [x, y, z] = swept.operands();

  // A 16-bit result is a float's, rounded once.
  const auto ulps = [](double bound) {
    return sizeof(T) > 2 || bound == 0 ? bound : 0.5 + std::ldexp(bound, format_of<T>.digits - 24);
  };
  const double rounded = ulps(0.5) + 0x1p-10;  // The reference rounds too.
  const auto in_ulps = [&](wide got, wide wanted, auto&) { return format.ulps(got, wanted); };
  const auto either_zero = [&](wide got, wide wanted, auto&) {
    return format.ulps(got + 0, wanted + 0);
  };

#define OF_X(name, bound) SWEPT(element_##name(x), std::name(a), bound)
#define OF_XY(name, bound) SWEPT(element_##name(x, y), std::name(a, b), bound)
  // clang-format off
  swept.template check<10>(std::vector{
      OF_X(sqrt, rounded), OF_X(cbrt, ulps(2)), SWEPT(element_rsqrt(x), 1 / std::sqrt(a), ulps(2)),
      OF_X(exp, ulps(3)), OF_X(exp2, ulps(3)), SWEPT(element_exp10(x), std::pow(10.L, a), ulps(3)),
      OF_X(expm1, ulps(3)), OF_X(log, ulps(3)), OF_X(log2, ulps(3)), OF_X(log10, ulps(3)),
      OF_X(log1p, ulps(2)), OF_X(sin, ulps(4)), OF_X(cos, ulps(4)), OF_X(tan, ulps(5)),
      OF_X(asin, ulps(4)), OF_X(acos, ulps(4)), OF_X(atan, ulps(5)), OF_X(sinh, ulps(4)),
      OF_X(cosh, ulps(4)), OF_X(tanh, ulps(5)), OF_X(asinh, ulps(4)), OF_X(acosh, ulps(4)),
      OF_X(atanh, ulps(5)), OF_X(erf, ulps(16)), OF_X(erfc, ulps(16)),
      SWEPT(element_arg(x), std::atan2(0.L, a), ulps(6)), OF_X(fabs, 0), OF_X(abs, 0), OF_X(ceil, 0),
      OF_X(floor, 0), OF_X(round, 0), OF_X(rint, 0), OF_X(trunc, 0), OF_X(isnan, 0), OF_X(isinf, 0),
      OF_X(isfinite, 0), SWEPT(-x, -a), SWEPT(conj(x), a), SWEPT(!x, a == 0),
      SWEPT(element_sign(x), a > 0 ? 1 : a < 0 ? -1 : a)}, in_ulps);
  swept.template check<7>(std::vector{
      SWEPT(x + y, a + b, rounded), SWEPT(x - y, a - b, rounded), SWEPT(element_prod(x, y), a * b, rounded),
      SWEPT(element_div(x, y), a / b, rounded), OF_XY(pow, ulps(16)), OF_XY(atan2, ulps(6)),
      OF_XY(hypot, ulps(4)), OF_XY(fmod, 0), OF_XY(remainder, 0), OF_XY(fdim, rounded),
      SWEPT(x < y, a < b), SWEPT(x <= y, a <= b), SWEPT(x > y, a > b), SWEPT(x >= y, a >= b)}, in_ulps);
  swept.template check<5>(std::vector{
      SWEPT(x == y, a == b), SWEPT(x != y, a != b), OF_XY(copysign, 0), OF_XY(fmin, 0), OF_XY(fmax, 0),
      SWEPT(element_min(x, y), std::isnan(b) ? b : std::min(a, b)),
      SWEPT(element_max(x, y), std::isnan(b) ? b : std::max(a, b)),
      SWEPT(x && y, a != 0 && b != 0), SWEPT(x || y, a != 0 || b != 0)}, either_zero);
  swept.template check<1>(std::vector{OF_X(tgamma, ulps(16))}, either_zero);
  swept.template check<3>(std::vector{
      SWEPT(element_fma(x, y, z), std::fma(a, b, c), rounded), SWEPT(where(x, y, z), a != 0 ? b : c),
      SWEPT(element_clamp(x, y, z), std::isnan(b) || std::isnan(c) ? NAN : a < b ? b : a > c ? c : a)}, in_ulps);
  // clang-format on

  // Below zero, lgamma is a difference that cancels near its roots.
  swept.template check<1>(
      std::vector{OF_X(lgamma, ulps(16))}, [&](wide got, wide wanted, auto& given) {
        const wide terms = given[0] < 0 ? std::max(std::lgamma(1 - given[0]), 1.L) : 0;
        const bool cancels = std::isfinite(wanted) && std::abs(wanted) < terms;
        return cancels ? static_cast<double>(std::abs(got - wanted) / format.ulp(terms))
                       : format.ulps(got + 0, wanted + 0);
      });
#undef OF_X
#undef OF_XY
}

TEST_CASE_TEMPLATE("real functions keep their bounds, whatever their neighbours", T, float,
                   double) {
  for (const device place : sweep_devices()) {
    sweep_reals<T>(place);
  }
}

TEST_CASE("so do the functions of 16-bit floats" * needs_thorough()) {
  for (const device place : sweep_devices()) {
    sweep_reals<perch::half>(place);
    sweep_reals<perch::bfloat16>(place);
  }
}

TEST_SUITE_END();
}  // namespace test
