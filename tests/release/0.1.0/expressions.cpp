// Dense containers, views and expressions, through the headers of their modules.
#include <perch/algorithms.hpp>
#include <perch/copy.hpp>
#include <perch/custom.hpp>
#include <perch/error.hpp>
#include <perch/explain.hpp>
#include <perch/expression.hpp>
#include <perch/generators.hpp>
#include <perch/half.hpp>
#include <perch/matrix.hpp>
#include <perch/print.hpp>
#include <perch/reductions.hpp>
#include <perch/scalar.hpp>
#include <perch/triangles.hpp>
#include <perch/vector.hpp>
#include <perch/view.hpp>

#include <complex>
#include <cstdint>
#include <sstream>
#include <stdexcept>
#include <type_traits>

#include "expect.hpp"

using perch::matrix;
using perch::range;
using perch::slice;
using perch::vector;

static_assert(perch::element<perch::bfloat16> && perch::real_element<perch::half>);
static_assert(perch::complex_element<std::complex<float>> && perch::integer_element<std::int8_t>);
static_assert(perch::solver_element<double> && perch::triangle_tag<perch::unit_upper_tag>);
static_assert(perch::vector_operand<vector<int>> && perch::matrix_operand<matrix<float>>);
static_assert(perch::scalar_operand<perch::scalar<float>> && perch::operand<vector<float>>);
static_assert(std::is_nothrow_move_constructible_v<matrix<float>>);
static_assert(std::is_same_v<matrix<float>, matrix<float, perch::row_major>>);
static_assert(std::is_base_of_v<std::runtime_error, perch::error>);

template <class... Errors>
constexpr bool are_errors = (std::is_base_of_v<perch::error, Errors> && ...);
static_assert(are_errors<perch::shape_error, perch::device_error, perch::build_error,
                         perch::out_of_memory, perch::numerical_error, perch::parse_error>);

vector<double> vector_of(const doubles& host) {
  vector<double> x;
  perch::copy(host, x);
  return x;
}

matrix<double> one_to_four() {
  matrix<double> A(2, 2);
  perch::copy(std::vector<doubles>{{1, 2}, {3, 4}}, A);
  return A;
}

void containers() {
  vector<double> x(3, perch::default_device());
  x(0) = 1;
  x[2] = 3;
  x.resize(4);
  EXPECT(values(x) == doubles{1, 0, 3, 0});
  const doubles two{7, 8};
  perch::copy(two.begin(), two.end(), x.begin() + 2);
  doubles out(4);
  perch::copy(x.begin(), x.end(), out.begin());
  EXPECT(out == doubles{1, 0, 7, 8});

  vector<double> y = x;
  x.clear();
  swap(x, y);
  EXPECT(x(3) == 8 && y(3) == 0);

  const matrix<double, perch::column_major> A = one_to_four();
  EXPECT(A.size1() == 2 && A.size2() == 2 && A.internal_size1() == 2 && A(0, 1) == 2);
  EXPECT(values(A) == doubles{1, 3, 2, 4});
  std::ostringstream text;
  text << A << x;
  EXPECT(text.str() == "[2,2]((1,2),(3,4))[4](1,0,7,8)");

  const perch::scalar<double> s(2.5);
  EXPECT(static_cast<double>(s) == 2.5);
  EXPECT(throws<perch::shape_error>([&] { x = y + vector<double>(5); }));
}

void views() {
  matrix<double> A = one_to_four();
  vector<double> x = vector_of({0, 1, 2, 3, 4});
  perch::vector_range<vector<double>> middle(x, range(1, 3));
  const perch::vector_slice<vector<double>> even(x, slice(0, 2, 3));
  const perch::matrix_range<matrix<double>> top(A, range(0, 1), range(0, 2));
  const perch::matrix_slice<matrix<double>> left(A, slice(0, 1, 2), slice(0, 2, 1));
  const perch::vector_view<double> diagonal = diag(A);
  const perch::matrix_view<double> corner = project(A, range(1, 2), range(1, 2));
  EXPECT(values(even) == doubles{0, 2, 4} && values(top) == doubles{1, 2});
  EXPECT(values(left) == values(column(A, 0)) && values(diagonal) == doubles{1, 4});
  EXPECT(corner(0, 0) == 4);
  middle = row(A, 1);
  EXPECT(values(project(x, range(0, 4))) == doubles{0, 3, 4, 3});
}

/// One statement holds many functions, each under a weight of its own.
void element_functions() {
  const double a = 0.6;
  const vector<double> x = vector_of({a});
  vector<double> y = element_sqrt(x) + 2 * element_exp(x) + 3 * element_log(x) +
                     4 * element_sin(x) + 5 * element_cos(x) + 6 * element_tan(x) +
                     7 * element_sinh(x) + 8 * element_cosh(x) + 9 * element_tanh(x) +
                     element_acos(x) - element_asin(x) + element_atan(x);
  EXPECT(near(y(0), std::sqrt(a) + 2 * std::exp(a) + 3 * std::log(a) + 4 * std::sin(a) +
                        5 * std::cos(a) + 6 * std::tan(a) + 7 * std::sinh(a) + 8 * std::cosh(a) +
                        9 * std::tanh(a) + std::acos(a) - std::asin(a) + std::atan(a)));

  y = element_acosh(x + 1) + element_asinh(x) + element_atanh(x) + element_cbrt(x) +
      element_rsqrt(x) + element_exp2(x) + element_exp10(x) + element_expm1(x) + element_log2(x) +
      element_log10(x) + element_log1p(x) + element_erf(x) - element_erfc(x) + element_tgamma(x) +
      element_lgamma(x);
  EXPECT(near(y(0), std::acosh(a + 1) + std::asinh(a) + std::atanh(a) + std::cbrt(a) +
                        1 / std::sqrt(a) + std::exp2(a) + std::pow(10, a) + std::expm1(a) +
                        std::log2(a) + std::log10(a) + std::log1p(a) + std::erf(a) - std::erfc(a) +
                        std::tgamma(a) + std::lgamma(a)));

  y = element_pow(x, 3.0) + element_atan2(x, 2.0) + element_hypot(x, 0.8) + element_fmod(x, 0.25) +
      element_remainder(x, 0.35) + element_copysign(x, -1.0) + element_fdim(x, 0.5) +
      element_fmin(x, 0.1) + element_fmax(x, 2.0) + element_fma(x, x, x);
  EXPECT(near(y(0), a * a * a + std::atan2(a, 2) + 1 + 0.1 - 0.1 - a + 0.1 + 0.1 + 2 + a * a + a));

  y = element_ceil(x) + element_floor(x) + element_round(x) + element_rint(x) + element_trunc(x) +
      element_sign(-x) + element_abs(-x) + element_fabs(-x) + element_isnan(x) + element_isinf(x) +
      element_isfinite(x) + element_min(x, 0.5) + element_max(x, 1.0) + element_clamp(x, 0.0, 0.25);
  EXPECT(near(y(0), 3 - 1 + 2 * a + 1 + 0.5 + 1 + 0.25));

  y = where(x > 0.5, element_prod(x, x), element_div(x, x)) + (x < 1) + (x <= 0) + (x >= x) +
      (x == x) + (x != x) + x / 2;
  y += x;
  y -= x;
  y *= 4;
  y /= 2;
  EXPECT(near(y(0), 2 * (a * a + 3 + a / 2)));

  const vector<std::complex<double>> z = conj(element_complex(x, x + 0.2));
  y = real(z) + 2 * imag(z) + element_abs(z) + element_arg(z);
  EXPECT(near(y(0), a - 1.6 + 1 - std::atan2(0.8, a)));

  const vector<perch::half> narrow = perch::element_cast<perch::half>(x * 5);
  const vector<std::int32_t> whole =
      perch::element_cast<std::int32_t>(perch::element_cast<perch::bfloat16>(narrow));
  EXPECT(static_cast<float>(values(narrow)[0]) == 3 && whole(0) == 3);
}

void products() {
  const matrix<double> A = one_to_four();
  vector<double> x = vector_of({1, -1});
  matrix<double> C = A;
  C = 2 * perch::linalg::prod(trans(A), A) + 0.5 * C;
  EXPECT(values(C) == doubles{20.5, 29, 29.5, 42});
  EXPECT(values(vector<double>(perch::prod(A, x) + prod(x, A))) == doubles{-3, -3});
  C = outer_prod(x, x) + as_rows(x) + as_columns(x) + adjoint(A) + diag(x);
  EXPECT(values(C) == doubles{5, 2, 1, 2});
  C = batched_prod(A, A, 1);
  rank_k_update(C, A, 1.0, 1.0, perch::lower_tag());
  EXPECT(values(C) == doubles{12, 10, 26, 47});

  const matrix<float> F = perch::element_cast<float>(A);
  for (const auto mode :
       {perch::precision::ieee, perch::precision::split, perch::precision::tf32}) {
    EXPECT(values(matrix<float>(prod(F, F, mode))) == floats{7, 10, 15, 22});
  }

  warm_up(C, prod(A, A));
  const perch::explanation steps = explain(C, prod(A, A));
  EXPECT(steps.device == C.device() && steps.migrations.empty());
  EXPECT(!steps.kernels.at(0).name.empty() && !steps.kernels.at(0).source.empty());
  std::ostringstream text;
  text << steps;
  EXPECT(!text.str().empty());
}

void reductions() {
  const vector<double> x = vector_of({3, -4, 0, 2});
  const perch::scalar<double> total = sum(x);
  EXPECT(total == 1 && mean(x) == 0.25 && min(x) == -4 && max(x) == 3 && inner_prod(x, x) == 29);
  EXPECT(norm_1(x) == 9 && near(norm_2(x), std::sqrt(29.0)) && norm_inf(x) == 4);
  EXPECT(index_min(x) == 1 && index_max(x) == 0 && index_norm_inf(x) == 1 && sum(x > 0) == 2);
  EXPECT(values(vector<double>(inner_prod(x, tie(x, x)))) == doubles{29, 29});

  const matrix<double> A = one_to_four();
  EXPECT(near(norm_frobenius(A), std::sqrt(30.0)));
  vector<double> y = row_sum(A) + column_sum(A);
  EXPECT(values(y) == doubles{7, 13});
  y = max(A, perch::each_row) - min(A, perch::each_column);
  EXPECT(values(y) == doubles{1, 2});
}

void generators() {
  const vector<double> x = perch::zero_vector<double>(3) + perch::one_vector<double>(3) +
                           perch::scalar_vector<double>(3, 2) + perch::unit_vector<double>(3, 1) +
                           perch::iota<double>(3, 10, 20);
  EXPECT(values(x) == doubles{13, 34, 53});
  const matrix<double> A = perch::zero_matrix<double>(2, 2) + perch::identity_matrix<double>(2) +
                           perch::scalar_matrix<double>(2, 2, 5);
  EXPECT(values(A) == doubles{6, 5, 5, 6});

  // The manual promises these bits on every device.
  EXPECT(values(vector<float>(perch::random_uniform<float>(2, 7))) ==
         floats{0x1.e8c0f4p-1f, 0x1.a0ba38p-2f});
  EXPECT(near(values(matrix<double>(perch::random_normal<double>(1, 2, 7))),
              {1.87387969198301, 0.482316047479013}));
}

void algorithms() {
  vector<double> x = vector_of({1, 2, 3});
  vector<double> y(3);
  vector<std::uint32_t> order(3);
  perch::copy(std::vector<std::uint32_t>{2, 0, 1}, order);
  y = gather(x, order);
  EXPECT(values(y) == doubles{3, 1, 2});
  scatter(x, order, y);
  EXPECT(values(y) == doubles{2, 3, 1});
  inclusive_scan(x, y);
  exclusive_scan(x);
  plane_rotation(x, y, 0.0, 1.0);
  EXPECT(values(x) == doubles{1, 3, 6} && values(y) == doubles{0, -1, -3});
}

void own_code() {
  vector<float> x(2);
  vector<float> y(2);
  perch::copy(floats{-2, 4}, x);
  const perch::element_function<float(float, float)> leaky(
      "leaky", "float leaky(float x, float slope) { return x > 0 ? x : slope * x; }");
  x = leaky(x, 0.5f);

  const perch::custom_kernel reverse("reverse", R"(
    kernel void reverse(global float* out, global const float* in, local float* spare, ulong n) {
      out[get_global_id(0)] = in[n - 1 - get_global_id(0)];
    })");
  reverse(x.size(), writes(y), x, perch::local_memory{4}, x.size());
  reverse({.global = {2}, .local = {1}}, writes(x), y, perch::local_memory{4}, x.size());
  EXPECT(values(y) == floats{4, -1} && values(x) == floats{-1, 4});
}

int main() {
  containers();
  views();
  element_functions();
  products();
  reductions();
  generators();
  algorithms();
  own_code();
  return failures != 0;
}
