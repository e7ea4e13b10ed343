/// \file
/// Cuts compressed rows into tiles of about equal work, the same for every device.
#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

namespace perch::detail {

/// Four numbers for each tile, as `kernels/sparse/common.cl` reads them.
template <class Index>
struct row_tiles {
  /// Several rows share a tile up to these limits.
  static constexpr std::size_t most_entries = 512;
  static constexpr std::size_t most_rows = 64;

  /// A longer row is split into pieces of this size, which takes a second kernel.
  static constexpr std::size_t piece_entries = 4096;

  /// A longer row makes its tile uneven.
  static constexpr std::size_t short_row = 32;

  std::vector<Index> packed;
  std::size_t pieces = 0;
  std::size_t longest_row = 0;

  /// The longest work comes first, so that no group starts it when the others are done.
  explicit row_tiles(const std::vector<Index>& starts) {
    std::vector<Index> long_rows;
    std::vector<Index> short_rows;
    const std::size_t rows = starts.size() - 1;
    for (std::size_t row = 0, end = 1; row < rows; row = end++) {
      const std::size_t first = starts[row];
      std::size_t longest = starts[end] - first;
      for (; end < rows && end - row < most_rows && starts[end + 1] - first <= most_entries;
           ++end) {
        longest = std::max<std::size_t>(longest, starts[end + 1] - starts[end]);
      }
      longest_row = std::max(longest_row, longest);
      if (longest <= piece_entries) {
        add(longest > most_entries ? long_rows : short_rows, row, first, starts[end],
            2 * (end - row) + (longest > short_row ? 1 : 0));
        continue;
      }
      for (std::size_t k = first; k < starts[end]; k += piece_entries, ++pieces) {
        add(packed, row, k, std::min<std::size_t>(k + piece_entries, starts[end]), 1);
      }
    }
    packed.insert(packed.end(), long_rows.begin(), long_rows.end());
    packed.insert(packed.end(), short_rows.begin(), short_rows.end());
  }

 private:
  static void add(std::vector<Index>& to, std::size_t row, std::size_t first, std::size_t end,
                  std::size_t rows_and_flag) {
    for (const std::size_t number : {row, first, end, rows_and_flag}) {
      to.push_back(static_cast<Index>(number));
    }
  }
};

}  // namespace perch::detail
