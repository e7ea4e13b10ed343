/// \file
/// Selection by a mask, which is first packed into bits and counted.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/operations/operation.hpp>

namespace perch::detail {

/// A vector or matrix of ones and zeros, row by row, as the bits of 32-bit words.
class pack_mask_operation final : public kernel_operation {
 public:
  constexpr pack_mask_operation() : kernel_operation({.name = "a mask"}) {}

  [[nodiscard]] PERCH_DECL window validate(const linked_node& value) const override;

  PERCH_DECL void describe(const emission& wanted, job& host) const override;

  PERCH_DECL void launch(command_list& out, job& work) const override;
};

/// The elements whose bits are set or, if its node is a matrix, the rows. Its other operands are
/// the words, and how many bits are set up to the end of each. The rows of its node are that total.
class compress_operation final : public kernel_operation {
 public:
  constexpr explicit compress_operation(bool of_rows)
      : kernel_operation({.name = "compress", .costly = true, .sets_rows = true}),
        of_rows_(of_rows) {}

  [[nodiscard]] PERCH_DECL window validate(const linked_node& value) const override;

  PERCH_DECL void describe(const emission& wanted, job& host) const override;

  PERCH_DECL void launch(command_list& out, job& work) const override;

 private:
  bool of_rows_;
};

namespace operations {

inline constexpr pack_mask_operation pack_mask;
inline constexpr compress_operation compress_elements{false};
inline constexpr compress_operation compress_rows{true};

}  // namespace operations
}  // namespace perch::detail
