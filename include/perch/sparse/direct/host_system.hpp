/// \file
/// A square sparse matrix as SuiteSparse takes it, and the checks that both factorizations share.
#pragma once

#include <perch/backend/fingerprint.hpp>
#include <perch/backend/floating.hpp>
#include <perch/sparse/csr_arrays.hpp>

#include <algorithm>
#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

namespace perch::detail::direct {

/// What SuiteSparse computes in.
template <class W>
concept wide_number = std::same_as<W, double> || std::same_as<W, std::complex<double>>;

/// Compressed rows, which SuiteSparse reads as the compressed columns of the transpose.
template <wide_number W>
struct host_system {
  std::vector<std::int64_t> starts = {0};
  std::vector<std::int64_t> columns = {};
  std::vector<W> values = {};
  bool is_lower_half = false;  ///< Of a Hermitian matrix.

  [[nodiscard]] std::size_t size() const { return starts.size() - 1; }

  [[nodiscard]] bool has_pattern_of(const host_system& other) const {
    return starts == other.starts && columns == other.columns;
  }

  /// The product of the absolute values of the matrix and of a vector.
  [[nodiscard]] std::vector<W> absolute_product(const std::vector<W>& x) const {
    std::vector<W> y(size());
    for (std::size_t i = 0, k = 0; i < size(); ++i) {
      for (; k < static_cast<std::size_t>(starts[i + 1]); ++k) {
        const auto j = static_cast<std::size_t>(columns[k]);
        y[i] += std::abs(values[k] * x[j]);
        y[j] += is_lower_half && j != i ? std::abs(values[k] * x[i]) : 0;
      }
    }
    return y;
  }
};

/// \throws numerical_error for an entry that is not finite.
template <wide_number W, class T>
host_system<W> system_of(const csr_arrays<T, std::uint64_t>& a, bool lower_half) {
  host_system<W> made{.is_lower_half = lower_half};
  made.starts.reserve(a.rows + 1);
  made.columns.reserve(a.nnz());
  made.values.reserve(a.nnz());
  for (std::size_t i = 0; i < a.rows; ++i) {
    for (std::size_t k = a.row_starts[i]; k < a.row_starts[i + 1]; ++k) {
      if (lower_half && a.columns[k] > i) {
        break;
      }
      const W value = a.values[k];
      if (!is_finite(std::real(value)) || !is_finite(std::imag(value))) {
        fail<numerical_error>(
            {"cannot factorize a matrix whose entry (", i, ", ", a.columns[k], ") is not finite"});
      }
      made.columns.push_back(static_cast<std::int64_t>(a.columns[k]));
      made.values.push_back(value);
    }
    made.starts.push_back(static_cast<std::int64_t>(made.columns.size()));
  }
  return made;
}

/// Rounding leaves a singular matrix with a tiny pivot rather than a zero one. But bad scaling also
/// makes pivots tiny. This tells the two apart by two steps of a power iteration on `inverse(A)
/// |A|`, whose growth does not depend on the scaling.
/// \param pivot_ratio Of the least pivot to the greatest.
/// \param solve Replaces a right side by the solution.
template <wide_number W, std::invocable<std::vector<W>&> Solve>
void refuse_if_singular(const host_system<W>& a, double pivot_ratio, const Solve& solve) {
  constexpr double suspect_ratio = 1e-8;
  constexpr double most_growth = 1 / (16 * std::numeric_limits<double>::epsilon());
  if (pivot_ratio > suspect_ratio) {
    return;
  }
  std::vector<W> x(a.size(), W(1));
  double growth = 0;
  for (int step = 0; step < 2; ++step) {
    x = a.absolute_product(x);
    // Irregular weights give the right side a part outside the range of a singular matrix.
    for (std::size_t i = 0; i < x.size(); ++i) {
      x[i] *= 0.5 + static_cast<double>(mixed(1, i) % 1024) / 1024;
    }
    solve(x);
    growth = 0;
    for (const W& each : x) {
      growth = is_finite(std::abs(each)) ? std::max(growth, std::abs(each)) : most_growth;
    }
    for (W& each : x) {
      each /= growth;
    }
  }
  if (growth >= most_growth) {
    fail<numerical_error>({"the matrix is singular to working precision"});
  }
}

}  // namespace perch::detail::direct
