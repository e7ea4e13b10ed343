/// \file
/// Launches the parts of a Cholesky factorization that are not products.
#pragma once

#include <perch/backend/operations/dense/program.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <cstddef>

namespace perch::detail::dense {

// clang-format off
inline constexpr kernel_family cholesky_family{
    "dense_cholesky",
    {"cholesky_leaf"},
    {common_source,
#include <perch/kernels/dense/cholesky_cpu.cl>
    }};

inline constexpr kernel_family cholesky_rows_family{
    "dense_cholesky_rows",
    {"cholesky_rows"},
    {common_source,
#include <perch/kernels/dense/cholesky_gpu.cl>
    }};
// clang-format on

inline void launch_cholesky_leaf(const resident& a) {
  dense_kernels(cholesky_family, a)
      .enqueue("cholesky_leaf", {1, true}, {a.at.rows, {a, access::update}});
}

/// Finishes the rows of a factor, `leaf` of them in each launch.
class cholesky_launcher {
 public:
  /// \param a The whole matrix.
  explicit cholesky_launcher(const resident& a) : kernels_(cholesky_rows_family, a), a_(a) {}

  [[nodiscard]] bool suits_device() const { return kernels_.shape.has_whole_warps(); }

  /// Takes the rows from `first` up to `end`, from which the products of all earlier ones have been
  /// subtracted. Every row must have its turn, in order.
  void finish_rows(std::size_t first, std::size_t end) {
    if (!corners_.held) {
      corners_ = scratch_on(*a_.device, 2 * leaf * leaf * facts(a_.type).bytes);
      corners_.at = dense_window(2 * leaf, leaf, false);
    }
    for (std::size_t j = first; j < std::min(end, a_.at.rows); j += leaf) {
      const std::size_t cols = a_.at.cols - j;
      const resident rows = from(first, j);
      const resident earlier = j == 0 ? resident() : from(j - leaf, j - leaf);
      kernels_.enqueue("cholesky_rows", {std::max<std::size_t>(divide_up(cols, leaf) - 1, 1), true},
                       {j - first,
                        cols,
                        j / leaf % 2,
                        {rows, access::update},
                        {corners_, j == 0 ? access::overwrite : access::update},
                        {earlier, access::update}});
    }
  }

 private:
  [[nodiscard]] resident from(std::size_t top, std::size_t left) const {
    resident part = a_;
    part.at.offset += top * a_.at.down + left * a_.at.across;
    return part;
  }

  dense_kernels kernels_;
  resident a_;
  resident corners_;
};

}  // namespace perch::detail::dense
