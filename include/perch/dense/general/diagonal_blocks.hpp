/// \file
/// The blocks on the diagonal of a Schur form: their eigenvalues, standard form and exchange. A
/// real form has a block of two rows for each pair of complex eigenvalues.
#pragma once

#include <perch/dense/general/similarity.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <concepts>
#include <cstddef>
#include <limits>
#include <utility>

namespace perch::detail::dense::general {

/// What may be neglected in a matrix whose largest element is about one.
struct tolerance {
  double relative;  ///< Beside the neighbouring elements.
  double absolute;

  template <std::floating_point Real>
  static constexpr tolerance of() {
    using limits = std::numeric_limits<Real>;
    return {limits::epsilon(), limits::min() / limits::epsilon()};
  }
};

/// The matrix `[a b; c d]`.
template <host_number S>
struct two_by_two {
  S a, b, c, d;

  static two_by_two at(const similarity<S>& form, int top) {
    return {form.t(top, top), form.t(top, top + 1), form.t(top + 1, top), form.t(top + 1, top + 1)};
  }

  /// Whether `c` may become zero. By Ahues and Tisseur's test, the small eigenvalues of a graded
  /// matrix then keep their digits.
  [[nodiscard]] bool decouples(const tolerance& within) const {
    const double below = rough_size(c);
    if (below <= within.absolute) {
      return true;
    }
    if (below > within.relative * (rough_size(a) + rough_size(d))) {
      return false;
    }
    const double above = rough_size(b);
    const double gap = rough_size(a - d);
    const double scale = std::max({below, above, gap, rough_size(d)});
    return below * (above / scale) <=
           std::max(within.absolute, within.relative * rough_size(d) * (gap / scale));
  }
};

/// The eigenvalues of a `two_by_two`, which are `far + i imaginary` and `near - i imaginary`. Only
/// a real matrix has that last part, and then the other two are equal.
template <host_number S>
struct eigenvalue_pair {
  explicit eigenvalue_pair(const two_by_two<S>& m) : far(m.d), near(m.d) {
    const S half_gap = (m.a - m.d) / 2.0;
    const double coupling = std::sqrt(rough_size(m.b)) * std::sqrt(rough_size(m.c));
    const double scale = std::max(rough_size(half_gap), coupling);
    if (scale < std::numeric_limits<double>::min()) {
      return;
    }
    const S p = half_gap / scale;
    const S product = coupling == 0 ? S(0) : times(m.b / scale, m.c / scale);
    const S discriminant = times(p, p) + product;
    if (std::same_as<S, double> && std::real(discriminant) < 0) {
      far = near = m.d + half_gap;
      imaginary = scale * std::sqrt(-std::real(discriminant));
      return;
    }
    // The root takes the sign with which nothing cancels.
    const S root = std::sqrt(discriminant);
    const S sum = std::real(times(conjugate(p), root)) < 0 ? p - root : p + root;
    offset = scale * sum;
    far += offset;
    near -= scale * quotient(product, sum);
  }

  S far, near;   ///< From `d`.
  S offset = 0;  ///< `far - d`, without its cancellation.
  double imaginary = 0;
};

/// Makes the block of two rows at `top` triangular. If it is real and its eigenvalues are not, it
/// gets equal diagonal elements instead, and the other two have opposite signs.
template <host_number S>
void standardize(const similarity<S>& form, int top, const tolerance& within) {
  const auto turn_towards = [&](S x, S y) {
    const double size = rough_size(x) + rough_size(y);
    std::array<S, 2> direction{x / size, y / size};
    form.reflect(reflector<S>(direction.data(), 2), top, top, top + 2);
  };
  if constexpr (std::same_as<S, double>) {
    const auto m = two_by_two<S>::at(form, top);
    if (m.a != m.d && eigenvalue_pair(m).imaginary > 0) {
      const double sum = m.b + m.c;
      turn_towards(std::hypot(sum, m.a - m.d) + std::abs(sum), sum < 0 ? m.a - m.d : m.d - m.a);
      form.t(top, top) = form.t(top + 1, top + 1) = (m.a + m.d) / 2;
    }
  }
  // Rounded to the matrix's own type, these might vanish, and leave a pair that is not one.
  for (S* const beside : {&form.t(top, top + 1), &form.t(top + 1, top)}) {
    *beside = rough_size(*beside) <= within.absolute ? 0 : *beside;
  }
  const auto m = two_by_two<S>::at(form, top);
  const eigenvalue_pair values(m);
  if (m.c != S(0) && values.imaginary == 0) {
    turn_towards(values.offset, m.c);
    form.t(top, top) = values.far;
    form.t(top + 1, top) = 0;
    form.t(top + 1, top + 1) = values.near;
  }
}

/// The `x`, by columns, for which `A x - x D = B`, where `form` is `[A B; 0 D]` and `A` has `upper`
/// rows. It is found by elimination with complete pivoting.
/// \param least_pivot Takes the place of smaller ones.
inline std::array<double, 4> solve_sylvester(const similarity<double>& form, int upper,
                                             double least_pivot) {
  const int lower = form.size() - upper;
  const int count = upper * lower;
  std::array<double, 20> augmented{};
  const auto at = [rows = augmented.data()](int i, int j) -> double& { return rows[5 * i + j]; };
  for (int j = 0; j < lower; ++j) {
    for (int i = 0; i < upper; ++i) {
      const int equation = j * upper + i;
      for (int k = 0; k < upper; ++k) {
        at(equation, j * upper + k) += form.t(i, k);
      }
      for (int k = 0; k < lower; ++k) {
        at(equation, k * upper + i) -= form.t(upper + k, upper + j);
      }
      at(equation, 4) = form.t(i, upper + j);
    }
  }

  // An eliminated column is exactly zero in the later rows, so the columns can stay where they are.
  std::array<int, 4> pivot_columns{};
  int* const pivots = pivot_columns.data();
  for (int step = 0, unused = (1 << count) - 1; step < count; ++step) {
    int row = step;
    double largest = -1;
    for (int i = step; i < count; ++i) {
      for (int j = 0; j < count; ++j) {
        if ((unused >> j & 1) != 0 && std::abs(at(i, j)) > largest) {
          largest = std::abs(at(i, j));
          row = i;
          pivots[step] = j;
        }
      }
    }
    const int column = pivots[step];
    unused &= ~(1 << column);
    for (int j = 0; j < 5; ++j) {
      std::swap(at(step, j), at(row, j));
    }
    at(step, column) = largest < least_pivot ? least_pivot : at(step, column);
    for (int i = step + 1; i < count; ++i) {
      const double multiple = at(i, column) / at(step, column);
      for (int j = 0; j < 5; ++j) {
        at(i, j) -= multiple * at(step, j);
      }
      at(i, column) = 0;
    }
  }

  std::array<double, 4> solution{};
  double* const x = solution.data();
  for (int step = count - 1; step >= 0; --step) {
    double rest = at(step, 4);
    for (int j = 0; j < count; ++j) {
      rest -= at(step, j) * x[j];
    }
    x[pivots[step]] = rest / at(step, pivots[step]);
  }
  return solution;
}

/// Exchanges the two blocks of which `form` consists, by Bai and Demmel's method.
/// \return Whether that was accurate, which it may not be if their eigenvalues are very close.
template <std::same_as<double> S>
bool exchange_real_blocks(const similarity<S>& form, int upper, const tolerance& within) {
  const int size = form.size();
  const int lower = size - upper;
  double largest = 0;
  for (int j = 0; j < size; ++j) {
    for (int i = 0; i < size; ++i) {
      largest = std::max(largest, std::abs(form.t(i, j)));
    }
  }
  constexpr auto exact = tolerance::of<double>();
  const auto x = solve_sylvester(form, upper, std::max(exact.relative * largest, exact.absolute));

  // The columns of [x; -I] span the lower block's invariant subspace, which is turned to the front.
  for (int j = 0; j < lower; ++j) {
    std::array<double, 3> column{};
    for (int i = 0; i <= upper; ++i) {
      double& element = column[static_cast<std::size_t>(i)];
      element = -form.q(upper + j, j + i);
      for (int k = 0; k < upper; ++k) {
        element +=
            form.q(k, j + i) * x[static_cast<std::size_t>(j * upper) + static_cast<std::size_t>(k)];
      }
    }
    form.reflect(reflector<double>(column.data(), upper + 1), j, 0, size);
  }

  double left_over = 0;
  for (int j = 0; j < lower; ++j) {
    for (int i = lower; i < size; ++i) {
      left_over = std::max(left_over, std::abs(std::exchange(form.t(i, j), 0)));
    }
  }
  return left_over <= std::max(10 * within.relative * largest, within.absolute);
}

/// Exchanges the block of `upper` rows at `top` with that of `lower` rows after it. Blocks of two
/// rows lose their standard form. \return False if it was not safe, and so was not done.
template <host_number S>
bool exchange_blocks(const similarity<S>& form, int top, int upper, int lower,
                     const tolerance& within) {
  const int size = upper + lower;
  std::array<S, similarity<S>::elements_for(std::same_as<S, double> ? 4 : 2)> memory{};
  const similarity<S> part(memory.data(), size);
  for (int j = 0; j < size; ++j) {
    std::copy_n(&form.t(top, top + j), size, &part.t(0, j));
  }
  if (size == 2) {
    const auto m = two_by_two<S>::at(part, 0);
    std::array<S, 2> eigenvector{m.b, m.d - m.a};
    part.reflect(reflector<S>(eigenvector.data(), 2), 0, 0, 2);
    part.t(0, 0) = m.d;
    part.t(1, 0) = 0;
    part.t(1, 1) = m.a;
    form.template adopt<2>(part, top);
  } else if constexpr (std::same_as<S, double>) {
    if (!exchange_real_blocks(part, upper, within)) {
      return false;
    }
    if (size == 3) {
      form.template adopt<3>(part, top);
    } else {
      form.template adopt<4>(part, top);
    }
  }
  return true;
}

}  // namespace perch::detail::dense::general
