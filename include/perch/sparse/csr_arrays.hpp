/// \file
/// A sparse matrix on the host, in compressed rows, and its assembly from entries in any order.
#pragma once

#include <perch/backend/error.hpp>
#include <perch/backend/os/memory.hpp>
#include <perch/backend/sizes.hpp>
#include <perch/backend/text.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <utility>
#include <vector>

namespace perch {

/// What numbers the rows, columns and entries of a sparse matrix.
template <class Index>
concept sparse_index = std::same_as<Index, std::uint32_t> || std::same_as<Index, std::uint64_t>;

/// One entry of a sparse matrix.
template <class T>
struct triplet {
  std::size_t row = 0;
  std::size_t column = 0;
  T value = {};
};

/// Row `i` has the entries from `row_starts[i]` up to `row_starts[i + 1]`. In all that Perch gives
/// out, the columns of a row ascend and none is repeated.
template <class T, sparse_index Index = std::uint32_t>
struct csr_arrays {
  using value_type = T;

  std::size_t rows = 0;
  std::size_t cols = 0;
  std::vector<Index> row_starts = {0};
  std::vector<Index> columns = {};
  std::vector<T> values = {};

  /// The number of stored entries, zero or not.
  [[nodiscard]] std::size_t nnz() const noexcept { return values.size(); }

  friend bool operator==(const csr_arrays&, const csr_arrays&) = default;
};

namespace detail {

template <sparse_index Index>
void check_fits(std::size_t count, const char* what) {
  if (is_negative(count) || count >= std::numeric_limits<Index>::max()) {
    fail<shape_error>({count, " ", what, " are too many for indices of ", 8 * sizeof(Index),
                       " bits", is_negative(count) ? "; was a size negative?" : ""});
  }
}

inline void check_entry(std::size_t row, std::size_t column, std::size_t rows, std::size_t cols) {
  if (row >= rows || column >= cols) {
    fail<shape_error>(
        {"entry (", row, ", ", column, ") is out of range for a ", rows, "x", cols, " matrix"});
  }
}

/// Calls `visit(row, column, value)` for every entry, row by row.
template <class T, class Index, class Visitor>
void for_each_entry(const csr_arrays<T, Index>& a, const Visitor& visit) {
  for (std::size_t i = 0; i < a.rows; ++i) {
    for (std::size_t k = a.row_starts[i]; k < a.row_starts[i + 1]; ++k) {
      visit(i, std::size_t{a.columns[k]}, a.values[k]);
    }
  }
}

/// Sorts a row by column, stably and in linear time.
template <class T, class Index>
void sort_row(std::span<Index> columns, std::span<T> values) {
  constexpr std::size_t short_row = 48;
  if (columns.size() <= short_row) {
    for (std::size_t next = 1; next < columns.size(); ++next) {
      for (std::size_t at = next; at > 0 && columns[at] < columns[at - 1]; --at) {
        std::swap(columns[at], columns[at - 1]);
        std::swap(values[at], values[at - 1]);
      }
    }
    return;
  }
  std::vector<Index> old_columns;
  std::vector<T> old_values;
  for (unsigned shift = 0; !std::is_sorted(columns.begin(), columns.end()); shift += 8) {
    old_columns.assign(columns.begin(), columns.end());
    old_values.assign(values.begin(), values.end());
    std::array<std::size_t, 257> starts{};
    for (const Index column : old_columns) {
      ++starts[(column >> shift & 255) + 1];
    }
    for (std::size_t digit = 1; digit < starts.size(); ++digit) {
      starts[digit] += starts[digit - 1];
    }
    for (std::size_t from = 0; from < columns.size(); ++from) {
      const std::size_t to = starts[old_columns[from] >> shift & 255]++;
      columns[to] = old_columns[from];
      values[to] = old_values[from];
    }
  }
}

/// Sorts every row, and sums its repeated columns in the order in which they came.
template <class T, class Index, class Sum = std::plus<>>
void sort_and_merge(csr_arrays<T, Index>& a, const Sum& sum = {}) {
  Index kept = 0;
  for (std::size_t i = 0; i < a.rows; ++i) {
    const Index first = std::exchange(a.row_starts[i], kept);
    const Index end = a.row_starts[i + 1];
    sort_row(std::span(a.columns).subspan(first, end - first),
             std::span(a.values).subspan(first, end - first));
    for (Index k = first; k < end; ++k) {
      if (k > first && a.columns[k] == a.columns[kept - 1]) {
        a.values[kept - 1] = static_cast<T>(sum(a.values[kept - 1], a.values[k]));
      } else {
        a.columns[kept] = a.columns[k];
        a.values[kept++] = a.values[k];
      }
    }
  }
  a.row_starts[a.rows] = kept;
  a.columns.resize(kept);
  a.values.resize(kept);
}

/// Puts each entry into its row, by counting.
template <class T, sparse_index Index, class Entries>
csr_arrays<T, Index> unsorted_rows(std::size_t rows, std::size_t cols, const Entries& each_entry) {
  // While entries are placed, row_starts[i + 1] is where the next one of row i goes.
  csr_arrays<T, Index> made{rows, cols, std::vector<Index>(rows + 2)};
  std::size_t count = 0;
  each_entry([&](std::size_t row, std::size_t column, const T& /*value*/) {
    check_entry(row, column, rows, cols);
    ++made.row_starts[row + 2];
    ++count;
  });
  check_fits<Index>(count, "entries");
  for (std::size_t i = 2; i <= rows; ++i) {
    made.row_starts[i] += made.row_starts[i - 1];
  }
  made.row_starts.pop_back();
  made.columns.resize(count);
  made.values.resize(count);
  each_entry([&](std::size_t row, std::size_t column, const T& value) {
    const Index at = made.row_starts[row + 1]++;
    made.columns[at] = static_cast<Index>(column);
    made.values[at] = value;
  });
  return made;
}

/// Assembles entries in any order, in linear time and with no copy of them but the result.
/// \param each_entry Is called twice with a function `add`, and calls `add(row, column, value)` for
///        the same entries each time.
/// \param sum Joins two entries at one position.
template <class T, sparse_index Index = std::uint32_t, class Entries, class Sum = std::plus<>>
csr_arrays<T, Index> assemble(std::size_t rows, std::size_t cols, const Entries& each_entry,
                              const Sum& sum = {}) {
  check_fits<Index>(rows, "rows");
  check_fits<Index>(cols, "columns");
  require_host_room(rows, sizeof(Index));
  return within_host_memory({"a sparse matrix of ", rows, " rows"}, [&] {
    csr_arrays<T, Index> made = unsorted_rows<T, Index>(rows, cols, each_entry);
    sort_and_merge(made, sum);
    return made;
  });
}

}  // namespace detail

/// Compresses a range of `triplet`s in any order, in linear time. Those at one position are summed.
/// \throws shape_error for an entry out of range, or a matrix too large for `Index`, and
///         `out_of_memory` for one too large for the host.
template <sparse_index Index = std::uint32_t, class Triplets,
          class T = decltype(Triplets::value_type::value)>
[[nodiscard]] csr_arrays<T, Index> to_csr(std::size_t rows, std::size_t cols,
                                          const Triplets& entries) {
  return detail::assemble<T, Index>(rows, cols, [&](const auto& add) {
    for (const auto& entry : entries) {
      add(entry.row, entry.column, entry.value);
    }
  });
}

}  // namespace perch
