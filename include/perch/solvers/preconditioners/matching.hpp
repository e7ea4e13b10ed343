/// \file
/// Puts large entries on the diagonal, by the matching and scaling of Duff and Koster (2001).
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/solvers/preconditioners/host_matrices.hpp>
#include <perch/sparse/reordering.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <queue>
#include <utility>
#include <vector>

namespace perch::detail {

/// The size of the largest entry of each row.
template <class T>
std::vector<double> row_maxima(const csr_arrays<T>& a) {
  std::vector<double> largest(a.rows);
  for_each_entry(a, [&](std::size_t i, std::size_t /*j*/, T value) {
    largest[i] = std::max<double>(largest[i], std::abs(value));
  });
  return largest;
}

/// Whether a diagonal entry is tiny beside its row, and the matrix is fit to be matched.
template <class T>
bool needs_matching(const csr_arrays<T>& a) {
  const std::vector<double> largest = row_maxima(a);
  bool is_weak = false;
  for (std::size_t i = 0; i < a.rows; ++i) {
    is_weak = is_weak || std::abs(entry_of(a, i, i)) < 0.01 * largest[i];
  }
  return is_weak && std::find(largest.begin(), largest.end(), 0) == largest.end() &&
         std::all_of(a.values.begin(), a.values.end(), [](T value) { return is_finite(value); });
}

/// Gives each row a column, at the least total cost, by shortest augmenting paths. It keeps a price
/// on each row and column, whose sum is at most the cost of their entry, and equal if they match.
class least_matching {
 public:
  /// \param costs Are not negative.
  explicit least_matching(const csr_arrays<double>& costs)
      : row_prices(costs.rows),
        column_prices(costs.rows),
        row_of(costs.rows, no_entry),
        costs_(costs),
        column_of_(costs.rows, no_entry),
        paths_(costs.rows) {
    std::vector<std::uint32_t> left_over;
    for (std::uint32_t i = 0; i < costs.rows; ++i) {
      if (!augment(i)) {
        left_over.push_back(i);
      }
    }
    for (std::uint32_t& row : row_of) {
      if (row == no_entry) {
        row = left_over.back();
        left_over.pop_back();
      }
    }
  }

  std::vector<double> row_prices;
  std::vector<double> column_prices;
  std::vector<std::uint32_t>
      row_of;  ///< For each column. Without a perfect matching, some are arbitrary.

 private:
  struct path {
    double length = 0;
    std::uint32_t from = no_entry;    ///< The row before this column.
    std::uint32_t search = no_entry;  ///< That found it.
    bool is_settled = false;          ///< It stays so after a search that led nowhere.
  };

  /// Of equally near columns, a free one comes first, which ends most searches at once.
  using frontier =
      std::priority_queue<std::pair<double, std::uint64_t>,
                          std::vector<std::pair<double, std::uint64_t>>, std::greater<>>;

  void extend_paths(std::uint32_t row, double length, std::uint32_t search, frontier& next) {
    for (std::uint32_t k = costs_.row_starts[row]; k < costs_.row_starts[row + 1]; ++k) {
      const std::uint32_t j = costs_.columns[k];
      const double longer =
          length + std::max(0.0, costs_.values[k] - row_prices[row] - column_prices[j]);
      if (path& known = paths_[j];
          !known.is_settled && (known.search != search || longer < known.length)) {
        known = {longer, row, search};
        next.emplace(longer, std::uint64_t{row_of[j] != no_entry} << 32 | j);
      }
    }
  }

  bool augment(std::uint32_t first) {
    frontier next;
    std::vector<std::uint32_t> settled;
    for (extend_paths(first, 0, first, next); !next.empty();) {
      const auto j = static_cast<std::uint32_t>(next.top().second);
      next.pop();
      if (std::exchange(paths_[j].is_settled, true)) {
        continue;
      }
      settled.push_back(j);
      if (row_of[j] == no_entry) {
        follow_path(first, settled);
        return true;
      }
      extend_paths(row_of[j], paths_[j].length, first, next);
    }
    return false;
  }

  /// \param settled Ends with the free column.
  void follow_path(std::uint32_t first, const std::vector<std::uint32_t>& settled) {
    const double shortest = paths_[settled.back()].length;
    row_prices[first] += shortest;
    for (const std::uint32_t j : settled) {
      paths_[j].is_settled = false;
      if (row_of[j] != no_entry) {
        row_prices[row_of[j]] += shortest - paths_[j].length;
        column_prices[j] -= shortest - paths_[j].length;
      }
    }
    for (std::uint32_t j = settled.back(); j != no_entry;) {
      row_of[j] = paths_[j].from;
      j = std::exchange(column_of_[row_of[j]], j);
    }
  }

  const csr_arrays<double>& costs_;
  std::vector<std::uint32_t> column_of_;
  std::vector<path> paths_;
};

/// Reverse Cuthill-McKee with the hubs last, which keeps the factors of a matched matrix sparse.
/// \param row_of The row of `a` that has each place on the diagonal.
template <class T>
std::vector<std::uint32_t> order_for_factors(const csr_arrays<T>& a,
                                             const std::vector<std::uint32_t>& row_of) {
  const std::vector<std::uint32_t> place_of = new_numbers<std::uint32_t>(row_of);
  std::vector<std::size_t> links(a.rows);
  for_each_entry(a, [&](std::size_t i, std::size_t j, T /*value*/) {
    ++links[place_of[i]];
    ++links[j];
  });
  const auto is_ordinary = [&, most = 2 * hub_length(a.rows, a.nnz())](std::size_t node) {
    return links[node] <= most;
  };
  const std::vector<std::uint32_t> banded =
      reverse_cuthill_mckee_order(assemble<char>(a.rows, a.cols, [&](const auto& add) {
        for_each_entry(a, [&](std::size_t i, std::size_t j, T /*value*/) {
          if (is_ordinary(place_of[i]) && is_ordinary(j)) {
            add(place_of[i], j, char());
          }
        });
      }));
  std::vector<std::uint32_t> order(a.rows);
  std::partition_copy(banded.begin(), banded.end(), order.begin(), order.rbegin(), is_ordinary);
  return order;
}

/// A matrix whose diagonal has the greatest product that an order of its rows and columns allows.
/// They are scaled by powers of two, until the diagonal is about 1 and nothing is much larger.
template <class T>
struct matched_matrix {
  explicit matched_matrix(const csr_arrays<T>& a) {
    const std::vector<double> largest = row_maxima(a);
    const csr_arrays<double> costs = assemble<double>(a.rows, a.cols, [&](const auto& add) {
      for_each_entry(a, [&](std::size_t i, std::size_t j, T value) {
        if (const double share = std::abs(value) / largest[i]; share > 0) {
          add(i, j, -std::log2(share));
        }
      });
    });
    const least_matching found(costs);
    const std::vector<std::uint32_t> old_columns = order_for_factors(a, found.row_of);
    new_columns = new_numbers<std::uint32_t>(old_columns);
    for (std::size_t k = 0; k < a.rows; ++k) {
      const std::uint32_t i = old_rows.emplace_back(found.row_of[old_columns[k]]);
      row_factors.push_back(power(found.row_prices[i], -std::ilogb(largest[i])));
      column_factors.push_back(power(found.column_prices[k], 0));
    }
    rows = assemble<T>(a.rows, a.cols, [&](const auto& add) {
      for (std::size_t i = 0; i < a.rows; ++i) {
        for (std::uint32_t k = a.row_starts[old_rows[i]]; k < a.row_starts[old_rows[i] + 1]; ++k) {
          const std::uint32_t j = a.columns[k];
          add(i, new_columns[j], row_factors[i] * (a.values[k] * column_factors[j]));
        }
      }
    });
  }

  csr_arrays<T> rows;
  std::vector<std::uint32_t> old_rows;     ///< For each new one.
  std::vector<T> row_factors;              ///< For each new one.
  std::vector<std::uint32_t> new_columns;  ///< For each old one.
  std::vector<T> column_factors;           ///< For each old one.

 private:
  static T power(double price, int shift) {
    using Real = real_of<T>;
    constexpr int most = std::numeric_limits<Real>::max_exponent - 2;
    constexpr int reach = most / 4;
    const int exponent = static_cast<int>(std::clamp<double>(std::round(price), -reach, reach));
    return std::ldexp(Real(1), std::clamp(exponent + shift, -most, most));
  }
};

}  // namespace perch::detail
