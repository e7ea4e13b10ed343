/// \file
/// Carries out a statement that has divided operands or a divided target, as ordinary statements.
///
/// First whatever cannot be computed piece by piece is replaced by its value. What remains is
/// narrowed to each piece of the target, on the device that owns that piece.
#pragma once

#include <perch/backend/entry.hpp>
#include <perch/backend/sequence.hpp>
#include <perch/evaluation/divided/contract.hpp>
#include <perch/evaluation/divided/division.hpp>
#include <perch/evaluation/divided/launch_pieces.hpp>
#include <perch/evaluation/divided/narrow.hpp>
#include <perch/evaluation/divided/row_blocks.hpp>
#include <perch/evaluation/evaluate.hpp>

#include <cstddef>
#include <memory>
#include <utility>

namespace perch::detail {

class spreader {
 public:
  /// \param device Where to compute what cannot be divided.
  /// \param results Gets the values to which the statement comes to refer.
  spreader(statement& work, device_context& device, sequence<tensor>& results, const team* members)
      : work_(work), device_(device), results_(results), members_(members) {}

  /// Writes the value of a node to the blocks of `target`.
  void assign(const row_blocks& target, node_index root) {
    root_ = root;
    make_divisible(root);
    fill(target, root);
  }

  /// Leaves no divided leaf under `root`, for an ordinary target.
  void bring_together(node_index root) {
    root_ = root;
    make_divisible(root);
    collect(root);
  }

 private:
  [[nodiscard]] node at(node_index index) const { return work_.nodes[index]; }

  [[nodiscard]] static bool is_definite(const node& value) {
    return value.at.rows != any_extent && value.at.cols != any_extent;
  }

  void make_divisible(node_index index) {
    const node value = at(index);
    if (value.op.kind == node_kind::elsewhere) {
      spreader(work_, *value.op.device, results_, members_).bring_together(value.child[0]);
    } else {
      for (const node_index child : value.children()) {
        make_divisible(child);
      }
    }
    if (const contraction sums(work_, index); sums.is_divided()) {
      tensor merged = sums.value_on(device_);
      replace(unrounded(work_, index), std::move(merged));
    } else if (!is_divisible(value)) {
      for (const node_index child : value.children()) {
        collect(child);
      }
      // One member alone may have an index that is out of range.
      agreed(value.op.kind == node_kind::gather ? members_ : nullptr,
             [&] { settle(work_, index, device_, results_); });
      if (at(index).op.kind != node_kind::load) {
        const node_index stored = to_store(index);
        replace(stored, evaluate_node(work_, stored, device_));
      }
    } else if (value.op.kind == node_kind::product || value.op.kind == node_kind::as_rows) {
      // Every piece needs all of this operand, so its own devices compute it, and only once.
      store_divided(value.child[value.op.kind == node_kind::product ? 1 : 0]);
    }
  }

  /// Only the root of the statement is rounded to its type.
  node_index to_store(node_index index) { return index == root_ ? index : unrounded(work_, index); }

  /// \return The leaf that stands for the node's value, if that is divided.
  node_index store_divided(node_index wanted) {
    const sequence<const division*> found = divisions_of(work_, wanted, along::rows);
    const divided* const leaf = as_divided(at(wanted));
    if (found.empty() || !is_definite(at(wanted)) || (leaf != nullptr && leaf->is_stored())) {
      return wanted;
    }
    const node_index index = to_store(wanted);
    const node value = at(index);
    const auto stored = std::make_shared<const row_blocks>(
        *found.front(), value.at.cols, tensor_type{value.op.type, value.op.rank});
    fill(*temporaries_.push_back(stored), index);
    forget(index);
    work_.nodes[index] = {.op = {.kind = node_kind::procedure,
                                 .type = value.op.type,
                                 .rank = value.op.rank,
                                 .steps = stored.get()},
                          .at = stored->shape()};
    return index;
  }

  void fill(const row_blocks& target, node_index root) {
    const division& rows = target.rows();
    piece_inputs inputs;
    sequence<piece> pieces;
    for (const share& own : pieces_of(rows, divisions_of(work_, root, along::rows))) {
      const area part{{own.first, own.count, &rows}, {0, target.shape().cols}};
      piece made;
      const node_index top = narrow(work_, root, part, *own.device, made.work, inputs);
      if (part.rows.count != 0 && part.cols.count != 0) {
        infer_shapes(made.work);
        made.assign(target.in_block(rows.owner_of(own.first), part), top);
        pieces.push_back(std::move(made));
      }
    }
    launch_pieces(pieces);
  }

  /// Replaces the largest subtrees that have divided rows by their values on the statement's
  /// device.
  void collect(node_index index) {
    const node value = at(index);
    const sequence<const division*> found = divisions_of(work_, index, along::rows);
    if (is_definite(value) && !found.empty() && found.front()->members) {
      const node_index leaf = store_divided(index);
      replace(leaf, at(leaf).op.steps->run(device_));
    } else if (is_definite(value) && !found.empty()) {
      const node_index stored = to_store(index);
      replace(stored, computed_here(stored, found));
    } else if (as_divided(value) != nullptr) {
      replace(index, value.op.steps->run(device_));
    } else {
      for (const node_index child : value.children()) {
        collect(child);
      }
    }
  }

  /// Takes one piece after another, so that the replicas of each can make room for the next.
  tensor computed_here(node_index index, const sequence<const division*>& found) {
    const node value = at(index);
    tensor whole =
        allocate_tensor(device_, {value.op.type, value.op.rank}, value.at.rows, value.at.cols);
    const division one{{{0, value.at.rows, &device_}}, nullptr};
    piece_inputs inputs;
    for (const share& own : pieces_of(one, found)) {
      const area part = piece_of_node(value, along::rows, {own.first, own.count, &one});
      const tensor target = part.in(whole);
      statement narrowed;
      narrowed.assignments.push_back(
          {&target, narrow(work_, index, part, device_, narrowed, inputs)});
      infer_shapes(narrowed);
      launch_assignment(narrowed);
    }
    return whole;
  }

  void replace(node_index index, tensor value) {
    forget(index);
    work_.nodes[index] = load_node(results_.push_back(std::move(value)));
  }

  /// Nodes that are no longer reached must not lead to procedures.
  void forget(node_index index) {
    work_.nodes[index].op.steps = nullptr;
    for (const node_index child : work_.nodes[index].children()) {
      forget(child);
    }
  }

  statement& work_;
  device_context& device_;
  sequence<tensor>& results_;
  const team* members_;
  node_index root_ = 0;
  sequence<std::shared_ptr<const row_blocks>> temporaries_;
};

/// Validates a statement. Divided leaves have the same shape in all members of a team, so they need
/// to agree on the outcome only if something else has a shape too.
/// \param target The division of the left side, if it has one.
/// \return The team, if there is one.
inline const team* validate_divided(statement& work, const division* target) {
  const team* members = target != nullptr ? target->members.get() : nullptr;
  bool may_differ = target == nullptr && !work.assignments.empty();
  for (const node& each : work.nodes) {
    const divided* const leaf = as_divided(each);
    const team* const own = leaf != nullptr ? leaf->rows().members.get() : nullptr;
    may_differ = may_differ || (own == nullptr && each.arity == 0 && each.op.rank > 0) ||
                 (each.op.kind == node_kind::as_rows && each.op.count != any_extent);
    if (own != nullptr) {
      if (members != nullptr && !members->is(*own)) {
        fail<shape_error>({"a statement cannot mix containers of different communicators"});
      }
      members = own;
    }
  }
  agreed(may_differ ? members : nullptr, [&] {
    infer_shapes(work);
    check_targets(work);
  });
  return members;
}

/// A divided leaf that takes charge of the statements in which it stands.
template <std::derived_from<divided> Leaf>
class spreading final : public Leaf {
 public:
  using Leaf::Leaf;

  void spread(statement& work, node_index root, device_context& device,
              sequence<tensor>& results) const override {
    spreader(work, device, results, validate_divided(work, nullptr)).bring_together(root);
  }
};

/// Assigns the last node of a statement to divided elements.
PERCH_ENTRY inline void assign_divided(const row_blocks& target, statement& work) {
  refuse_if_forked();
  const auto root = static_cast<node_index>(work.nodes.size() - 1);
  const tensor shape{nullptr, target.shape(), target.type()};
  work.assignments.push_back({&shape, root});
  const team* const members = validate_divided(work, &target.rows());
  work.assignments.resize(0);
  sequence<tensor> results;
  spreader(work, target.home(), results, members).assign(target, root);
}

}  // namespace perch::detail
