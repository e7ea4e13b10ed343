/// \file
/// The bodies of `triangular.hpp`.
#pragma once

#include <perch/backend/operations/sparse/routines.hpp>
#include <perch/dense/exponents.hpp>
#include <perch/sparse/triangular.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <limits>

namespace perch::detail {

/// If the numbers of a triangle are all tiny or all huge, its products could leave the range. This
/// then multiplies them by the power of two that takes the nearest of them to 1.
/// \return The exponent of that power.
template <solver_element T>
int rescale_triangle(std::vector<T>& diagonal, std::vector<T>& entries) {
  constexpr int extreme = std::numeric_limits<real_of<T>>::max_exponent / 2;
  const int first = diagonal.empty() ? 0 : dense::exponent_of(diagonal.front());
  if (-extreme <= first && first <= extreme) {
    return 0;
  }
  int least = first;
  int greatest = first;
  for (const std::vector<T>* numbers : {&diagonal, &entries}) {
    for (const T number : *numbers) {
      const int exponent = dense::is_zero(number) ? first : dense::exponent_of(number);
      least = std::min(least, exponent);
      greatest = std::max(greatest, exponent);
    }
  }
  if (greatest == dense::exponent_of_non_finite) {
    return 0;
  }
  const int shift = -std::clamp(0, least, greatest);
  for (std::vector<T>* numbers : {&diagonal, &entries}) {
    for (T& number : *numbers) {
      number = dense::shifted<T>(number, shift);
    }
  }
  return shift;
}

template <solver_element T>
level_schedule<T>::level_schedule(const csr_arrays<T>& a, bool lower, bool unit_diagonal,
                                  device place) {
  const auto inside = [lower](std::size_t i, std::size_t j) { return lower ? j < i : j > i; };
  std::vector<index> level_of(a.rows);
  std::vector<T> diagonal(a.rows);
  for (std::size_t n = 0; n < a.rows; ++n) {
    const std::size_t i = lower ? n : a.rows - 1 - n;
    for (index k = a.row_starts[i]; k < a.row_starts[i + 1]; ++k) {
      if (const index j = a.columns[k]; inside(i, j)) {
        level_of[i] = std::max(level_of[i], level_of[j] + 1);
      } else if (j == i) {
        diagonal[i] = a.values[k];
      }
    }
    if (!unit_diagonal && dense::is_zero(diagonal[i])) {
      fail<numerical_error>({"the triangle is singular: its diagonal is zero in row ", i});
    }
  }

  // A matrix with an entry at (level, row) lists the rows of each level.
  const std::size_t depth =
      a.rows == 0 ? 0 : *std::max_element(level_of.begin(), level_of.end()) + 1;
  csr_arrays<char> levels = assemble<char>(depth, a.rows, [&](const auto& add) {
    for (std::size_t i = 0; i < a.rows; ++i) {
      add(level_of[i], i, char());
    }
  });
  csr_arrays<T> in_order;
  for (const index i : levels.columns) {
    for (index k = a.row_starts[i]; k < a.row_starts[i + 1]; ++k) {
      if (inside(i, a.columns[k])) {
        in_order.columns.push_back(a.columns[k]);
        in_order.values.push_back(a.values[k]);
      }
    }
    in_order.row_starts.push_back(static_cast<index>(in_order.nnz()));
  }

  shift_ = unit_diagonal ? 0 : rescale_triangle(diagonal, in_order.values);
  level_starts_ = std::move(levels.row_starts);
  levels_ = uploaded(level_starts_, place);
  order_ = uploaded(levels.columns, place);
  starts_ = uploaded(in_order.row_starts, place);
  columns_ = uploaded(in_order.columns, place);
  entries_ = uploaded(in_order.values, place);
  if (!unit_diagonal) {
    diagonal_ = uploaded(diagonal, place);
  }
}

template <solver_element T>
vector<T> level_schedule<T>::solved(vector<T> x) const {
  require_right_side(order_.at.rows, tensor_of(x));
  if (shift_ != 0) {
    // The whole power need not be representable.
    x = std::ldexp(1.0, shift_ / 2) * (std::ldexp(1.0, shift_ - shift_ / 2) * x);
  }
  const sparse_kernels solver(x.device(), families::sparse_triangle, type_of<T>);
  const capabilities can = solver.can();
  const std::size_t group = can.is_cpu ? 1 : std::min<std::size_t>(can.group_size, 256);
  const std::size_t widest_narrow = can.is_cpu ? 1 << 14 : 2 * group;
  const std::size_t longest_run = can.has_watchdog ? 1 << 12 : SIZE_MAX;
  const auto width = [&](std::size_t level) -> std::size_t {
    return level_starts_[level + 1] - level_starts_[level];
  };
  const auto run = [&](const char* kernel, const grid& over, const auto&... first_arguments) {
    solver.run(kernel, over, first_arguments..., order_, starts_, columns_, entries_, diagonal_,
               output{tensor_of(x)});
  };
  const std::size_t depth = level_starts_.size() - 1;
  for (std::size_t level = 0, end = 1; level < depth; level = end++) {
    if (width(level) > widest_narrow) {
      grid over = grid_for(width(level), can);
      over.is_short = width(level) <= 1 << 16;
      run("solve_level", over, std::size_t{level_starts_[level]}, width(level));
      continue;
    }
    while (end < depth && width(end) <= widest_narrow && end - level < longest_run) {
      ++end;
    }
    // A level waits for memory about as long as the whole device needs for so many reads.
    run("solve_levels", {1, group, false, 4096.0 * static_cast<double>(end - level)}, level, end,
        levels_);
  }
  return x;
}

#ifdef PERCH_SEPARATE_COMPILATION
template class level_schedule<float>;
template class level_schedule<double>;
template class level_schedule<std::complex<float>>;
template class level_schedule<std::complex<double>>;
#endif

}  // namespace perch::detail
