/// \file
/// A product as its kernels see it.
#pragma once

#include <perch/backend/operations/job.hpp>
#include <perch/backend/operations/kernel_family.hpp>
#include <perch/backend/operations/parameter.hpp>
#include <perch/backend/operations/reduce/reducers.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <array>
#include <cstddef>

namespace perch::detail {
namespace sources {

// clang-format off
inline constexpr const char* product_common =
#include <perch/kernels/product/common.cl>
;
inline constexpr const char* product_reduced =
#include <perch/kernels/product/reduced.cl>
;
// clang-format on

}  // namespace sources

/// How a kernel reads one factor. Its `side` is the direction that reaches the result.
struct factor_layout {
  /// \param at The factor with its side down the rows and its depth across them.
  /// \param step From one factor of a batch to the next.
  /// \param vector_size Elements that the kernel would like to load at once.
  factor_layout(const window& at, std::size_t step, std::size_t vector_size, bool is_packed)
      : along_depth(is_packed || !at.runs_down()),
        unit((along_depth ? at.across : at.down) == 1),
        aligned(unit &&
                (at.offset | step | (along_depth ? at.down : at.across)) % vector_size == 0) {}

  bool along_depth;  ///< Neighbours in memory lie along the depth.
  bool unit;         ///< They are adjacent.
  bool aligned;      ///< Every line starts on a whole vector.
};

/// The place of a method among several that are enqueued for one product. See `HAS_TURN` in
/// `kernels/product/common.cl`.
struct product_turn {
  std::size_t verdict = buffer_in::none;  ///< Its slot, unless there is only one method.
  std::size_t number = 0;

  [[nodiscard]] bool is_shared() const { return verdict != buffer_in::none; }
  [[nodiscard]] product_turn next() const { return {verdict, number + 1}; }
};

/// The reduction of a product's columns, which its kernel begins. It leaves `layers` rows of states
/// in a scratch slot.
struct column_reduction {
  const reducer& how;
  std::size_t lanes;
  std::size_t layer_bytes;
  std::size_t layers = 0;
  std::size_t states = buffer_in::none;
};

/// The sizes of one product of a batch, and the steps to the next.
///
/// The job's arrays are the factors. For complex numbers they are real, and each two columns of
/// their product make one element. In a batch, factors and result are stacks of matrices, each
/// below the last or, if the job is turned, beside it.
struct product_problem {
  explicit product_problem(const job& product)
      : work(product),
        type(product.arrays[0].type),
        left_at(product.arrays[0].at),
        right_at(product.arrays[1].at),
        batches(product.turned ? left_at.cols / right_at.rows : right_at.rows / left_at.cols),
        rows(left_at.rows / (product.turned ? 1 : batches)),
        cols(right_at.cols / (product.turned ? batches : 1)),
        depth(product.turned ? right_at.rows : left_at.cols),
        parts(right_at.cols / product.result.cols),
        element_bytes(facts(type).working_bytes) {
    if (batches > 1 && product.turned) {
      left_step = depth * left_at.across;
      right_step = cols * right_at.across;
      col_step = cols / parts;
    } else if (batches > 1) {
      left_step = rows * left_at.down;
      right_step = depth * right_at.down;
      row_step = rows;
    }
  }

  const job& work;
  element_type type;  ///< Of the factors.
  window left_at, right_at;
  std::size_t batches, rows, cols, depth;
  std::size_t parts;  ///< Columns for each element of the result: 2 if it is complex.
  std::size_t element_bytes;
  std::size_t most_split_bytes = SIZE_MAX;  ///< Of the partial sums of tiles that are split.
  /// A product that is quicker than this is never split, since the host would take as long to
  /// enqueue its second launch.
  double least_split_clocks = 18000;
  std::size_t left_step = 0, right_step = 0, row_step = 0, col_step = 0;

  std::array<bool, 2> packed{};  ///< Whether a factor is a copy, whose lines run along the depth.
  product_turn turn;
  column_reduction* reduction = nullptr;  ///< With one, the job's result is its body.

  /// Those of `PRODUCT_PARAMETERS` before `scratch`.
  [[nodiscard]] std::array<parameter, 11> parameters() const {
    const buffer_in states{reduction != nullptr ? reduction->states : buffer_in::none,
                           access::overwrite};
    return {rows,        cols,      depth,
            batches,     left_step, right_step,
            row_step,    col_step,  buffer_in{turn.verdict, access::read},
            turn.number, states};
  }

  /// A family of kernels, with the files of any reduction before its own.
  [[nodiscard]] kernel_family adapted(kernel_family family) const {
    if (reduction != nullptr) {
      const reducer& how = reduction->how;
      const std::array before{sources::product_reduced, sources::reduce_state, how.settings,
                              how.source};
      std::copy_backward(family.files.begin(), family.files.end() - before.size(),
                         family.files.end());
      std::copy(before.begin(), before.end(), family.files.begin());
      family.id = fingerprint(how.name, family.id);
    }
    return family;
  }

  [[nodiscard]] const reducer& reduced_by() const {
    return reduction != nullptr ? reduction->how : reducers::sum;
  }

  [[nodiscard]] factor_layout left(std::size_t vector_size) const {
    return {left_at, left_step, vector_size, packed[0]};
  }
  [[nodiscard]] factor_layout right(std::size_t vector_size) const {
    return {right_at.transposed(), right_step, vector_size, packed[1]};
  }

  [[nodiscard]] double multiplications() const {
    return static_cast<double>(batches * rows * cols) * static_cast<double>(depth);
  }

  /// In the whole batch.
  [[nodiscard]] std::size_t tiles(std::size_t tile_rows, std::size_t tile_cols) const {
    return batches * divide_up(rows, tile_rows) * divide_up(cols, tile_cols);
  }
};

}  // namespace perch::detail
