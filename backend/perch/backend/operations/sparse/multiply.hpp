/// \file
/// The values of the product of two sparse matrices, whose pattern is known.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/operations/operation.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace perch::detail {

/// Rows of a product that have at most 2^`bits` terms each. They stand together in a list of rows.
struct row_class {
  std::size_t bits;
  std::size_t first;
  std::size_t end;
};

/// Its operands are the entries of both factors, the sums for the wide rows, and a bundle of
/// arrays.
class sparse_multiply_operation final : public kernel_operation {
 public:
  /// The arrays in the bundle.
  enum : std::uint8_t {
    left_starts,
    left_columns,
    right_starts,
    right_columns,
    starts,
    columns,
    order,   ///< The list of rows.
    places,  ///< Where the sums of the wide rows go.
    array_count
  };

  /// \param right_length The mean length of the right factor's rows.
  sparse_multiply_operation(std::vector<row_class> classes, std::size_t right_length)
      : kernel_operation({.name = "a product of sparse matrices"}),
        classes_(std::move(classes)),
        right_length_(right_length) {}

  [[nodiscard]] const std::vector<row_class>& classes() const { return classes_; }

  [[nodiscard]] PERCH_DECL window validate(const linked_node& value) const override;
  PERCH_DECL void describe(const emission& wanted, job& host) const override;
  PERCH_DECL void launch(command_list& out, job& work) const override;
  [[nodiscard]] PERCH_DECL std::optional<std::uint64_t> identity() const override;

 private:
  PERCH_DECL void multiply_into(std::size_t slot, command_list& out, const job& work) const;

  std::vector<row_class> classes_;
  std::size_t right_length_;
};

}  // namespace perch::detail
