/// \file
/// The Hessenberg and Schur forms of a small matrix on the host, by Francis's double-shift QR
/// iteration.
#pragma once

#include <perch/dense/general/diagonal_blocks.hpp>
#include <perch/dense/general/similarity.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>

namespace perch::detail::dense::general {

/// Two shifts, as the polynomial `(x - first) (x - second) + imaginary^2`. So a real matrix takes a
/// conjugate pair in real arithmetic.
template <host_number S>
struct double_shift {
  S first, second;
  double imaginary = 0;

  /// Shifts that have nothing to do with the eigenvalues, to break a cycle.
  /// \param row Of a Hessenberg matrix, and not one of the first two.
  static double_shift exceptional(const similarity<S>& form, int row) {
    const double spread = rough_size(form.t(row, row - 1)) + rough_size(form.t(row - 1, row - 2));
    const S centre = form.t(row, row) + 0.75 * spread;
    return {centre, centre, 0.66 * spread};
  }
};

/// Takes the first `end` rows and columns to Hessenberg form. There are only zeros below them.
template <host_number S>
void reduce_to_hessenberg(const similarity<S>& form, int end) {
  for (int j = 0; j + 2 < end; ++j) {
    S* const column = &form.t(j + 1, j);
    const reflector<S> h(column, end - j - 1);
    form.reflect(h, j + 1, j + 1, end);
    std::fill_n(column, h.length, S(0));
    column[0] = h.image;
  }
}

/// The direction of the first column of the shifts' polynomial, in the block that starts at `top`.
template <host_number S>
std::array<S, 3> first_column(const similarity<S>& form, int top, const double_shift<S>& shift) {
  const auto m = two_by_two<S>::at(form, top);
  const double scale = rough_size(m.a - shift.second) + shift.imaginary + rough_size(m.c);
  const S below = m.c / scale;
  return {times(m.a - shift.first, (m.a - shift.second) / scale) +
              shift.imaginary * (shift.imaginary / scale) + times(m.b, below),
          times(below, (m.a - shift.first) + (m.d - shift.second)),
          times(below, form.t(top + 2, top + 1))};
}

/// One QR step on the rows from `top` up to `end`, which are at least three.
template <host_number S>
void chase_bulge(const similarity<S>& form, int top, int end, const double_shift<S>& shift) {
  std::array<S, 3> bulge = first_column(form, top, shift);
  form.reflect(reflector<S>(bulge.data(), 3), top, top, std::min(top + 4, end));
  for (int row = top + 1; row + 1 < end; ++row) {
    S* const column = &form.t(row, row - 1);
    const reflector<S> h(column, std::min(3, end - row));
    form.reflect(h, row, row, std::min(row + 4, end));
    column[0] = h.image;
    column[1] = column[h.length - 1] = 0;
  }
}

/// The shifts for a block that ends before row `end`, after `stalled` steps without a deflation.
template <host_number S>
double_shift<S> shift_for(const similarity<S>& form, int top, int end, int stalled) {
  if (stalled % 10 == 0) {
    return double_shift<S>::exceptional(form, stalled % 20 == 0 ? top + 2 : end - 1);
  }
  const eigenvalue_pair values(two_by_two<S>::at(form, end - 2));
  // Two different real shifts can hold each other in balance for ever.
  return {std::same_as<S, double> ? values.near : values.far, values.near, values.imaginary};
}

/// Takes a Hessenberg matrix to Schur form, with standard blocks.
/// \param patience The most steps from one deflation to the next.
/// \return Whether it converged.
template <host_number S>
[[nodiscard]] bool reduce_to_schur(const similarity<S>& form, const tolerance& within,
                                   int patience) {
  // After so many steps, an element need only be small beside its block, which is stable too.
  constexpr int strict_steps = 30;
  tolerance accepted = within;
  for (int end = form.size(), stalled = 0; end > 0;) {
    int top = end - 1;
    while (top > 0 && !two_by_two<S>::at(form, top - 1).decouples(accepted)) {
      --top;
    }
    if (top > 0) {
      form.t(top, top - 1) = 0;
    }
    if (end - top <= 2) {
      if (end - top == 2) {
        standardize(form, top, within);
      }
      end = top;
      stalled = 0;
      accepted = within;
      continue;
    }
    if (++stalled > patience) {
      return false;
    }
    chase_bulge(form, top, end, shift_for(form, top, end, stalled));
    for (int row = top + 1; row < end && stalled >= strict_steps; ++row) {
      const double nearby = rough_size(form.t(row, row)) + rough_size(form.t(row, row - 1));
      accepted.absolute = std::max(accepted.absolute, within.relative * nearby);
    }
  }
  return true;
}

}  // namespace perch::detail::dense::general
