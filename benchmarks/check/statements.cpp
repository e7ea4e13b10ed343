// Cases for element-wise work, reductions and scans, alone and together, and for users' code.
#include <perch/algorithms.hpp>
#include <perch/custom.hpp>
#include <perch/fuse.hpp>
#include <perch/reductions.hpp>

#include <algorithm>
#include <cmath>

#include "cases.hpp"

namespace checks {
namespace {

template <class T>
void element_functions(device place, size_t n) {
  const table a = fractions(n, 1, 1);
  const table b = fractions(n, 1, 2);
  const vector<T> x = vector_on<T>(place, a);
  const vector<T> y = vector_on<T>(place, b);
  // OpenCL allows each function 4 units in the last place, and the result is below 8.
  expect("exp(x) sin(y) + sqrt(|x|) / (y + 2)",
         computed(place, element_prod(element_exp(x), element_sin(y)) +
                             element_div(element_sqrt(element_abs(x)), y + T{2})),
         tabulate(n, 1,
                  [&](size_t i, size_t) {
                    return std::exp(a(i)) * std::sin(b(i)) + std::sqrt(std::abs(a(i))) / (b(i) + 2);
                  }),
         roundings<T>(32));
}

void transpose_and_narrow_types(device place, size_t n) {
  const table a = whole_numbers(n + 5, n, 3, 100);
  const table b = whole_numbers(n, 1, 4, 100);
  const matrix<perch::half> A = matrix_on<perch::half>(place, a);
  const vector<std::int16_t> x = vector_on<std::int16_t>(place, b);
  expect("trans(A) + as_columns(x)",
         computed(place, trans(A) + as_columns(perch::element_cast<perch::half>(x))),
         tabulate(n, n + 5, [&](size_t i, size_t j) { return a(j, i) + b(i); }));
}

template <class T>
void inner_product(device place, size_t n) {
  const table a = whole_numbers(n, 1, 5, 1);
  const table b = whole_numbers(n, 1, 6, 1);
  const T found = inner_prod(vector_on<T>(place, a), vector_on<T>(place, b));
  expect("inner_prod(x, y)", found, times(transposed(a), b)(0));
}

void place_of_greatest(device place, size_t n) {
  const table a = whole_numbers(n, 1, 7, 1 << 23);
  const std::uint64_t found = index_max(vector_on(place, a));
  expect("index_max(x)", static_cast<double>(found),
         static_cast<double>(std::ranges::max_element(a.values) - a.values.begin()));
}

void matrix_and_vector(device place, size_t n) {
  const table a = whole_numbers(n, n, 8);
  const table b = whole_numbers(n, 1, 9);
  const matrix<float> A = matrix_on(place, a);
  const vector<float> x = vector_on(place, b);
  expect("prod(A, x)", computed(place, prod(A, x)), times(a, b));
  expect("prod(trans(A), x)", computed(place, prod(trans(A), x)), times(transposed(a), b));
}

void product_of_elements(device place, size_t n) {
  const table a = tabulate(
      n, 1, [&](size_t i, size_t) { return (i % 2 == 0 ? 4 : 0.25) * (i == n / 2 ? -3 : 1); });
  expect("prod_of(x)", static_cast<float>(prod_of(vector_on(place, a))), n % 2 == 0 ? -3 : -12);
}

void running_sums(device place, size_t n) {
  table sums = whole_numbers(n, 1, 10, 1);
  vector<float> x = vector_on(place, sums);
  inclusive_scan(x);
  for (size_t i = 1; i < n; ++i) {
    sums(i) += sums(i - 1);
  }
  expect("inclusive_scan(x)", fetched(x), sums);
}

void running_sums_of_rows(device place, size_t n) {
  table sums = whole_numbers(n, 37, 22, 1);
  matrix<float> A = matrix_on(place, sums);
  inclusive_scan(A, perch::each_row);
  for (size_t i = 0; i < n; ++i) {
    for (size_t j = 1; j < sums.cols; ++j) {
      sums(i, j) += sums(i, j - 1);
    }
  }
  expect("inclusive_scan(A, each_row)", fetched(A), sums);
}

void many_points(device place, size_t n) {
  const table points = whole_numbers(n, 3, 20, 1);
  const table turn = whole_numbers(3, 3, 21, 1);
  const matrix<float> P = matrix_on(place, points);
  const matrix<float> R = matrix_on(place, turn);
  table moved = times(points, turn);
  matrix<float> Q = prod(P, R);
  expect("prod(P, R)", fetched(Q), moved);

  Q -= as_rows(row(R, 0));
  moved = tabulate(n, 3, [&](size_t i, size_t j) { return moved(i, j) - turn(0, j); });
  expect("the sums of its rows, less a row", computed(place, row_sum(Q)),
         tabulate(n, 1,
                  [&](size_t i, size_t /*j*/) { return moved(i, 0) + moved(i, 1) + moved(i, 2); }));

  inclusive_scan(Q, perch::each_column);
  for (size_t at = 3; at < 3 * n; ++at) {
    moved(at / 3, at % 3) += moved(at / 3 - 1, at % 3);
  }
  expect("its running sums", fetched(Q), moved);
}

void replayed_update(device place, size_t n) {
  table a = whole_numbers(n, 1, 11, 1);
  const table b = whole_numbers(n, 1, 12, 1);
  vector<float> x = vector_on(place, a);
  const vector<float> y = vector_on(place, b);
  perch::scalar<float> total(place);
  const auto step = perch::record([&] {
    x -= y;
    total = inner_prod(x, y);
  });
  for (int replay = 0; replay < 3; ++replay) {
    step();
    a = tabulate(n, 1, [&](size_t i, size_t) { return a(i) - b(i); });
    expect("x -= y", fetched(x), a);
    expect("inner_prod(x, y)", static_cast<float>(total), times(transposed(a), b)(0));
  }
}

void fused_softmax(device place, size_t n) {
  const table a = fractions(301, n, 13);
  const matrix<float> A = matrix_on(place, a);
  matrix<float> P(a.rows, n, place);
  perch::fuse([&] {
    const vector<float> greatest = max(A, perch::each_row);
    const vector<float> total = row_sum(element_exp(A - as_columns(greatest)));
    P = element_div(element_exp(A - as_columns(greatest)), as_columns(total));
  });
  const table powers = tabulate(a.rows, n, [&](size_t i, size_t j) { return std::exp(a(i, j)); });
  const table totals = times(powers, tabulate(n, 1, [](size_t, size_t) { return 1; }));
  const table shares =
      tabulate(a.rows, n, [&](size_t i, size_t j) { return powers(i, j) / totals(i); });
  expect("the softmax", fetched(P), shares, roundings(64) * largest_in(shares));
}

void own_function(device place, size_t n) {
  const perch::element_function<float(float, float)> leaky(
      "leaky", "float leaky(float x, float slope) { return x > 0 ? x : slope * x; }");
  const table a = fractions(n, 1, 14);
  expect("leaky(x, 0.25)", computed(place, leaky(vector_on(place, a), 0.25F)),
         tabulate(n, 1, [&](size_t i, size_t) { return a(i) > 0 ? a(i) : a(i) / 4; }));
}

/// Its large size tells a driver that cuts loops short from a fault in one of Perch's kernels.
void own_kernel(device place, size_t n) {
  const perch::custom_kernel walk("walk", R"(
    kernel void walk(global float* out, global const float* in, ulong n) {
      float sum = 0;
      for (ulong i = get_global_id(0); i < n; ++i) {
        sum += in[i];
      }
      out[get_global_id(0)] = sum;
    })");
  table sums = whole_numbers(n, 1, 15);
  vector<float> y(8, place);
  walk(y.size(), writes(y), vector_on(place, sums), std::uint64_t{n});
  for (size_t i = n - 1; i > 0; --i) {
    sums(i - 1) += sums(i);
  }
  expect("the sums", fetched(y), tabulate(y.size(), 1, sums));
}

}  // namespace

std::vector<check_case> statement_cases() {
  return {{"custom", "kernel with one loop", own_kernel, 1001, 300'001},
          {"custom", "element function", own_function, 1001, 0},
          {"map", "functions of float", element_functions<float>, 1001, 3'000'001},
          {"map", "functions of double", element_functions<double>, 1001, 1'000'001, true},
          {"map", "transpose, half and short", transpose_and_narrow_types, 67, 2001},
          {"reduce", "inner product of float", inner_product<float>, 70'001, 8'000'001},
          {"reduce", "inner product of double", inner_product<double>, 0, 4'000'001, true},
          {"reduce", "index of the greatest", place_of_greatest, 70'001, 8'000'001},
          {"reduce", "product of the elements", product_of_elements, 70'001, 0},
          {"reduce", "rows and columns", matrix_and_vector, 301, 3001},
          {"scan", "running sums", running_sums, 70'001, 8'000'001},
          {"scan", "short rows", running_sums_of_rows, 301, 100'003},
          {"scan", "points of three coordinates", many_points, 9001, 1'000'003},
          {"fusion", "recorded update and sum", replayed_update, 70'001, 2'000'001},
          {"fusion", "softmax", fused_softmax, 1000, 8191}};
}

}  // namespace checks
