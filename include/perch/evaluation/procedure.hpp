/// \file
/// The operations whose values are computed before the rest of their statement is planned.
#pragma once

#include <perch/backend/operations/operation.hpp>
#include <perch/evaluation/graph.hpp>
#include <perch/evaluation/tensor.hpp>

#include <cstdint>
#include <optional>

namespace perch::detail {

class divided;

/// An operation that is replaced by a load of its value, and so never reaches the planner.
class replaced_operation : public operation {
 public:
  virtual ~replaced_operation() = default;

  [[nodiscard]] term_index emit(const emission& wanted) const final {
    require(false, "to be computed before its statement is planned");
    return wanted.zero();
  }

 protected:
  using operation::operation;
};

/// A leaf that takes more than kernels in a row, such as the solution of a system.
class procedure : public replaced_operation {
 public:
  /// The device of its leftmost container.
  [[nodiscard]] virtual device_context& home() const = 0;

  /// The value, for a statement that runs on `device`.
  [[nodiscard]] virtual tensor run(device_context& device) const = 0;

  /// Lets a value that lies on several devices replace the work above it, up to `root`, by loads,
  /// so that it need not be brought together.
  virtual void spread(statement& /*work*/, node_index /*root*/, device_context& /*device*/) const {}

  /// Itself, if its rows are divided among devices.
  [[nodiscard]] virtual const divided* as_divided() const { return nullptr; }

  /// Whether it is known to be nothing but statements, which a recording can repeat.
  [[nodiscard]] virtual bool can_be_recorded() const { return false; }

  [[nodiscard]] window validate(const linked_node& value) const final { return value.self.at; }
  [[nodiscard]] const procedure* as_procedure() const final { return this; }

 protected:
  explicit procedure(bool divisible = false)
      : replaced_operation({.name = "a procedure", .sets_rows = true, .divisible = divisible}) {}
};

/// The operand, evaluated on another device.
class placed_operation final : public replaced_operation {
 public:
  explicit placed_operation(device_context& device)
      : replaced_operation({.name = "on"}), device_(&device) {}

  [[nodiscard]] window validate(const linked_node& value) const override {
    const node& moved = only_operand(value);
    require(moved.rank == value.self.rank, "an operand of its own rank");
    return {0, definite(moved).at.rows, moved.at.cols};
  }

  [[nodiscard]] device_context* placement() const override { return device_; }

  /// Its node is gone by the time that a statement is planned.
  [[nodiscard]] std::optional<std::uint64_t> identity() const override { return 0; }

 private:
  device_context* device_;
};

}  // namespace perch::detail
