/// \file
/// Incomplete factorisations on the host. Each gives both triangles in one matrix.
#pragma once

#include <perch/backend/error.hpp>
#include <perch/backend/floating.hpp>
#include <perch/solvers/preconditioners/host_matrices.hpp>
#include <perch/sparse/csr_arrays.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

namespace perch::detail {

/// Where each row has its diagonal entry.
template <class T>
std::vector<std::uint32_t> diagonal_entries(const csr_arrays<T>& a, const char* method) {
  std::vector<std::uint32_t> found(a.rows);
  for (std::size_t i = 0; i < a.rows; ++i) {
    const auto end = a.columns.begin() + a.row_starts[i + 1];
    const auto at = std::find(a.columns.begin() + a.row_starts[i], end, i);
    if (at == end) {
      fail<numerical_error>({method, " needs an entry on the diagonal, and row ", i, " has none"});
    }
    found[i] = static_cast<std::uint32_t>(at - a.columns.begin());
  }
  return found;
}

template <class T>
bool is_pivot(T candidate) {
  return is_finite(candidate) && candidate != T();
}

[[noreturn]] inline void refuse_pivot(std::size_t row, const char* method) {
  fail<numerical_error>({method, " met a pivot that is zero or not finite in row ", row});
}

/// Subtracts a multiple of the upper part of an earlier row from the entries of row `i` after `k`.
/// It goes along the shorter of the two, so that a dense row costs no more than its length.
/// \param in_row Where row `i` has each column.
template <class T>
void eliminate_entry(csr_arrays<T>& a, std::size_t i, std::uint32_t k, std::uint32_t pivot,
                     const std::vector<std::uint32_t>& in_row) {
  constexpr std::size_t cost_of_search = 8;
  const std::uint32_t end = a.row_starts[a.columns[k] + 1];
  const T factor = a.values[k] /= a.values[pivot];
  if (end - pivot <= cost_of_search * (a.row_starts[i + 1] - k)) {
    for (std::uint32_t n = pivot + 1; n < end; ++n) {
      if (const std::uint32_t target = in_row[a.columns[n]]; target != no_entry) {
        a.values[target] -= factor * a.values[n];
      }
    }
    return;
  }
  for (std::uint32_t target = k + 1; target < a.row_starts[i + 1]; ++target) {
    a.values[target] -= factor * entry_of(a, a.columns[k], a.columns[target]);
  }
}

/// Elimination in place that keeps to the pattern. The lower factor's diagonal of ones is left out.
/// \return The first row whose pivot is not acceptable, where it has stopped.
template <class T, std::predicate<T> Accepts>
std::optional<std::size_t> eliminate_in_pattern(csr_arrays<T>& a,
                                                const std::vector<std::uint32_t>& diagonal,
                                                const Accepts& accepts) {
  std::vector<std::uint32_t> in_row(a.rows, no_entry);
  for (std::size_t i = 0; i < a.rows; ++i) {
    for (std::uint32_t k = a.row_starts[i]; k < a.row_starts[i + 1]; ++k) {
      in_row[a.columns[k]] = k;
    }
    for (std::uint32_t k = a.row_starts[i]; k < diagonal[i]; ++k) {
      eliminate_entry(a, i, k, diagonal[a.columns[k]], in_row);
    }
    if (!accepts(a.values[diagonal[i]])) {
      return i;
    }
    for (std::uint32_t k = a.row_starts[i]; k < a.row_starts[i + 1]; ++k) {
      in_row[a.columns[k]] = no_entry;
    }
  }
  return std::nullopt;
}

template <class T>
csr_arrays<T> factor_ilu0(csr_arrays<T> a) {
  if (const auto row = eliminate_in_pattern(a, diagonal_entries(a, "ILU(0)"), is_pivot<T>)) {
    refuse_pivot(*row, "ILU(0)");
  }
  return a;
}

/// Whether every principal minor of one or two rows is positive.
template <class T>
bool may_be_definite(const csr_arrays<T>& a, const std::vector<std::uint32_t>& diagonal) {
  bool may = true;
  for_each_entry(a, [&](std::size_t i, std::size_t j, T value) {
    const double first = std::real(a.values[diagonal[i]]);
    const double size = std::abs(value);
    may = may && is_finite(value) && first > 0 &&
          (i == j || size / first * size < std::real(a.values[diagonal[j]]));
  });
  return may;
}

/// Reads the lower triangle. The factors are L and D adjoint(L), which needs no square roots.
/// \param shift The fraction by which the diagonal is raised. With `raises_shift`, it is doubled
///        until the factors exist, which they do at the latest when the diagonal dominates.
template <class T>
csr_arrays<T> factor_ichol0(const csr_arrays<T>& lower, double& shift, bool raises_shift) {
  const csr_arrays<T> a = mirrored_from_below(lower);
  const std::vector<std::uint32_t> diagonal = diagonal_entries(a, "IC(0)");
  for (;; shift = std::max(2 * shift, 1e-3)) {
    csr_arrays<T> factors = a;
    for (const std::uint32_t k : diagonal) {
      factors.values[k] *= static_cast<real_of<T>>(1 + shift);
    }
    const auto row = eliminate_in_pattern(
        factors, diagonal, [](T pivot) { return is_finite(pivot) && std::real(pivot) > 0; });
    if (!row) {
      return factors;
    }
    if (!raises_shift || shift > static_cast<double>(a.rows) || !may_be_definite(a, diagonal)) {
      fail<numerical_error>({"IC(0) met a pivot that is not positive in row ", *row});
    }
  }
}

/// One row of Saad's ILUT while it is being eliminated.
template <class T>
class threshold_row {
 public:
  struct entry {
    T value;
    double size;
    std::uint32_t column;
  };

  explicit threshold_row(std::size_t size) : values_(size), last_row_(size, no_entry) {}

  void start(std::uint32_t row) {
    row_ = row;
    values_[row] = T();
    last_row_[row] = row;
    upper_.clear();
  }

  void add(std::uint32_t column, T value) {
    if (std::exchange(last_row_[column], row_) == row_) {
      values_[column] += value;
      return;
    }
    values_[column] = value;
    (column < row_ ? lower_ : upper_).push_back(column);
    if (column < row_) {
      std::push_heap(lower_.begin(), lower_.end(), std::greater<>());
    }
  }

  [[nodiscard]] bool has_lower() const { return !lower_.empty(); }

  entry take_leftmost() {
    std::pop_heap(lower_.begin(), lower_.end(), std::greater<>());
    const entry taken = at(lower_.back());
    lower_.pop_back();
    return taken;
  }

  [[nodiscard]] const std::vector<std::uint32_t>& upper() const { return upper_; }

  [[nodiscard]] entry at(std::uint32_t column) const {
    return {values_[column], std::abs(values_[column]), column};
  }

 private:
  std::uint32_t row_ = 0;
  std::vector<T> values_;
  std::vector<std::uint32_t> last_row_;  ///< That has had an entry in each column.
  std::vector<std::uint32_t> lower_;     ///< A heap of the columns still to eliminate.
  std::vector<std::uint32_t> upper_;
};

/// Drops what is below `tolerance` times the norm of its row, and keeps the `most` largest entries
/// of each triangle. A pivot of zero gives way to a small one.
/// \param saves Whether a row may also keep what earlier ones have left unused, up to 32 times
/// `most` beyond twice its length in `a`.
template <class T>
csr_arrays<T> factor_ilut(const csr_arrays<T>& a, std::size_t most, double tolerance, bool saves) {
  using entry = typename threshold_row<T>::entry;
  csr_arrays<T> factors{a.rows, a.cols};
  std::vector<std::size_t> diagonal(a.rows);
  threshold_row<T> row(a.rows);
  std::vector<entry> kept;
  std::size_t saved = 0;
  const auto append_largest = [&](std::size_t length) {
    std::sort(kept.begin(), kept.end(),
              [](const entry& x, const entry& y) { return x.size > y.size; });
    const std::size_t share = std::min(most, a.rows);
    const std::size_t count = std::min({share + saved, 32 * share + 2 * length, kept.size()});
    saved = saves ? saved + share - count : 0;
    for (std::size_t n = 0; n < count; ++n) {
      factors.columns.push_back(kept[n].column);
      factors.values.push_back(kept[n].value);
    }
    kept.clear();
  };

  for (std::uint32_t i = 0; i < a.rows; ++i) {
    row.start(i);
    double norm = 0;
    for (std::uint32_t k = a.row_starts[i]; k < a.row_starts[i + 1]; ++k) {
      row.add(a.columns[k], a.values[k]);
      norm = std::hypot(norm, std::abs(a.values[k]));
    }
    const auto is_kept = [least = tolerance * norm](const entry& candidate) {
      return !is_nan(candidate.size) && candidate.size > least;
    };
    while (row.has_lower()) {
      if (entry next = row.take_leftmost(); is_kept(next)) {
        next.value /= factors.values[diagonal[next.column]];
        for (std::size_t k = diagonal[next.column] + 1; k < factors.row_starts[next.column + 1];
             ++k) {
          row.add(factors.columns[k], -next.value * factors.values[k]);
        }
        kept.push_back(next);
      }
    }
    append_largest(a.row_starts[i + 1] - a.row_starts[i]);

    const T pivot = row.at(i).value != T() ? row.at(i).value
                                           : T(static_cast<real_of<T>>((1e-4 + tolerance) * norm));
    if (!is_finite(norm) || !is_pivot(pivot)) {
      refuse_pivot(i, "ILUT");
    }
    diagonal[i] = factors.nnz();
    factors.columns.push_back(i);
    factors.values.push_back(pivot);
    for (const std::uint32_t column : row.upper()) {
      if (const entry next = row.at(column); is_kept(next)) {
        kept.push_back(next);
      }
    }
    append_largest(a.row_starts[i + 1] - a.row_starts[i]);
    end_row(factors);
  }
  sort_and_merge(factors);
  return factors;
}

}  // namespace perch::detail
