/// \file
/// Functions that apply to each element. A scalar may stand for any argument but one.
#pragma once

#include <perch/backend/operations/kernel_sources.hpp>
#include <perch/backend/operations/map/function.hpp>
#include <perch/expression/apply.hpp>
#include <perch/expression/concepts.hpp>
#include <perch/expression/operators.hpp>

#include <complex>
#include <concepts>
#include <string_view>
#include <type_traits>

namespace perch {
namespace detail::functions {

/// A function whose built-in is at fault on some driver.
constexpr function mended(std::string_view code) { return costly(code, sources::mended_builtins); }

inline constexpr overloads absolute{cheap("fabs(a)"), costly("hypot(a.x, a.y)").converting(),
                                    cheap("a < (T)(0) ? WRAPPING((T)(0), -, a) : a")};
inline constexpr overloads conjugate{cheap("a"), cheap("(T)(a.x, -a.y)"), cheap("a")};
inline constexpr overloads real_part{cheap("a"), cheap("a.x").converting(), cheap("a")};
inline constexpr overloads imaginary_part{cheap("(T)(0)"), cheap("a.y").converting(),
                                          cheap("(T)(0)")};
inline constexpr overloads phase{costly("atan2((T)(0), a)"),
                                 costly("atan2(a.y, a.x)").converting()};
inline constexpr overloads smaller = ordering("b < a || b != b ? b : a");
inline constexpr overloads larger = ordering("b > a || b != b ? b : a");
inline constexpr overloads clamped = ordering("c != c ? c : a < b || b != b ? b : a > c ? c : a");
inline constexpr overloads signum = ordering("a > (T)(0) ? (T)(1) : a < (T)(0) ? (T)(-1) : a");
inline constexpr overloads is_nan{cheap("a != a ? (T)(1) : (T)(0)")};
inline constexpr overloads is_infinite{cheap("fabs(a) == INFINITY ? (T)(1) : (T)(0)")};
inline constexpr overloads is_finite{cheap("fabs(a) < INFINITY ? (T)(1) : (T)(0)")};

/// Makes `a`, a remainder with the sign of its dividend, one with the sign of the divisor `b`.
inline constexpr overloads to_sign_of_divisor{
    cheap("a == (T)(0) ? copysign(a, b) : (a < (T)(0)) != (b < (T)(0)) ? a + b : a"),
    {},
    cheap("a != (T)(0) && (a < (T)(0)) != (b < (T)(0)) ? WRAPPING(a, +, b) : a")};

inline constexpr function choose = cheap("CHOOSE(T, a != (A)(0), b, c)").converting(1);
inline constexpr function from_parts = cheap("(T)(a, b)").converting();

}  // namespace detail::functions

/// \cond
#define PERCH_FUNCTION(name, arity, ...)                                \
  inline namespace linalg {                                             \
  template <class... Xs>                                                \
    requires element_arguments<Xs...> && (sizeof...(Xs) == (arity))     \
  [[nodiscard]] auto name(const Xs&... arguments) {                     \
    return detail::apply<detail::functions::__VA_ARGS__>(arguments...); \
  }                                                                     \
  }

#define PERCH_SPELLED(name, arity, ...)                  \
  namespace detail::functions {                          \
  inline constexpr overloads opencl_##name{__VA_ARGS__}; \
  }                                                      \
  PERCH_FUNCTION(element_##name, arity, opencl_##name)

#define PERCH_REAL(name, cost) PERCH_SPELLED(name, 1, cost(#name "(a)"))
#define PERCH_REAL_2(name, cost) PERCH_SPELLED(name, 2, cost(#name "(a, b)"))
#define PERCH_COMPLEX(name) PERCH_SPELLED(name, 1, costly(#name "(a)"), costly("OP(" #name ")(a)"))
/// \endcond

// For real and complex elements, as OpenCL and the C++ library define them.
PERCH_COMPLEX(sqrt)
PERCH_COMPLEX(exp)
PERCH_COMPLEX(log)
PERCH_SPELLED(sin, 1, mended("MENDED(sin)(a)"), costly("OP(sin)(a)"))
PERCH_SPELLED(cos, 1, mended("MENDED(cos)(a)"), costly("OP(cos)(a)"))
PERCH_SPELLED(tan, 1, mended("MENDED(tan)(a)"), costly("OP(tan)(a)"))
PERCH_COMPLEX(sinh)
PERCH_COMPLEX(cosh)
PERCH_COMPLEX(tanh)
PERCH_SPELLED(pow, 2, mended("MENDED(pow)(a, b)"), costly("OP(pow)(a, b)"))

// For real elements, as OpenCL defines them.
PERCH_REAL(acos, costly)
PERCH_REAL(asin, costly)
PERCH_REAL(atan, costly)
PERCH_REAL(acosh, costly)
PERCH_REAL(asinh, costly)
PERCH_REAL(atanh, costly)
PERCH_REAL(cbrt, costly)
PERCH_REAL(rsqrt, costly)
PERCH_REAL(exp2, costly)
PERCH_REAL(exp10, costly)
PERCH_REAL(expm1, costly)
PERCH_REAL(log2, costly)
PERCH_REAL(log10, costly)
PERCH_REAL(log1p, costly)
PERCH_REAL(erf, costly)
PERCH_REAL(erfc, costly)
PERCH_SPELLED(tgamma, 1, mended("MENDED(tgamma)(a)"))
PERCH_SPELLED(lgamma, 1, mended("MENDED(lgamma)(a)"))
PERCH_REAL(fabs, cheap)
PERCH_REAL(ceil, cheap)
PERCH_REAL(floor, cheap)
PERCH_REAL(round, cheap)
PERCH_REAL(rint, cheap)
PERCH_REAL(trunc, cheap)
PERCH_REAL_2(atan2, costly)
PERCH_REAL_2(hypot, costly)
PERCH_SPELLED(remainder, 2, mended("MENDED(remainder)(a, b)"))
PERCH_REAL_2(copysign, cheap)
PERCH_REAL_2(fdim, cheap)
PERCH_REAL_2(fmin, cheap)
PERCH_REAL_2(fmax, cheap)
PERCH_SPELLED(fma, 3, cheap("fma(a, b, c)"))
PERCH_FUNCTION(element_isnan, 1, is_nan)
PERCH_FUNCTION(element_isinf, 1, is_infinite)
PERCH_FUNCTION(element_isfinite, 1, is_finite)

// For real and integer elements. NaN passes through them.
PERCH_FUNCTION(element_min, 2, smaller)
PERCH_FUNCTION(element_max, 2, larger)
PERCH_FUNCTION(element_clamp, 3, clamped)
PERCH_FUNCTION(element_sign, 1, signum)

// For real and integer elements: the remainder with the sign of the dividend.
PERCH_SPELLED(fmod, 2, mended("MENDED(fmod)(a, b)"), {}, integer_remainder)

// For all elements. The last four give the real type of a complex one.
PERCH_FUNCTION(element_prod, 2, multiply)
PERCH_FUNCTION(element_div, 2, divide)
PERCH_FUNCTION(conj, 1, conjugate)
PERCH_FUNCTION(element_abs, 1, absolute, true)
PERCH_FUNCTION(element_arg, 1, phase, true)
PERCH_FUNCTION(real, 1, real_part, true)
PERCH_FUNCTION(imag, 1, imaginary_part, true)

#undef PERCH_COMPLEX
#undef PERCH_REAL_2
#undef PERCH_REAL
#undef PERCH_SPELLED
#undef PERCH_FUNCTION

inline namespace linalg {

/// Converts each element. Reals become integers by truncation, saturating at the ends of the range
/// and with 0 for NaN; integers wrap.
template <element To, operand X>
[[nodiscard]] auto element_cast(const X& x) {
  return detail::cast_elements<To>(x);
}

/// The remainders of real or integer elements, with the sign of the divisor as in NumPy's `mod`.
template <class X, class Y>
  requires element_arguments<X, Y>
[[nodiscard]] auto element_mod(const X& x, const Y& divisor) {
  return detail::apply<detail::functions::to_sign_of_divisor>(element_fmod(x, divisor), divisor);
}

/// Complex numbers from real and imaginary parts of float or double.
template <class X, class Y>
  requires element_arguments<X, Y> && std::floating_point<detail::common_element<X, Y>>
[[nodiscard]] auto element_complex(const X& re, const Y& im) {
  using T = detail::common_element<X, Y>;
  return detail::make_call<std::complex<T>>({&detail::functions::from_parts},
                                            detail::as_argument<T>(re), detail::as_argument<T>(im));
}

/// `then` where the condition is not zero, and `otherwise` elsewhere. The condition may be of any
/// real or integer type. If both choices are host numbers, the result has its type.
template <operand Condition, class X, class Y>
  requires element_arguments<Condition, X, Y> && (!complex_element<detail::value_of<Condition>>)
[[nodiscard]] auto where(const Condition& condition, const X& then, const Y& otherwise) {
  using T = detail::value_of<
      std::conditional_t<operand<X> || operand<Y>, typename detail::leader<X, Y>::type, Condition>>;
  return detail::make_call<T>({&detail::functions::choose}, condition, detail::as_argument<T>(then),
                              detail::as_argument<T>(otherwise));
}

}  // namespace linalg
}  // namespace perch
