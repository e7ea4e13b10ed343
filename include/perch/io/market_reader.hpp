/// \file
/// From the entries of a Matrix Market file to a dense or a sparse matrix on the host.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/operations/window.hpp>
#include <perch/backend/os/memory.hpp>
#include <perch/io/market_header.hpp>
#include <perch/io/market_parser.hpp>
#include <perch/sparse/csr_arrays.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

namespace perch::detail {

/// Refuses a shape that needs `count` items of `each` bytes, if that is beyond the limit.
PERCH_DECL void check_claim(const market_parser& file, const io::read_options& options,
                            std::size_t count, std::size_t each);

/// Every row takes time, empty or not. So a short file may not keep its reader busy for long.
PERCH_DECL void check_empty_rows(const market_parser& file, const io::read_options& options);

/// The sum of two entries at one position.
template <element T>
T sum_of_repeats(const market_parser& file, T a, T b) {
  if constexpr (integer_element<T>) {
    using limits = std::numeric_limits<T>;
    if (b > 0 ? a > limits::max() - b : a < limits::min() - b) {
      file.refuse_sizes({"the sum of a repeated entry is out of range for the target's type"});
    }
    return static_cast<T>(a + b);
  } else {
    return is_implied_zero(a) ? b : static_cast<T>(a + b);
  }
}

/// A file with symmetry should hold one triangle, but some hold parts of each, or both whole. An
/// entry whose mirror image is there too must agree with it, and then counts once.
template <element T>
void drop_mirror_images(const market_parser& file, market_entries<T>& entries) {
  const std::vector<market_position>& at = entries.positions;
  const auto above = [](market_position entry) { return entry.row < entry.column; };
  const auto below = [](market_position entry) { return entry.row > entry.column; };
  if (entries.values.empty() || std::none_of(at.begin(), at.end(), above) ||
      std::none_of(at.begin(), at.end(), below)) {
    return;
  }
  std::vector<std::pair<std::uint64_t, std::size_t>> order(at.size());
  for (std::size_t k = 0; k < at.size(); ++k) {
    const auto [least, most] = std::minmax(at[k].row, at[k].column);
    order[k] = {std::uint64_t{most} << 32 | least, k};
  }
  std::sort(order.begin(), order.end());
  market_entries<T> kept;
  for (auto next = order.begin(); next != order.end();) {
    const std::uint64_t place = next->first;
    const market_position lower{static_cast<std::uint32_t>(place >> 32),
                                static_cast<std::uint32_t>(place)};
    std::array<std::optional<T>, 2> sums;  // Below, and mirrored from above.
    for (; next != order.end() && next->first == place; ++next) {
      const bool mirror = above(at[next->second]);
      const T value = entries.values[next->second];
      std::optional<T>& sum = sums[mirror ? 1 : 0];
      sum = sum_of_repeats(file, sum.value_or(T{}),
                           mirror ? mirrored(value, file.header().symmetry) : value);
    }
    const T either = sums[0].value_or(sums[1].value_or(T{}));
    if (sums[0] && sums[1] && !is_same_value(either, sums[1].value_or(either))) {
      file.refuse_banner({"the entries of row ", lower.row + 1, ", column ", lower.column + 1,
                          " and of row ", lower.column + 1, ", column ", lower.row + 1,
                          " contradict this line's symmetry; was \"general\" meant?"});
    }
    kept.positions.push_back(lower);
    kept.values.push_back(either);
  }
  entries = std::move(kept);
}

template <element T>
market_entries<T> distinct_entries(market_parser& file) {
  market_entries<T> entries = file.read_entries<T>();
  if (file.header().symmetry != io::symmetry::general) {
    drop_mirror_images(file, entries);
  }
  return entries;
}

/// Calls `add(row, column, value)` for each entry, and for those that symmetry implies.
template <element T, class Add>
void for_each_entry(const io::matrix_market_header& header, const market_entries<T>& entries,
                    const Add& add) {
  const auto add_both = [&](std::size_t i, std::size_t j, T value) {
    add(i, j, value);
    if (header.symmetry != io::symmetry::general && i != j) {
      add(j, i, mirrored(value, header.symmetry));
    }
  };
  if (header.format == io::format::coordinate) {
    for (std::size_t k = 0; const auto [i, j] : entries.positions) {
      add_both(i, j, entries.values.empty() ? T(1) : entries.values[k++]);
    }
    return;
  }
  for (std::size_t j = 0, k = 0; k < entries.size(); ++j) {
    for (std::size_t i = first_stored_row(header.symmetry, j); i < header.rows; ++i) {
      add_both(i, j, entries.values[k++]);
    }
  }
}

/// The elements, packed in the given layout.
template <element T>
std::vector<T> dense_values(const market_parser& file, const market_entries<T>& entries,
                            bool column_major) {
  const io::matrix_market_header& header = file.header();
  const window at = dense_window(header.rows, header.cols, column_major);
  std::vector<T> values;
  reserve_huge(values, at.size());
  values.resize(at.size());
  for_each_entry(header, entries, [&](std::size_t i, std::size_t j, T value) {
    T& sum = values[i * at.down + j * at.across];
    sum = header.field == io::field::pattern ? value : sum_of_repeats(file, sum, value);
  });
  return values;
}

/// Zeros are kept where a coordinate file lists them, and dropped from an array.
template <element T, sparse_index Index>
csr_arrays<T, Index> read_csr(market_parser& file, const io::read_options& options,
                              std::size_t row_bytes = sizeof(Index)) {
  const io::matrix_market_header& header = file.header();
  check_empty_rows(file, options);
  check_claim(file, options, header.rows, row_bytes);
  const market_entries<T> entries = distinct_entries<T>(file);
  const auto each_entry = [&](const auto& add) {
    for_each_entry(header, entries, [&](std::size_t i, std::size_t j, T value) {
      if (header.format == io::format::coordinate || !is_zero_value(value)) {
        add(i, j, value);
      }
    });
  };
  return assemble<T, Index>(header.rows, header.cols, each_entry, [&](T a, T b) {
    return header.field == io::field::pattern ? a : sum_of_repeats(file, a, b);
  });
}

}  // namespace perch::detail
