/// \file
/// The product of a sparse matrix and a dense vector or matrix.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/operations/operation.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>

namespace perch::detail {

/// What a sparse product must know of its sparse factor, beside the arrays.
struct sparse_shape {
  std::size_t rows = 0;
  std::size_t cols = 0;
  std::size_t pieces = 0;  ///< The tiles that hold only part of a row.
  std::size_t longest_row = 0;
};

/// Its operands are the entries, which become the job's body, and then the arrays: those of the
/// pattern, and last the dense factor.
class sparse_product_operation final : public kernel_operation {
 public:
  /// \param launcher The one for the matrix's format.
  sparse_product_operation(const sparse_shape& factor, job_launcher launcher)
      : kernel_operation({.name = "a sparse product"}), shape(factor), launcher_(launcher) {}

  sparse_shape shape;

  [[nodiscard]] PERCH_DECL window validate(const linked_node& value) const override;

  PERCH_DECL void describe(const emission& wanted, job& host) const override;

  void launch(command_list& out, job& work) const override { launcher_(out, work); }

  [[nodiscard]] kernel_room room(const job& work) const override {
    return {.outputs = true, .totals = work.rank == 1};
  }

  [[nodiscard]] PERCH_DECL std::optional<std::uint64_t> identity() const override;

 private:
  job_launcher launcher_;
};

/// For the launchers of `sparse_product_operation`.
inline const sparse_shape& sparse_shape_of(const job& work) {
  return static_cast<const sparse_product_operation*>(work.fused)->shape;
}

PERCH_DECL void launch_rows_times_vector(command_list& out, job& work);
PERCH_DECL void launch_rows_times_vector_precisely(command_list& out, job& work);
PERCH_DECL void launch_slices_times_vector(command_list& out, job& work);
PERCH_DECL void launch_rows_times_matrix(command_list& out, job& work);
PERCH_DECL void launch_blocks(command_list& out, job& work, std::size_t size);

template <std::size_t Size>
void launch_blocks_times_vector(command_list& out, job& work) {
  launch_blocks(out, work, Size);
}

}  // namespace perch::detail
