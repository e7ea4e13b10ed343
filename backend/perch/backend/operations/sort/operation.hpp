/// \file
/// The elements of a vector, or of each column of a matrix, in order: all of them or the first few,
/// and their values or their positions.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/operations/operation.hpp>

#include <cstddef>
#include <optional>

namespace perch::detail {

struct sort_kind {
  bool descending = false;
  bool positions = false;  ///< It gives where the elements were, and not their values.
  bool partial = false;    ///< The rows of its node say how many it keeps.
  std::size_t bytes = 8;   ///< The elements are integers that have no higher byte set, or any.
};

class sort_operation final : public kernel_operation {
 public:
  constexpr explicit sort_operation(const sort_kind& kind)
      : kernel_operation({.name = "a sort", .costly = true, .sets_rows = kind.partial}),
        kind_(kind) {}

  [[nodiscard]] PERCH_DECL window validate(const linked_node& value) const override;

  [[nodiscard]] PERCH_DECL std::optional<std::size_t> index_bound(
      const linked_node& value) const override;

  PERCH_DECL void describe(const emission& wanted, job& host) const override;

  PERCH_DECL void launch(command_list& out, job& work) const override;

  [[nodiscard]] bool reads_in_step() const override { return true; }

 private:
  sort_kind kind_;
};

/// The positions of a sort's elements, as a by-product of the job that gives their values.
class origins_operation final : public operation {
 public:
  /// \param alone Gives the same positions where that job is another.
  constexpr origins_operation(const sort_operation& values, const sort_operation& alone)
      : operation(alone.is), values_(&values), alone_(&alone) {}

  [[nodiscard]] PERCH_DECL window validate(const linked_node& value) const override;

  [[nodiscard]] PERCH_DECL term_index emit(const emission& wanted) const override;

 private:
  const sort_operation* values_;
  const sort_operation* alone_;
};

/// The descriptors of one order.
struct sort_family {
  constexpr explicit sort_family(bool descending, bool partial = false, std::size_t bytes = 8)
      : values({descending, false, partial, bytes}),
        positions({descending, true, partial, bytes}),
        origins(values, positions) {}
  sort_family(const sort_family&) = delete;
  sort_family& operator=(const sort_family&) = delete;
  ~sort_family() = default;

  sort_operation values;
  sort_operation positions;
  origins_operation origins;
};

/// Makes the elements of a node the body of a job, rounded to their type as a store would.
PERCH_DECL void describe_keys(planning& planner, node_index elements, axes walk, job& host);

/// The ascending sort of integers below 2 to the power of `bits`, which skips their other bytes.
[[nodiscard]] PERCH_DECL const sort_family& sort_of_low_bits(std::size_t bits);

namespace operations {

inline constexpr sort_family ascending{false};
inline constexpr sort_family descending{true};
inline constexpr sort_family least{false, true};
inline constexpr sort_family greatest{true, true};

}  // namespace operations
}  // namespace perch::detail
