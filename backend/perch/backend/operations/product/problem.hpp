/// \file
/// A product as its kernels see it.
#pragma once

#include <perch/backend/operations/job.hpp>
#include <perch/backend/sizes.hpp>

#include <cstddef>

namespace perch::detail {

/// How a kernel reads one factor. Its `side` is the direction that reaches the result.
struct factor_layout {
  /// \param at The factor with its side down the rows and its depth across them.
  /// \param step From one factor of a batch to the next.
  /// \param vector_size Elements that the kernel would like to load at once.
  [[gnu::cold]] factor_layout(const window& at, std::size_t step, std::size_t vector_size)
      : along_depth(!at.runs_down()),
        unit((along_depth ? at.across : at.down) == 1),
        aligned(unit &&
                (at.offset | step | (along_depth ? at.down : at.across)) % vector_size == 0) {}

  bool along_depth;  ///< Neighbours in memory lie along the depth.
  bool unit;         ///< They are adjacent.
  bool aligned;      ///< Every line starts on a whole vector.
};

/// The sizes of one product of a batch, and the steps to the next.
struct product_problem {
  [[gnu::cold]] explicit product_problem(const job& product)
      : work(product),
        rows(product.left.at.rows / (product.side_by_side ? 1 : product.batches)),
        cols(product.right.at.cols / (product.side_by_side ? product.batches : 1)),
        depth(product.side_by_side ? product.right.at.rows : product.left.at.cols),
        parts(product.right.at.cols / product.result.cols),
        element_bytes(facts(product.left.type).working_bytes) {
    if (product.batches > 1 && product.side_by_side) {
      left_step = depth * product.left.at.across;
      right_step = cols * product.right.at.across;
      col_step = cols / parts;
    } else if (product.batches > 1) {
      left_step = rows * product.left.at.down;
      right_step = depth * product.right.at.down;
      row_step = rows;
    }
  }

  const job& work;
  std::size_t rows, cols, depth;
  std::size_t parts;  ///< Columns for each element of the result: 2 if it is complex.
  std::size_t element_bytes;
  std::size_t left_step = 0, right_step = 0, row_step = 0, col_step = 0;

  [[nodiscard]] factor_layout left(std::size_t vector_size) const {
    return {work.left.at, left_step, vector_size};
  }
  [[nodiscard]] factor_layout right(std::size_t vector_size) const {
    return {work.right.at.transposed(), right_step, vector_size};
  }

  /// In the whole batch.
  [[nodiscard]] std::size_t tiles(std::size_t tile_rows, std::size_t tile_cols) const {
    return work.batches * divide_up(rows, tile_rows) * divide_up(cols, tile_cols);
  }
};

}  // namespace perch::detail
