/// \file
/// Checks a contender's whole result against plain loops in double, or wider.
#pragma once

#include <cmath>
#include <complex>
#include <concepts>
#include <cstddef>
#include <limits>
#include <numbers>
#include <numeric>
#include <span>
#include <type_traits>
#include <vector>

#include "peers/peers.hpp"

namespace bench {

/// A row-major matrix, or its transpose, times a vector.
template <class T>
std::vector<double> times(std::span<const T> matrix, std::size_t cols, bool transposed,
                          const std::vector<double>& x) {
  const std::size_t rows = matrix.size() / cols;
  std::vector<double> y(transposed ? cols : rows);
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t j = 0; j < cols; ++j) {
      y[transposed ? j : i] += matrix[i * cols + j] * x[transposed ? i : j];
    }
  }
  return y;
}

/// The norm of the error over the norm of the expected values.
template <class Actual, class Expected>
double relative_error(const Actual& actual, const Expected& expected_at) {
  double error = 0;
  double size = 0;
  for (std::size_t index = 0; index < actual.size(); ++index) {
    const double expected = expected_at(index);
    error += (actual[index] - expected) * (actual[index] - expected);
    size += expected * expected;
  }
  return std::sqrt(error / size);
}

/// One matrix of a stack, or its transpose, times a vector.
template <class Number, class T>
std::vector<Number> times_probe(std::span<const T> stack, std::size_t item, std::size_t rows,
                                bool transposed, const std::vector<Number>& x) {
  const auto element = [&](std::size_t at) {
    if constexpr (std::floating_point<Number>) {
      return static_cast<Number>(stack[at]);
    } else {
      return Number(stack[2 * at], stack[2 * at + 1]);
    }
  };
  std::vector<Number> y(rows);
  const std::size_t first = item * rows * x.size();
  for (std::size_t k = 0; k < x.size() && transposed; ++k) {
    for (std::size_t i = 0; i < rows; ++i) {
      y[i] += element(first + k * rows + i) * x[k];
    }
  }
  for (std::size_t i = 0; i < rows && !transposed; ++i) {
    Number sum = 0;
    for (std::size_t k = 0; k < x.size(); ++k) {
      sum += element(first + i * x.size() + k) * x[k];
    }
    y[i] = sum;
  }
  return y;
}

/// Freivalds' check: both sides of a product times one vector, in which every element has its say.
/// It estimates the Frobenius norm of the error, relative to that of the result.
template <class Number, class T>
double product_error(const problem<T>& posed, std::span<const T> result) {
  std::vector<double> entries(posed.cols);
  for (std::size_t j = 0; j < entries.size(); ++j) {
    entries[j] = std::numbers::sqrt2 * std::cos(static_cast<double>(j * j));
  }
  // With this sum, an error that all elements share counts as much as one of the same size that
  // varies.
  const auto count = static_cast<double>(entries.size());
  const double shift =
      (std::sqrt(count) - std::accumulate(entries.begin(), entries.end(), 0.0)) / count;
  for (double& entry : entries) {
    entry += shift;
  }
  const std::vector<Number> probe(entries.begin(), entries.end());
  double error = 0;
  double size = 0;
  for (const double value : result) {
    size += value * value;
  }
  for (std::size_t item = 0; item < posed.form.batches; ++item) {
    const std::vector<Number> actual = times_probe(result, item, posed.rows, false, probe);
    const std::vector<Number> expected = times_probe(
        posed.inputs[0], item, posed.rows, posed.form.left_transposed,
        times_probe(posed.inputs[1], item, posed.depth, posed.form.right_transposed, probe));
    for (std::size_t i = 0; i < posed.rows; ++i) {
      error += static_cast<double>(std::norm(actual[i] - expected[i]));
    }
  }
  return std::sqrt(error / size);
}

template <class T>
double error_of(const problem<T>& posed, std::span<const T> result) {
  const auto in = [&](std::size_t input, std::size_t index) -> double {
    return posed.inputs[input][index];
  };
  const auto against = [](const auto& actual, const std::vector<double>& expected) {
    return relative_error(actual, [&](std::size_t index) { return expected[index]; });
  };
  const auto total = [&](const auto& term) {
    long double sum = 0;
    for (std::size_t index = 0; index < posed.rows; ++index) {
      sum += term(in(0, index), in(1, index));
    }
    return static_cast<double>(sum);
  };
  const std::size_t n = posed.cols;
  switch (posed.kind) {
    case task::gemm:
      return posed.form.numbers == arithmetic::complex
                 ? product_error<std::complex<double>>(posed, result)
                 : product_error<std::conditional_t<sizeof(T) == 4, double, long double>>(posed,
                                                                                          result);
    case task::gemv:
    case task::gemv_transposed:
      return against(result, times(posed.inputs[0], n, posed.kind != task::gemv,
                                   {posed.inputs[1].begin(), posed.inputs[1].end()}));
    case task::row_sums:
    case task::column_sums:
      return against(result, times(posed.inputs[0], n, posed.kind != task::row_sums,
                                   std::vector<double>(n, 1)));
    case task::transposed_sum:
      return relative_error(result,
                            [&](std::size_t at) { return in(0, at % n * n + at / n) + in(1, at); });
    case task::fused:
      return relative_error(result, [&](std::size_t at) {
        return 2 * in(0, at) + in(1, at) * in(2, at) - std::exp(in(3, at));
      });
    case task::shifted_sum:
      return relative_error(result.subspan(1),
                            [&](std::size_t at) { return in(0, at + 1) + in(1, at + 1); });
    case task::dot:
      return against(result, {total([](double a, double b) { return a * b; })});
    case task::distance:
      break;
  }
  return against(result, {std::sqrt(total([](double a, double b) { return (a - b) * (a - b); }))});
}

/// Rounding errors grow with the square root of the number of terms in a sum. The short formats
/// add a rounding of their own.
template <class T>
double tolerance_of(const problem<T>& posed) {
  const std::size_t terms =
      posed.kind == task::gemm ? posed.depth : posed.inputs[0].size() / posed.result_size;
  const arithmetic numbers = posed.form.numbers;
  const double rounding = numbers == arithmetic::bfloat16                              ? 0x1p-7
                          : numbers == arithmetic::half || numbers == arithmetic::tf32 ? 0x1p-10
                                                                                       : 0;
  return rounding + 8 * std::sqrt(static_cast<double>(terms)) * std::numeric_limits<T>::epsilon();
}

}  // namespace bench
