/// \file
/// Carries out a statement that has divided operands or a divided target, as ordinary statements.
///
/// First whatever cannot be computed piece by piece is replaced by its value. What remains is
/// narrowed to each piece of the target, on the device that owns that piece.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/evaluation/divided/division.hpp>
#include <perch/evaluation/divided/narrow.hpp>
#include <perch/evaluation/divided/row_blocks.hpp>

#include <concepts>

namespace perch::detail {

/// Validates a statement. Divided leaves have the same shape in all members of a team, so they need
/// to agree on the outcome only if something else has a shape too.
/// \param target The division of the left side, if it has one.
/// \return The team, if there is one.
PERCH_DECL const team* validate_divided(statement& work, const division* target);

/// Leaves no divided leaf under `root`, in a statement whose target is an ordinary one on `device`.
PERCH_DECL void bring_together(statement& work, node_index root, device_context& device);

/// A divided leaf that takes charge of the statements in which it stands.
template <std::derived_from<divided> Leaf>
class spreading final : public Leaf {
 public:
  using Leaf::Leaf;

  void spread(statement& work, node_index root, device_context& device) const override {
    bring_together(work, root, device);
  }
};

/// Assigns the last node of a statement to divided elements.
PERCH_DECL void assign_divided(const row_blocks& target, statement& work);

}  // namespace perch::detail
