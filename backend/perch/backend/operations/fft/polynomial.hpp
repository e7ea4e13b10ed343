/// \file
/// The values of a polynomial at the elements of a vector, which is a Vandermonde matrix's product.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/operations/operation.hpp>

namespace perch::detail {

/// Its operands are the points, and the coefficients from the constant one up.
class polynomial_operation final : public kernel_operation {
 public:
  constexpr polynomial_operation() : kernel_operation({.name = "a polynomial"}) {}

  [[nodiscard]] PERCH_DECL window validate(const linked_node& value) const override;

  PERCH_DECL void describe(const emission& wanted, job& host) const override;

  PERCH_DECL void launch(command_list& out, job& work) const override;

  [[nodiscard]] bool reads_in_step() const override { return true; }
};

namespace operations {

inline constexpr polynomial_operation polynomial;

}  // namespace operations
}  // namespace perch::detail
