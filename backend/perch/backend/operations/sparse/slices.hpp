/// \file
/// Lays compressed rows out in slices, as `kernels/sparse/slices.cl` reads them, and back.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace perch::detail {

inline constexpr std::size_t slice_rows = 32;

template <std::same_as<std::uint32_t> Index>
struct row_slices {
  static constexpr Index none = UINT32_MAX;

  std::vector<Index> starts = {0, 0};
  std::vector<Index> columns = {};
  std::size_t longest_row = 0;

  /// Lines of `slice_rows` values, padding included.
  [[nodiscard]] std::size_t lines() const { return starts[starts.size() - 2]; }

  /// Appends a slice. It runs along diagonals unless their padding outweighs the columns saved.
  /// \param row_starts Of its `rows`, and of the row after them.
  /// \param place Is told of each entry `k` its position among the values.
  template <class Placer>
  void add(const Index* row_starts, std::size_t rows, const Index* entry_columns,
           const Placer& place) {
    std::size_t width = 0;
    for (std::size_t lane = 0; lane < rows; ++lane) {
      width = std::max<std::size_t>(width, row_starts[lane + 1] - row_starts[lane]);
    }
    longest_row = std::max(longest_row, width);
    const std::size_t first = columns.size();
    if (add_diagonals(row_starts, rows, entry_columns, width + width / 3)) {
      width = (columns.size() - first) / 2;
    } else {
      columns.resize(first);
      columns.resize(first + width * slice_rows, none);
      for (std::size_t lane = 0; lane < rows; ++lane) {
        for (std::size_t k = row_starts[lane]; k < row_starts[lane + 1]; ++k) {
          columns[first + (k - row_starts[lane]) * slice_rows + lane] = entry_columns[k];
        }
      }
    }
    starts.push_back(static_cast<Index>(lines() + width));
    starts.push_back(static_cast<Index>(columns.size()));

    const std::size_t slice = starts.size() / 2 - 2;
    for (std::size_t lane = 0; lane < rows; ++lane) {
      std::size_t k = row_starts[lane];
      for_each_entry(slice * slice_rows + lane,
                     [&](Index /*column*/, std::size_t position) { place(k++, position); });
    }
  }

  /// Calls `visit(column, position)` for the entries of a row, in order.
  template <class Visitor>
  void for_each_entry(std::size_t row, const Visitor& visit) const {
    const Index* const slice = &starts[2 * (row / slice_rows)];
    const Index* const own = columns.data() + slice[1];
    const auto lane = static_cast<Index>(row % slice_rows);
    const std::size_t width = slice[2] - slice[0];
    const bool diagonals = slice[3] - slice[1] == 2 * width;
    for (std::size_t line = 0; line < width; ++line) {
      const Index column = !diagonals                             ? own[line * slice_rows + lane]
                           : (own[2 * line + 1] >> lane & 1) != 0 ? own[2 * line] + lane
                                                                  : none;
      if (column != none) {
        visit(column, (slice[0] + line) * slice_rows + lane);
      }
    }
  }

 private:
  /// Returns false once the rows prove to lie on more than `most` diagonals.
  bool add_diagonals(const Index* row_starts, std::size_t rows, const Index* entry_columns,
                     std::size_t most) {
    std::array<Index, slice_rows> next{};
    std::copy_n(row_starts, rows, next.begin());
    const auto diagonal_of = [&](std::size_t lane) {
      return next[lane] < row_starts[lane + 1]
                 ? std::int64_t{entry_columns[next[lane]]} - static_cast<std::int64_t>(lane)
                 : INT64_MAX;
    };
    for (std::size_t count = 0;; ++count) {
      std::int64_t leftmost = INT64_MAX;
      for (std::size_t lane = 0; lane < rows; ++lane) {
        leftmost = std::min(leftmost, diagonal_of(lane));
      }
      if (leftmost == INT64_MAX || count == most) {
        return leftmost == INT64_MAX;
      }
      Index mask = 0;
      for (std::size_t lane = 0; lane < rows; ++lane) {
        if (diagonal_of(lane) == leftmost) {
          mask |= Index{1} << lane;
          ++next[lane];
        }
      }
      columns.push_back(static_cast<Index>(leftmost));
      columns.push_back(mask);
    }
  }
};

}  // namespace perch::detail
