/// \file
/// ViennaCL's small tools for the host.
#pragma once

#include <perch/sparse.hpp>

#include <chrono>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdlib>
#include <numbers>

namespace perch::tools {

/// A stopwatch. Statements return before they have run, so call `finish` before reading it.
class timer {
 public:
  void start() { started_ = std::chrono::steady_clock::now(); }

  /// The seconds since `start`, or else since it was made.
  [[nodiscard]] double get() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - started_).count();
  }

 private:
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

/// Numbers from 0 to 1, one for each call. They come from `std::rand`, so `std::srand` seeds them.
template <std::floating_point T>
struct uniform_random_numbers {
  T operator()() const {
    const int drawn = std::rand();  // NOLINT(misc-predictable-rand)
    return static_cast<T>(drawn / static_cast<double>(RAND_MAX));
  }
};

/// Normally distributed numbers from the same source.
template <std::floating_point T>
class normal_random_numbers {
 public:
  normal_random_numbers(T mean = 0, T deviation = 1) : mean_(mean), deviation_(deviation) {}

  T operator()() const {
    const uniform_random_numbers<double> uniform;
    double share = uniform();
    while (share <= 0) {
      share = uniform();
    }
    const double radius = std::sqrt(-2 * std::log(share));
    return mean_ + deviation_ * static_cast<T>(radius * std::cos(2 * std::numbers::pi * uniform()));
  }

 private:
  T mean_;
  T deviation_;
};

/// Makes `a` the five-point Laplacian of a grid whose points are numbered along x first. It may be
/// a sparse matrix, or any matrix with `resize` and writable elements.
template <class Matrix>
void generate_fdm_laplace(Matrix& a, std::size_t points_x, std::size_t points_y) {
  using T = detail::value_of<Matrix>;
  const std::size_t size = detail::checked_bytes({detail::element_type::u8, 2}, points_x, points_y);
  const auto each_entry = [&](const auto& add) {
    for (std::size_t point = 0; point < size; ++point) {
      add(point, point, T(4));
      if (point % points_x > 0) {
        add(point, point - 1, T(-1));
        add(point - 1, point, T(-1));
      }
      if (point >= points_x) {
        add(point, point - points_x, T(-1));
        add(point - points_x, point, T(-1));
      }
    }
  };
  if constexpr (sparse_matrix<Matrix>) {
    copy(detail::assemble<T>(size, size, each_entry), a);
  } else {
    a.resize(size, size, false);
    a.clear();
    each_entry([&](std::size_t i, std::size_t j, T value) { a(i, j) = value; });
  }
}
}  // namespace perch::tools
