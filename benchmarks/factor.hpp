/// \file
/// The decompositions that `factor` poses, and how their results are checked.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "peers/peers.hpp"
#include "race.hpp"

namespace bench {

enum class decomposition : std::uint8_t { lu, cholesky, qr, eigen, svd, general_eigen };

struct factor_problem {
  decomposition kind;
  std::size_t size;
  std::span<const double> columns;  ///< The square matrix, column by column.
};

using probe_vector = std::vector<double>;

/// A contender, and the product of its latest factors with a vector.
struct factorizer {
  contender runner;
  std::function<probe_vector(probe_vector)> apply;

  /// General eigenvectors V are not inverted. Then `apply` stands for `A V`, and this for V.
  std::function<probe_vector(probe_vector)> basis = std::identity();
};

/// Each gives nothing for a decomposition that it lacks, or for hardware that is not its own.
std::vector<factorizer> cusolver_factorizers(const hardware& place, const factor_problem& posed);
std::vector<factorizer> openblas_factorizers(const hardware& place, const factor_problem& posed);
std::vector<factorizer> viennacl_factorizers(const hardware& place, const factor_problem& posed);

std::vector<factorizer> peer_factorizers(const hardware& place, const factor_problem& posed);

/// The elements (i, j) of a column-major square for which `takes(i, j)`, or their transpose, times
/// `x`.
template <class Mask>
probe_vector masked_product(std::span<const double> columns, bool transposed, const probe_vector& x,
                            Mask takes) {
  probe_vector y(x.size());
  for (std::size_t j = 0; j < x.size(); ++j) {
    for (std::size_t i = 0; i < x.size(); ++i) {
      y[transposed ? j : i] += takes(i, j) ? columns[j * x.size() + i] * x[transposed ? i : j] : 0;
    }
  }
  return y;
}

inline probe_vector whole_product(std::span<const double> columns, bool transposed,
                                  const probe_vector& x) {
  return masked_product(columns, transposed, x, [](std::size_t, std::size_t) { return true; });
}

/// What LAPACK's routines leave.
struct lapack_factors {
  std::vector<double> packed;  ///< The triangles, eigenvectors or left singular vectors.
  std::vector<double> values;  ///< The reflectors' weights, eigenvalues or singular values.
  std::vector<double> right;   ///< The right singular vectors.
  std::vector<int> pivots;     ///< Counted from 1. There are none without pivoting.
  bool right_transposed = true;
  std::vector<double> imaginary = {};  ///< Of general eigenvalues, whose vectors are `right`.

  [[nodiscard]] probe_vector apply(decomposition kind, probe_vector x) const {
    const std::size_t n = x.size();
    if (kind == decomposition::general_eigen) {
      probe_vector y(n);
      for (std::size_t i = 0; i < n; ++i) {
        const std::size_t partner = imaginary[i] > 0 ? i + 1 : imaginary[i] < 0 ? i - 1 : i;
        y[i] = values[i] * x[i] + imaginary[i] * x[partner];
      }
      return whole_product(right, false, y);
    }
    if (kind == decomposition::cholesky) {
      x = masked_product(packed, true, x, std::greater_equal());
      return masked_product(packed, false, x, std::greater_equal());
    }
    if (kind == decomposition::eigen || kind == decomposition::svd) {
      x = kind == decomposition::eigen ? whole_product(packed, true, x)
                                       : whole_product(right, !right_transposed, x);
      for (std::size_t i = 0; i < n; ++i) {
        x[i] *= values[i];
      }
      return whole_product(packed, false, x);
    }
    x = masked_product(packed, false, x, std::less_equal());
    for (std::size_t j = n; j-- > 0;) {
      const std::span<const double> column = std::span(packed).subspan(j * n, n);
      double multiple = x[j];
      if (kind == decomposition::qr) {
        for (std::size_t i = j + 1; i < n; ++i) {
          multiple += column[i] * x[i];
        }
        x[j] += multiple *= -values[j];
      }
      for (std::size_t i = j + 1; i < n; ++i) {
        x[i] += multiple * column[i];
      }
    }
    for (std::size_t j = kind == decomposition::lu ? pivots.size() : 0; j-- > 0;) {
      std::swap(x[j], x[static_cast<std::size_t>(pivots[j] - 1)]);
    }
    return x;
  }
};

}  // namespace bench
