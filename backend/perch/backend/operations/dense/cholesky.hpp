/// \file
/// Launches the parts of a Cholesky factorization that are not products.
#pragma once

#include <perch/backend/operations/dense/factor.hpp>
#include <perch/backend/operations/dense/program.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <cstddef>
#include <utility>

namespace perch::detail::dense {

// clang-format off
inline constexpr kernel_family cholesky_family{
    "dense_cholesky",
    {"cholesky_leaf"},
    {common_source,
#include <perch/kernels/dense/cholesky_cpu.cl>
    }};

inline constexpr kernel_family cholesky_tiles_family{
    "dense_cholesky_tiles",
    {"cholesky_tiles"},
    {common_source, counts_source,
#include <perch/kernels/dense/cholesky_gpu.cl>
    }};
// clang-format on

inline void launch_cholesky_leaf(const resident& a) {
  dense_kernels(cholesky_family, a)
      .enqueue("cholesky_leaf", {1, true}, {a.at.rows, {a, access::update}});
}

/// The elements, all zeros at first, with which the tiles of a matrix of so many rows are counted.
inline std::size_t tile_counter_elements(std::size_t rows) { return round_up(rows, leaf) + leaf; }

inline bool goes_by_tiles(const resident& a) {
  return dense_kernels(cholesky_tiles_family, a).shape.has_whole_warps();
}

/// Whether a matrix is one block of tiles, and so small that its copy's launch would count.
inline bool spares_cholesky_copy(const resident& a) {
  return a.device->link.can.groups_may_wait && !a.at.empty() && a.at.rows <= 256 &&
         goes_by_tiles(a);
}

/// Finishes blocks of rows of a factor, on a device that `goes_by_tiles`.
class cholesky_launcher {
 public:
  /// \param a The whole matrix.
  /// \param zeros Has its `tile_counter_elements`.
  /// \param roots Gets a copy of the factor's diagonal.
  cholesky_launcher(const resident& a, resident zeros, resident roots)
      : kernels_(cholesky_tiles_family, a),
        a_(a),
        roots_(std::move(roots)),
        counters_(std::move(zeros)) {}

  /// The rows of the next block, when so many are left. Groups that can wait overlap the rows of a
  /// block, and products are quicker only where there are many.
  [[nodiscard]] std::size_t height_for(std::size_t rows) const {
    const capabilities& can = a_.device->link.can;
    if (!can.groups_may_wait) {
      return block_for(can, a_.at.rows);
    }
    return rows <= 3072 ? round_up(rows, leaf) : 512;
  }

  /// Takes the rows from `first` up to `end`, from which the products of all earlier ones have been
  /// subtracted. Every row must have its turn, in order.
  /// \param given Has those rows as they are now.
  void finish_rows(std::size_t first, std::size_t end, const resident& given) {
    const std::size_t size = a_.at.rows;
    end = std::min(end, size);
    const std::size_t height = round_up(end - first, leaf);
    resident corners = scratch_on(*a_.device, height * leaf * facts(a_.type).bytes);
    corners.at = dense_window(height, leaf, false);

    const std::size_t first_task = launched_;
    const auto launch = [&](std::size_t tasks) {
      const auto terms = static_cast<double>(tasks * leaf * leaf * height);
      kernels_.enqueue("cholesky_tiles",
                       {.groups = tasks, .effort = effort::of_multiplications(4 * terms, a_.type)},
                       {size,
                        first / leaf,
                        first_task,
                        given,
                        {a_, access::update},
                        {corners, launched_ == first_task ? access::overwrite : access::update},
                        {roots_, access::update},
                        {counters_, access::update}});
      launched_ += tasks;
    };
    std::size_t tasks = 1;  // The first corner.
    for (std::size_t top = first; top < end; top += leaf) {
      if (!a_.device->link.can.groups_may_wait) {
        launch(std::exchange(tasks, 0));
      }
      tasks += divide_up(size - top, leaf) + (top + leaf < end ? 1 : 0);
    }
    launch(tasks);
  }

 private:
  dense_kernels kernels_;
  resident a_;
  resident roots_;
  resident counters_;
  std::size_t launched_ = 0;  ///< Tasks.
};

}  // namespace perch::detail::dense
