/// \file
/// The matrices that `spmv` and `solve` pose, and the checks of their results.
#pragma once

#include <perch/device.hpp>
#include <perch/sparse/csr_arrays.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "commands.hpp"

namespace bench {

/// The 7-point Laplacian on a cube, with zero on its boundary.
inline perch::csr_arrays<double> poisson_matrix(std::size_t side) {
  const std::size_t size = side * side * side;
  perch::csr_arrays<double> a{size, size};
  a.columns.reserve(7 * size);
  a.values.reserve(7 * size);
  const auto add = [&](bool inside, std::size_t column, double value) {
    if (inside) {
      a.columns.push_back(static_cast<std::uint32_t>(column));
      a.values.push_back(value);
    }
  };
  for (std::size_t i = 0; i < size; ++i) {
    for (const std::size_t step : {side * side, side, std::size_t{1}}) {
      add(i / step % side > 0, i - step, -1);
    }
    add(true, i, 6);
    for (const std::size_t step : {std::size_t{1}, side, side * side}) {
      add(i / step % side + 1 < side, i + step, -1);
    }
    a.row_starts.push_back(static_cast<std::uint32_t>(a.nnz()));
  }
  return a;
}

/// Row lengths from a Pareto distribution of index 1.2, from 2 up, with columns spread at random.
inline perch::csr_arrays<double> power_law_matrix(std::size_t size) {
  std::mt19937_64 engine(size);
  std::uniform_real_distribution<double> uniform;
  perch::csr_arrays<double> a{size, size};
  for (std::size_t i = 0; i < size; ++i) {
    const auto length = static_cast<std::size_t>(
        std::min(2 * std::pow(1 - uniform(engine), -1 / 1.2), static_cast<double>(size)));
    for (std::size_t n = 0; n < length; ++n) {
      const std::size_t first = size * n / length;
      a.columns.push_back(
          static_cast<std::uint32_t>(first + engine() % (size * (n + 1) / length - first)));
      a.values.push_back(2 * uniform(engine) - 1);
    }
    a.row_starts.push_back(static_cast<std::uint32_t>(a.nnz()));
  }
  return a;
}

template <class T>
std::vector<T> host_product(const perch::csr_arrays<T>& a, const std::vector<T>& x) {
  std::vector<T> y(a.rows);
  perch::detail::for_each_entry(
      a, [&](std::size_t i, std::size_t j, T value) { y[i] += value * x[j]; });
  return y;
}

/// The norm of the difference, over that of `expected` unless that is zero.
template <class T>
double relative_distance(const std::vector<T>& actual, const std::vector<T>& expected) {
  long double error = 0;
  long double size = 0;
  for (std::size_t i = 0; i < actual.size(); ++i) {
    error += std::norm(std::complex<long double>(actual[i] - expected[i]));
    size += std::norm(std::complex<long double>(expected[i]));
  }
  return static_cast<double>(std::sqrt(size == 0 ? error : error / size));
}

template <class T>
std::vector<T> result_of_one_run(const solver& entrant, std::size_t size) {
  std::vector<T> result(size);
  entrant.runner.run();
  entrant.runner.finish();
  entrant.fetch(result.data());
  return result;
}

/// The sides of the cubes that were asked for, or else one that suits the device.
inline std::vector<std::size_t> cube_sides(const setting& bench) {
  return bench.sizes(bench.device.is_gpu() ? 200U : 64U);
}

inline void offer_matrix(CLI::App& command, options& chosen) {
  CLI::Option* const file = command.add_option("file", chosen.file, "A Matrix Market file");
  command
      .add_option("-n,--size", chosen.sizes,
                  "Without a file: the side of a cube of unknowns, one or several")
      ->delimiter(',')
      ->check(CLI::Range(1, 600))
      ->excludes(file);
  chosen.offer_no_peers(command);
}

}  // namespace bench
