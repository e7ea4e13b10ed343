/// \file
/// Braman, Byers and Mathias's aggressive early deflation, on the host.
///
/// A window at the end of a Hessenberg matrix hangs on the rest by one element. The transformation
/// to the window's Schur form spreads that into a column, the spike. An eigenvalue has converged if
/// its part of the spike is negligible, and the others are good shifts.
#pragma once

#include <perch/dense/general/diagonal_blocks.hpp>
#include <perch/dense/general/similarity.hpp>
#include <perch/dense/general/small_schur.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

namespace perch::detail::dense::general {

/// The rows of the diagonal block that ends before row `end`.
template <host_number S>
int rows_of_block_before(const similarity<S>& form, int end) {
  return end >= 2 && form.t(end - 1, end - 2) != S(0) ? 2 : 1;
}

template <host_number S>
bool has_converged(const similarity<S>& form, int top, int rows, S link, const tolerance& within) {
  double size = rough_size(form.t(top, top));
  double spike = rough_size(form.q(0, top));
  if (rows == 2) {
    const eigenvalue_pair values(two_by_two<S>::at(form, top));
    size = rough_size(values.near) + values.imaginary;
    spike = std::max(spike, rough_size(form.q(0, top + 1)));
  }
  const double beside = size == 0 ? rough_size(link) : size;
  return spike * rough_size(link) <= std::max(within.absolute, within.relative * beside);
}

/// Reorders a Schur form so that converged eigenvalues come last.
/// \param link The element to the left of the window's first row.
/// \return The number of the others.
template <host_number S>
int sort_out_converged(const similarity<S>& form, S link, const tolerance& within) {
  int end = form.size();
  for (int rejected = 0; rejected < end;) {
    const int rows = rows_of_block_before(form, end);
    int top = end - rows;
    if (has_converged(form, top, rows, link, within)) {
      if (rows == 2) {
        standardize(form, top, within);
      }
      end = top;
      continue;
    }
    while (top > rejected) {
      const int above = rows_of_block_before(form, top);
      if (!exchange_blocks(form, top - above, above, rows, within)) {
        break;
      }
      top -= above;
    }
    rejected = top + rows;
  }
  return end;
}

/// The eigenvalues of the first `end` rows in pairs, with the largest first, which suits graded
/// matrices.
template <host_number S>
std::vector<double_shift<S>> shifts_from(const similarity<S>& form, int end) {
  std::vector<double_shift<S>> shifts;
  int unpaired = -1;  // The row of an eigenvalue that waits for another.
  while (end > 0) {
    const int rows = rows_of_block_before(form, end);
    end -= rows;
    if (rows == 2) {
      const eigenvalue_pair values(two_by_two<S>::at(form, end));
      shifts.push_back({values.far, values.near, values.imaginary});
    } else if (unpaired >= 0) {
      shifts.push_back({form.t(unpaired, unpaired), form.t(end, end)});
      unpaired = -1;
    } else {
      unpaired = end;
    }
  }
  std::sort(shifts.begin(), shifts.end(), [](const auto& a, const auto& b) {
    return rough_size(a.first) + a.imaginary > rough_size(b.first) + b.imaginary;
  });
  return shifts;
}

/// Drops the spike from row `end` on, and takes the rows before that back to Hessenberg form.
/// \return The new link.
template <host_number S>
S fold_spike(const similarity<S>& form, int end, S link) {
  if (end == 0) {
    return 0;
  }
  std::vector<S> spike;
  spike.reserve(static_cast<std::size_t>(end));
  for (int j = 0; j < end; ++j) {
    spike.push_back(conjugate(form.q(0, j)));
  }
  const reflector<S> h(spike.data(), end);
  form.reflect(h, 0, 0, end);
  reduce_to_hessenberg(form, end);
  return times(link, h.image);
}

}  // namespace perch::detail::dense::general
