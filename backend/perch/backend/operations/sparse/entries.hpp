/// \file
/// The entries of a sparse matrix in the order of another pattern.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/operations/operation.hpp>

#include <cstdint>

namespace perch::detail {

/// A `rewrite_rule`, which moves each `entry_pick_operation` below what is element-wise.
PERCH_DECL node_index sink_picks(planning& graph, node_index root);

/// A gather of its first operand at the 32-bit positions in its second. Other operands are ignored.
/// It gathers from the leaves of a formula, so `M + dt * K` needs no temporary for `dt * K`.
class entry_pick_operation final : public operation {
 public:
  enum class reach : std::uint8_t {
    in_place,  ///< Each element stays where it is, and there are no positions.
    all,
    some,  ///< The position `UINT32_MAX` gives zero.
  };

  constexpr explicit entry_pick_operation(reach how)
      : operation({.name = "a sparse matrix's entries", .rewrite = sink_picks}), picks(how) {}

  reach picks;

  [[nodiscard]] PERCH_DECL window validate(const linked_node& value) const override;
  [[nodiscard]] PERCH_DECL term_index emit(const emission& wanted) const override;
};

/// Hands several arrays to an operation as one operand. It has no elements of its own.
class bundle_operation final : public operation {
 public:
  constexpr bundle_operation() : operation({.name = "a bundle of arrays"}) {}

  [[nodiscard]] PERCH_DECL window validate(const linked_node& value) const override;
  [[nodiscard]] PERCH_DECL term_index emit(const emission& wanted) const override;
};

namespace operations {

inline constexpr entry_pick_operation pick_in_place{entry_pick_operation::reach::in_place};
inline constexpr entry_pick_operation pick_all{entry_pick_operation::reach::all};
inline constexpr entry_pick_operation pick_some{entry_pick_operation::reach::some};
inline constexpr bundle_operation bundle;

}  // namespace operations
}  // namespace perch::detail
