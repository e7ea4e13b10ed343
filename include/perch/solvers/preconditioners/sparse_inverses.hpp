/// \file
/// Sparse approximate inverses on the host, after Grote and Huckle (1997) and Huckle (2003). Each
/// row solves a small definite system, whose unknowns are added a few at a time.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/solvers/preconditioners/by_products.hpp>
#include <perch/solvers/preconditioners/host_matrices.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

namespace perch::detail::iterative {

/// A Hermitian system that grows by rows and columns, and its Cholesky factor.
template <class T>
class growing_system {
 public:
  std::vector<std::uint32_t> unknowns;

  void clear() {
    unknowns.clear();
    factor_.clear();
    forward_.clear();
  }

  [[nodiscard]] bool has(std::uint32_t unknown) const {
    return std::find(unknowns.begin(), unknowns.end(), unknown) != unknowns.end();
  }

  /// Adds an unknown, unless it would make the system indefinite or nearly singular.
  /// \param entry Gives its row's entry for another unknown, or for itself.
  template <std::invocable<std::uint32_t> Entry>
  void add(std::uint32_t unknown, const Entry& entry, T right) {
    const std::size_t start = factor_.size();
    const double diagonal = std::real(entry(unknown));
    double pivot = diagonal;
    for (std::size_t k = 0, row = 0; k < unknowns.size(); row += ++k) {
      T value = entry(unknowns[k]);
      for (std::size_t n = 0; n < k; ++n) {
        value -= factor_[start + n] * conjugate_number(factor_[row + n]);
      }
      factor_.push_back(value /= factor_[row + k]);
      pivot -= std::norm(value);
      right -= value * forward_[k];
    }
    if (!is_finite(pivot) || pivot <= 1e-10 * diagonal) {
      factor_.resize(start);
      return;
    }
    unknowns.push_back(unknown);
    factor_.push_back(std::sqrt(pivot));
    forward_.push_back(right / std::sqrt(pivot));
  }

  [[nodiscard]] std::vector<T> solution() const {
    std::vector<T> x = forward_;
    for (std::size_t k = x.size(), row = factor_.size(); k-- > 0;) {
      row -= k + 1;
      x[k] /= factor_[row + k];
      for (std::size_t n = 0; n < k; ++n) {
        x[n] -= conjugate_number(factor_[row + n]) * x[k];
      }
    }
    return x;
  }

  /// The inner product of the solution and the right side.
  [[nodiscard]] double energy() const {
    double sum = 0;
    for (const T each : forward_) {
      sum += std::norm(each);
    }
    return sum;
  }

 private:
  std::vector<T> factor_;  ///< The lower triangle, row by row.
  std::vector<T> forward_;
};

/// A long vector with few elements, which is cleared in the time that those take.
template <class T>
class sparse_sum {
 public:
  explicit sparse_sum(std::size_t size) : values_(size), is_listed_(size) {}

  void add(std::uint32_t index, T value) {
    if (std::exchange(is_listed_[index], 1) == 0) {
      indices_.push_back(index);
    }
    values_[index] += value;
  }

  template <class Entry>
  void add_row(const csr_arrays<Entry>& a, std::size_t i, T factor) {
    for (std::uint32_t k = a.row_starts[i]; k < a.row_starts[i + 1]; ++k) {
      add(a.columns[k], factor * T(a.values[k]));
    }
  }

  void clear() {
    for (const std::uint32_t index : indices_) {
      values_[index] = T();
      is_listed_[index] = 0;
    }
    indices_.clear();
  }

  [[nodiscard]] T operator[](std::uint32_t index) const { return values_[index]; }

  /// The indices that have the greatest `gain`, where that is above `least`.
  template <std::invocable<std::uint32_t> Gain>
  [[nodiscard]] std::vector<std::uint32_t> best(std::size_t most, double least,
                                                const Gain& gain) const {
    std::vector<std::pair<double, std::uint32_t>> gains;
    for (const std::uint32_t index : indices_) {
      if (const double own = gain(index); !is_nan(own) && own > least) {
        gains.emplace_back(own, index);
      }
    }
    std::vector<std::uint32_t> chosen(std::min(most, gains.size()));
    std::partial_sort(gains.begin(), gains.begin() + std::ssize(chosen), gains.end(),
                      std::greater<>());
    std::transform(gains.begin(), gains.begin() + std::ssize(chosen), chosen.begin(),
                   [](const auto& each) { return each.second; });
    return chosen;
  }

  [[nodiscard]] const std::vector<std::uint32_t>& indices() const { return indices_; }

 private:
  std::vector<T> values_;
  std::vector<char> is_listed_;
  std::vector<std::uint32_t> indices_;
};

/// The first round takes the matrix's own pattern, and each later one the best few further entries.
inline std::size_t most_in_round(std::size_t round) { return round == 0 ? 64 : 3; }

template <class T>
bool is_hub(const csr_arrays<T>& a, std::size_t i) {
  return a.row_starts[i + 1] - a.row_starts[i] > hub_length(a.rows, a.nnz());
}

/// The Euclidean norm of each row.
/// \param line What the user calls a row of `a`.
template <class T>
std::vector<double> checked_norms(const csr_arrays<T>& a, const char* line) {
  std::vector<double> norms(a.rows);
  for_each_entry(a, [&](std::size_t i, std::size_t /*j*/, T value) {
    norms[i] = std::hypot(norms[i], std::abs(value));
  });
  for (std::size_t i = 0; i < a.rows; ++i) {
    if (!is_finite(norms[i]) || norms[i] == 0) {
      fail<numerical_error>(
          {line, " ", i, " is zero or not finite, so SPAI has no inverse for it"});
    }
  }
  return norms;
}

/// Row `i` combines rows of `a` to come nearest to row `i` of the identity. A hub serves only
/// itself, since each use costs its length.
template <class T>
csr_arrays<T> left_inverse(const csr_arrays<T>& a, const csr_arrays<T>& transposed,
                           const pattern_search& search, const char* line) {
  using Wide = double_of<T>;
  const std::vector<double> norms = checked_norms(a, line);
  csr_arrays<T> inverse{a.rows, a.cols};
  growing_system<Wide> system;
  sparse_sum<Wide> added(a.rows);
  sparse_sum<Wide> residual(a.rows);
  sparse_sum<Wide> overlaps(a.rows);
  const auto overlap_with_added = [&](std::uint32_t other) {
    Wide sum = 0;
    for (std::uint32_t k = a.row_starts[other]; k < a.row_starts[other + 1]; ++k) {
      sum += conjugate_number(added[a.columns[k]]) * (Wide(a.values[k]) / norms[other]);
    }
    return sum;
  };
  for (std::uint32_t i = 0; i < a.rows; ++i) {
    system.clear();
    std::vector<Wide> weights;
    for (std::size_t round = 0; round <= search.rounds &&
                                (round == 0 || 1 - system.energy() > search.enough * search.enough);
         ++round) {
      residual.clear();
      residual.add(i, 1);
      for (std::size_t k = 0; k < weights.size(); ++k) {
        residual.add_row(a, system.unknowns[k], -weights[k] / norms[system.unknowns[k]]);
      }
      overlaps.clear();
      for (const std::uint32_t j : residual.indices()) {
        if (j == i || !is_hub(transposed, j)) {
          overlaps.add_row(transposed, j, conjugate_number(residual[j]));
        }
      }
      const auto gain = [&](std::uint32_t j) {
        return system.has(j) || (j != i && is_hub(a, j)) ? 0 : std::abs(overlaps[j]) / norms[j];
      };
      const auto chosen =
          overlaps.best(most_in_round(round), round == 0 ? 0 : search.least_gain, gain);
      for (const std::uint32_t j : chosen) {
        added.clear();
        added.add_row(a, j, 1 / norms[j]);
        system.add(j, overlap_with_added, conjugate_number(added[i]));
      }
      if (chosen.empty() || weights.size() == system.unknowns.size()) {
        break;
      }
      weights = system.solution();
    }
    for (std::size_t k = 0; k < weights.size(); ++k) {
      inverse.columns.push_back(system.unknowns[k]);
      inverse.values.push_back(static_cast<T>(weights[k] / norms[system.unknowns[k]]));
    }
    end_row(inverse);
  }
  sort_and_merge(inverse);
  return inverse;
}

/// A lower triangle L for which `L a adjoint(L)` has ones on its diagonal, and little beside it.
template <class T>
csr_arrays<T> inverse_factor(const csr_arrays<T>& a, const pattern_search& search) {
  using Wide = double_of<T>;
  csr_arrays<T> factor{a.rows, a.cols};
  std::vector<double> diagonal(a.rows);
  growing_system<Wide> system;
  sparse_sum<Wide> slopes(a.rows);
  for (std::uint32_t i = 0; i < a.rows; ++i) {
    diagonal[i] = std::real(entry_of(a, i, i));
    if (!is_finite(diagonal[i]) || diagonal[i] <= 0) {
      fail<numerical_error>({"FSPAI needs a positive diagonal, which row ", i, " lacks"});
    }
    system.clear();
    std::vector<Wide> weights;
    double pivot = diagonal[i];
    for (std::size_t round = 0; round <= search.rounds; ++round) {
      slopes.clear();
      slopes.add_row(a, i, 1);
      for (std::size_t k = 0; k < weights.size(); ++k) {
        if (!is_hub(a, system.unknowns[k])) {
          slopes.add_row(a, system.unknowns[k], -conjugate_number(weights[k]));
        }
      }
      const auto gain = [&](std::uint32_t j) {
        return j >= i || system.has(j)
                   ? 0
                   : std::abs(slopes[j]) / std::sqrt(diagonal[j]) / std::sqrt(pivot);
      };
      for (const std::uint32_t j :
           slopes.best(most_in_round(round), round == 0 ? 0 : search.least_gain, gain)) {
        system.add(
            j, [&](std::uint32_t other) { return Wide(entry_of(a, j, other)); }, entry_of(a, j, i));
      }
      // If the matrix is singular or indefinite, the row stays as it was.
      const double lower = diagonal[i] - system.energy();
      if (weights.size() == system.unknowns.size() || !is_finite(lower) ||
          lower <= 1e-10 * diagonal[i]) {
        break;
      }
      weights = system.solution();
      pivot = lower;
    }
    for (std::size_t k = 0; k < weights.size(); ++k) {
      factor.columns.push_back(system.unknowns[k]);
      factor.values.push_back(static_cast<T>(-conjugate_number(weights[k]) / std::sqrt(pivot)));
    }
    factor.columns.push_back(i);
    factor.values.push_back(static_cast<real_of<T>>(1 / std::sqrt(pivot)));
    end_row(factor);
  }
  sort_and_merge(factor);
  return factor;
}

}  // namespace perch::detail::iterative
