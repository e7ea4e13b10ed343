/// \file
/// The descriptor of an operation: all that validation, the planner and partitions know of it.
/// docs/adding-an-operation.md walks through two of them.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/error.hpp>
#include <perch/backend/operations/node.hpp>
#include <perch/backend/operations/planning.hpp>
#include <perch/backend/text.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace perch::detail {

class device_context;
struct reducer;
struct statement;
class procedure;

/// How a function lets a factor out of a product, as `prod(2 * A, B)` becomes `2 * prod(A, B)`.
enum class linearity : std::uint8_t { none, in_first, in_each };

/// Gives the root of an equal graph that is cheaper to run. It only ever adds nodes.
using rewrite_rule = node_index (*)(planning&, node_index root);

/// Throws unless the elements of a node are indices into `size` elements.
using index_check = void (*)(const statement&, node_index indices, std::size_t size);

struct operation_traits {
  std::string_view name;
  bool elementwise = false;  ///< An element needs only its operands' elements at the same place.
  bool stored = false;       ///< A leaf whose elements lie in memory.
  bool costly = false;       ///< Dearer than a load, so not to be repeated along a broadcast.
  linearity linear = linearity::none;
  index_check checks_indices = nullptr;  ///< For a second operand that indexes the first.
  bool sets_rows = false;                ///< The rows of its node are given, not inferred.
  bool divisible = false;  ///< A part of its value follows from parts of its operands.
  std::optional<std::uint8_t> shared_by_parts = {};  ///< The operand that each part needs all of.
  rewrite_rule rewrite = nullptr;                    ///< Applied once to a graph that holds it.
  bool multiplies = false;  ///< The product of its two operands, as matrices.
};

/// How an operation sums across a division: each piece gives a partial result, and those merge.
struct summation {
  const reducer* merged_by;
  along first_cut;                ///< In which direction the first operand is cut,
  along other_cut;                ///< and the others.
  bool either_direction = false;  ///< Cutting all operands along their columns will do too.
  bool first_decides = false;     ///< Unless the first operand is divided, the others are gathered.
  const operation* extreme = nullptr;  ///< If the result is an index, what gives the value there.
};

class operation {
 public:
  operation_traits is;

  /// Checks the types, ranks and shapes of a node's operands against the node's own type and rank.
  /// \return The node's shape.
  [[nodiscard]] virtual window validate(const linked_node& value) const = 0;

  /// Adds the terms that give the node's elements to a formula.
  [[nodiscard]] virtual term_index emit(const emission& wanted) const = 0;

  /// If the value is only another view of its operand's elements, which those are.
  [[nodiscard]] virtual std::optional<window> view_of(const window& /*elements*/) const {
    return {};
  }

  /// If the elements are indices that need no check, a number that all of them are below.
  [[nodiscard]] virtual std::optional<std::size_t> index_bound(const linked_node& /*value*/) const {
    return {};
  }

  /// What a part of a divisible value needs of its operand number `n`.
  [[nodiscard]] PERCH_DECL virtual index_ranges needed(const linked_node& value, std::size_t n,
                                                       const index_ranges& part) const;

  [[nodiscard]] virtual std::optional<summation> summation_of(const linked_node& /*value*/) const {
    return {};
  }

  /// The device on which the operand is evaluated, if that is not the statement's.
  [[nodiscard]] virtual device_context* placement() const { return nullptr; }

  /// For a descriptor that is made at run time: a number that it shares only with those that are
  /// planned and launched alike. With one, plans are remembered, and keep the descriptor alive.
  [[nodiscard]] virtual std::optional<std::uint64_t> identity() const { return {}; }

  [[nodiscard]] virtual const procedure* as_procedure() const { return nullptr; }

 protected:
  constexpr explicit operation(const operation_traits& traits) : is(traits) {}
  constexpr operation(const operation&) = default;
  constexpr operation& operator=(const operation&) = default;
  ~operation() = default;

  /// Refuses a graph that no typed expression could have built.
  PERCH_DECL void require(bool holds, const char* rule) const;

  /// The only operand, which has the node's element type.
  [[nodiscard]] PERCH_DECL const node& only_operand(const linked_node& value) const;
};

class command_list;

/// What the statements that follow a job may add to its kernel, in `fuse` and `record`.
struct kernel_room {
  bool outputs = false;  ///< More values, which it computes and stores once for each element.
  bool totals = false;   ///< Totals along its one row, in the type of its body.
  const reducer* reduction = nullptr;  ///< If it only reduces its body, which others can do too.
  bool reduces_rows = false;
};

/// An operation with a kernel of its own. A job has room for one, and whatever is element-wise on
/// its result joins that kernel.
class kernel_operation : public operation {
 public:
  /// Fills in the job's body and arrays.
  virtual void describe(const emission& wanted, job& host) const = 0;

  virtual void launch(command_list& out, job& work) const = 0;

  /// Whether its kernel can reduce the rows of a body that takes its value, which is then never
  /// stored. If so, this fills in the job's arrays.
  [[nodiscard]] virtual bool feeds(const emission& /*wanted*/, job& /*reduction*/) const {
    return false;
  }

  /// Launches a reduction that it feeds.
  virtual void launch_feeding(command_list& /*out*/, job& /*work*/, const reducer& /*how*/) const {}

  /// Whether the kernel has read its body at (i, j) by the time that it stores there.
  [[nodiscard]] virtual bool reads_in_step() const { return false; }

  [[nodiscard]] virtual kernel_room room(const job& /*work*/) const { return {}; }

  [[nodiscard]] virtual bool needs_kernel(const emission& wanted) const {
    return !wanted.operand(0).at.empty();
  }

  /// The elements of the result, if that needs no kernel.
  [[nodiscard]] virtual term_index emit_without_kernel(const emission& wanted) const {
    return wanted.zero();
  }

  [[nodiscard]] PERCH_DECL term_index emit(const emission& wanted) const final;

 protected:
  using operation::operation;
  constexpr kernel_operation(const kernel_operation&) = default;
  constexpr kernel_operation& operator=(const kernel_operation&) = default;
  ~kernel_operation() = default;
};

}  // namespace perch::detail
