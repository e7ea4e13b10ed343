/// \file
/// The product of a sparse matrix and a dense vector or matrix.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/fingerprint.hpp>
#include <perch/backend/operations/operation.hpp>
#include <perch/backend/operations/product/operation.hpp>

#include <array>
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

  [[nodiscard]] window validate(const linked_node& value) const override {
    require(value.self.arity >= 3, "entries, a pattern and a dense factor");
    const node& entries = value.operand(0);
    const node& dense = value.operand(value.self.arity - 1U);
    require(entries.type == value.self.type && dense.type == value.self.type,
            "factors of its own element type");
    require(entries.rank == 1 && dense.rank > 0 && dense.rank == value.self.rank,
            "a dense factor of its own rank");
    return product_shape({.rank = 2, .at = {0, shape.rows, shape.cols}}, definite(dense));
  }

  void describe(const emission& wanted, job& host) const override {
    planning& planner = wanted.planner;
    const axes over = orient(host.body, wanted.operand(0).at, 1);
    host.body.values.push_back(planner.emit(host.body, wanted.value.child[0], over, nullptr));
    for (const node_index array : wanted.value.children().subspan(1)) {
      host.arrays.push_back(planner.in_memory(array, planner.at(array).type));
    }
  }

  void launch(command_list& out, job& work) const override { launcher_(out, work); }

  [[nodiscard]] kernel_room room(const job& work) const override {
    return {.outputs = true, .totals = work.rank == 1};
  }

  [[nodiscard]] std::optional<std::uint64_t> identity() const override {
    return fingerprint(std::array<std::uint64_t, 5>{reinterpret_cast<std::uintptr_t>(launcher_),
                                                    shape.rows, shape.cols, shape.pieces,
                                                    shape.longest_row});
  }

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
