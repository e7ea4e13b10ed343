/// \file
/// Incomplete factorisations on the host. Each gives both triangles in one matrix.
#pragma once

#include <perch/backend/error.hpp>
#include <perch/backend/floating.hpp>
#include <perch/solvers/rotation.hpp>
#include <perch/sparse/csr_arrays.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

namespace perch::detail {

inline constexpr std::uint32_t no_entry = UINT32_MAX;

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
void check_pivot(T pivot, std::size_t row, const char* method) {
  if (!is_finite(pivot) || pivot == T()) {
    fail<numerical_error>({method, " met a pivot that is zero or not finite in row ", row});
  }
}

/// Elimination that keeps to the pattern of `a`. The lower factor's diagonal of ones is left out.
/// \param check Is given each pivot and its row.
template <class T, class Check>
csr_arrays<T> eliminate_in_pattern(csr_arrays<T> a, const char* method, const Check& check) {
  const std::vector<std::uint32_t> diagonal = diagonal_entries(a, method);
  std::vector<std::uint32_t> in_row(a.rows, no_entry);
  for (std::size_t i = 0; i < a.rows; ++i) {
    for (std::uint32_t k = a.row_starts[i]; k < a.row_starts[i + 1]; ++k) {
      in_row[a.columns[k]] = k;
    }
    for (std::uint32_t k = a.row_starts[i]; k < diagonal[i]; ++k) {
      const std::size_t above = a.columns[k];
      a.values[k] /= a.values[diagonal[above]];
      for (std::uint32_t n = diagonal[above] + 1; n < a.row_starts[above + 1]; ++n) {
        if (const std::uint32_t target = in_row[a.columns[n]]; target != no_entry) {
          a.values[target] -= a.values[k] * a.values[n];
        }
      }
    }
    check(a.values[diagonal[i]], i);
    for (std::uint32_t k = a.row_starts[i]; k < a.row_starts[i + 1]; ++k) {
      in_row[a.columns[k]] = no_entry;
    }
  }
  return a;
}

template <class T>
csr_arrays<T> factor_ilu0(csr_arrays<T> a) {
  return eliminate_in_pattern(std::move(a), "ILU(0)",
                              [](T pivot, std::size_t row) { check_pivot(pivot, row, "ILU(0)"); });
}

/// Reads the lower triangle. The factors are L and D adjoint(L), which needs no square roots.
template <class T>
csr_arrays<T> factor_ichol0(const csr_arrays<T>& a) {
  const auto mirrored = [&](const auto& add) {
    for_each_entry(a, [&](std::size_t i, std::size_t j, T value) {
      if (j <= i) {
        add(i, j, value);
      }
      if (j < i) {
        add(j, i, conjugate_number(value));
      }
    });
  };
  return eliminate_in_pattern(
      assemble<T>(a.rows, a.cols, mirrored), "IC(0)", [](T pivot, std::size_t row) {
        if (!is_finite(pivot) || std::real(pivot) <= 0) {
          fail<numerical_error>({"IC(0) met a pivot that is not positive in row ", row});
        }
      });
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
template <class T>
csr_arrays<T> factor_ilut(const csr_arrays<T>& a, std::size_t most, double tolerance) {
  using entry = typename threshold_row<T>::entry;
  csr_arrays<T> factors{a.rows, a.cols};
  std::vector<std::size_t> diagonal(a.rows);
  threshold_row<T> row(a.rows);
  std::vector<entry> kept;
  const auto append_largest = [&] {
    std::sort(kept.begin(), kept.end(),
              [](const entry& x, const entry& y) { return x.size > y.size; });
    for (std::size_t n = 0; n < std::min(most, kept.size()); ++n) {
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
    append_largest();

    const T pivot = row.at(i).value != T() ? row.at(i).value
                                           : T(static_cast<real_of<T>>((1e-4 + tolerance) * norm));
    check_pivot(is_finite(norm) ? pivot : T(), i, "ILUT");
    diagonal[i] = factors.nnz();
    factors.columns.push_back(i);
    factors.values.push_back(pivot);
    for (const std::uint32_t column : row.upper()) {
      if (const entry next = row.at(column); is_kept(next)) {
        kept.push_back(next);
      }
    }
    append_largest();
    check_fits<std::uint32_t>(factors.nnz(), "entries of ILUT's factors");
    factors.row_starts.push_back(static_cast<std::uint32_t>(factors.nnz()));
  }
  sort_and_merge(factors);
  return factors;
}

}  // namespace perch::detail
