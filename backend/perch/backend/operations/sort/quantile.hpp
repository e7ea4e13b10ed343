/// \file
/// Quantiles: of all the elements of an operand, or of each column of a matrix.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/operations/operation.hpp>

#include <span>
#include <vector>

namespace perch::detail {

/// Its value has a row for each fraction and a column for each line, less the extents that its
/// node's rank leaves out.
class quantile_operation final : public kernel_operation {
 public:
  /// \param whole All the elements are one line.
  /// \throws error for a fraction that is not from 0 to 1.
  PERCH_DECL quantile_operation(std::span<const double> fractions, bool whole);

  [[nodiscard]] PERCH_DECL window validate(const linked_node& value) const override;

  PERCH_DECL void describe(const emission& wanted, job& host) const override;

  PERCH_DECL void launch(command_list& out, job& work) const override;

 private:
  std::vector<double> fractions_;
  bool whole_;
};

}  // namespace perch::detail
