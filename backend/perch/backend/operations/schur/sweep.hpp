/// \file
/// Launches a sweep of the multishift QR iteration. `kernels/schur/sweep.cl` has the method.
#pragma once

#include <perch/backend/operations/schur/program.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <cstddef>

namespace perch::detail::dense::general {

/// A column-major Hessenberg matrix, of which the rows from `low` up to `high` are being iterated.
struct active_block {
  resident stack;  ///< The matrix, under further rows that get the transformations of its columns.
  std::size_t low, high;
  bool is_alone;  ///< Whether only eigenvalues are wanted, so that all else may go stale.

  [[nodiscard]] std::size_t rows_above() const { return stack.at.rows - stack.at.cols; }

  [[nodiscard]] resident matrix() const {
    resident square = stack;
    square.at.offset += rows_above();
    square.at.rows = square.at.cols;
    return square;
  }
};

/// Windows of `extent` rows along the diagonal. The first ends before row `front`, and each of the
/// others ends where the one before it starts.
struct window_train {
  std::size_t front, extent, count;
};

/// Applies the windows' unitary matrices, which stand side by side, to the rest of the stack.
inline void launch_window_updates(const active_block& block, const window_train& windows,
                                  const resident& unitary) {
  const schur_kernels kernels(block.stack);
  const auto multiply = [&](const resident& lines, std::size_t most_lines, bool beside,
                            std::size_t limit) {
    const std::size_t strips = divide_up(most_lines, kernels.shape.warp * kernels.shape.pack_lines);
    if (strips > 0) {
      kernels.enqueue("multiply_lines", {windows.count * strips, true},
                      {block.low,
                       block.high,
                       windows.front,
                       windows.extent,
                       strips,
                       beside,
                       limit,
                       block.rows_above(),
                       {lines, access::update},
                       unitary});
    }
  };
  resident rows = block.matrix();
  rows.at = rows.at.transposed();
  const std::size_t last_end = windows.front - (windows.count - 1) * windows.extent;
  const std::size_t right = block.is_alone ? block.high : block.stack.at.cols;
  multiply(rows, right - std::min(last_end, block.high), true, right);

  const std::size_t first_start =
      std::max(windows.front, block.low + windows.extent) - windows.extent;
  const std::size_t top = block.is_alone ? block.rows_above() + block.low : 0;
  multiply(block.stack, block.rows_above() + first_start - top, false, top);
}

/// \param shifts A column of three for each bulge.
inline void launch_sweep(const active_block& block, const resident& shifts) {
  const schur_kernels kernels(block.stack);
  const std::size_t extent = kernels.shape.chase_window;
  const std::size_t bulges = kernels.shape.bulges;
  const std::size_t chains = divide_up(shifts.at.cols, bulges);
  const window tiles = dense_window(2 * extent + 1, chains * extent, true);
  resident unitary = scratch_on(*block.stack.device, tiles.size() * facts(block.stack.type).bytes);
  unitary.at = tiles;

  // At first, the leading bulge is about to be made, and the others wait above the block.
  std::size_t front = block.low + kernels.shape.steps() + 3;
  for (resident waiting = shifts; waiting.at.cols > 0;) {
    const std::size_t entered = divide_up(front - block.low - 3, extent);
    const window_train windows{front, extent,
                               std::min(entered, divide_up(waiting.at.cols, bulges))};
    kernels.enqueue("chase_bulges", {windows.count, true, kernels.shape.chase_group},
                    {block.low,
                     block.high,
                     front,
                     extent,
                     waiting.at.cols,
                     {block.matrix(), access::update},
                     waiting,
                     {unitary, access::update}});
    launch_window_updates(block, windows, unitary);
    front += kernels.shape.steps();
    if (front + 3 > block.high + extent) {  // The leading chain has left.
      front -= extent;
      waiting.at.offset += bulges * waiting.at.across;
      waiting.at.cols -= std::min(bulges, waiting.at.cols);
    }
  }
}

}  // namespace perch::detail::dense::general
