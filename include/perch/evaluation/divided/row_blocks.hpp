/// \file
/// The elements of a divided container: a row-major block for each share.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/memory/byte_runs.hpp>
#include <perch/evaluation/divided/division.hpp>
#include <perch/evaluation/tensor.hpp>

#include <cstddef>
#include <vector>

namespace perch::detail {

/// An ordinary statement would move all of a container of which it reads half or more.
PERCH_DECL void replicate_exactly(storage& source, const byte_runs& part, device_context& device);

/// As `copy_elements`, but only those elements move.
PERCH_DECL void copy_exactly(const tensor& from, const tensor& to);

class row_blocks : public divided {
 public:
  /// Elements of unspecified value.
  PERCH_DECL row_blocks(division rows, std::size_t cols, tensor_type type);

  [[nodiscard]] const division& rows() const override { return rows_; }
  [[nodiscard]] bool is_stored() const override { return true; }
  [[nodiscard]] window shape() const { return {0, rows_.rows(), cols_}; }
  [[nodiscard]] tensor_type type() const { return type_; }

  /// One for each share. Another process's has no storage.
  [[nodiscard]] const std::vector<tensor>& blocks() const { return blocks_; }

  /// Some rows of one block, by their numbers in the whole.
  [[nodiscard]] PERCH_DECL tensor in_block(std::size_t index, index_ranges part) const;

  PERCH_DECL void swap(row_blocks& other) noexcept;

  /// Copies all rows to the host. In a team, every member gets them.
  PERCH_DECL void copy_to(std::byte* host) const;

  /// Copies this process's rows from all of them on the host.
  PERCH_DECL void copy_from(const std::byte* host) const;

  [[nodiscard]] PERCH_DECL tensor run(device_context& device) const override;

  /// A part that lies in one block is read where it is. Any other is first put together.
  PERCH_DECL node_index lower_part(const index_ranges& part, device_context& device, statement& out,
                                   piece_inputs& inputs) const override;

 private:
  /// In a team, `part` is the whole.
  [[nodiscard]] PERCH_DECL tensor assemble(const index_ranges& part, device_context& device) const;

  division rows_;
  std::size_t cols_;
  tensor_type type_;
  std::vector<tensor> blocks_;
};

}  // namespace perch::detail
