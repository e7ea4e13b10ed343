/// \file
/// The bodies of `spread.hpp`.
#pragma once

#include <perch/evaluation/divided/contract.hpp>
#include <perch/evaluation/divided/launch_pieces.hpp>
#include <perch/evaluation/divided/spread.hpp>
#include <perch/evaluation/evaluate.hpp>
#include <perch/evaluation/preparation.hpp>

#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace perch::detail {

class spreader {
 public:
  /// \param device Where to compute what cannot be divided.
  spreader(statement& work, device_context& device, const team* members)
      : work_(work), device_(device), members_(members) {}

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
  [[nodiscard]] node at(node_index index) const { return work_[index]; }

  void make_divisible(node_index index) {
    const node value = at(index);
    if (device_context* const elsewhere = value.op->placement()) {
      spreader(work_, *elsewhere, members_).bring_together(value.child[0]);
    } else {
      for (const node_index child : value.children()) {
        make_divisible(child);
      }
    }
    if (const contraction sums(work_, index); sums.is_divided()) {
      tensor merged = sums.value_on(device_);
      work_.replace(unrounded(work_, index), std::move(merged));
    } else if (!value.op->is.divisible) {
      for (const node_index child : value.children()) {
        collect(child);
      }
      // One member alone may have an index that is out of range.
      agreed(value.op->is.checks_indices != nullptr ? members_ : nullptr,
             [&] { preparation::run(work_, index, device_); });
      if (!at(index).op->is.stored) {
        const node_index stored = to_store(index);
        work_.replace(stored, evaluate_node(work_, stored, device_));
      }
    } else if (const std::optional<std::uint8_t> shared = value.op->is.shared_by_parts) {
      // Every piece needs all of this operand, so its own devices compute it, and only once.
      store_divided(value.child[*shared]);
    }
  }

  /// Only the root of the statement is rounded to its type.
  node_index to_store(node_index index) { return index == root_ ? index : unrounded(work_, index); }

  /// \return The leaf that stands for the node's value, if that is divided.
  node_index store_divided(node_index wanted) {
    const std::vector<const division*> found = divisions_of(work_, wanted, along::rows);
    const divided* const leaf = as_divided(at(wanted));
    if (found.empty() || !at(wanted).is_definite() || (leaf != nullptr && leaf->is_stored())) {
      return wanted;
    }
    const node_index index = to_store(wanted);
    const node value = at(index);
    const auto stored = std::make_shared<const row_blocks>(*found.front(), value.at.cols,
                                                           tensor_type{value.type, value.rank});
    fill(*stored, index);
    work_.replace(index, procedure_call{stored, stored->type(), stored->shape()});
    return index;
  }

  void fill(const row_blocks& target, node_index root) {
    const division& rows = target.rows();
    piece_inputs inputs;
    std::vector<piece> pieces;
    for (const share& own : pieces_of(rows, divisions_of(work_, root, along::rows))) {
      const index_ranges part{{own.first, own.count, &rows}, {0, target.shape().cols}};
      piece made;
      const node_index top = narrow(work_, root, part, *own.device, made.work, inputs);
      if (part.rows.count != 0 && part.cols.count != 0) {
        made.work.validate();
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
    const std::vector<const division*> found = divisions_of(work_, index, along::rows);
    if (value.is_definite() && !found.empty() && found.front()->members) {
      const node_index leaf = store_divided(index);
      work_.replace(leaf, at(leaf).op->as_procedure()->run(device_));
    } else if (value.is_definite() && !found.empty()) {
      const node_index stored = to_store(index);
      work_.replace(stored, computed_here(stored, found));
    } else if (as_divided(value) != nullptr) {
      work_.replace(index, value.op->as_procedure()->run(device_));
    } else {
      for (const node_index child : value.children()) {
        collect(child);
      }
    }
  }

  /// Takes one piece after another, so that the replicas of each can make room for the next.
  tensor computed_here(node_index index, const std::vector<const division*>& found) {
    const node value = at(index);
    tensor whole = allocate_tensor(device_, {value.type, value.rank}, value.at.rows, value.at.cols);
    const division one{{{0, value.at.rows, &device_}}, nullptr};
    piece_inputs inputs;
    for (const share& own : pieces_of(one, found)) {
      const index_ranges part = piece_of_node(value, along::rows, {own.first, own.count, &one});
      const tensor target = part_of(whole, part);
      statement narrowed;
      narrowed.assignments.push_back(
          {&target, narrow(work_, index, part, device_, narrowed, inputs)});
      narrowed.validate();
      launch_assignment(narrowed);
    }
    return whole;
  }

  statement& work_;
  device_context& device_;
  const team* members_;
  node_index root_ = 0;
};

const team* validate_divided(statement& work, const division* target) {
  const team* members = target != nullptr ? target->members.get() : nullptr;
  bool may_differ = target == nullptr && !work.assignments.empty();
  for (const node& each : work.nodes()) {
    const divided* const leaf = as_divided(each);
    const team* const own = leaf != nullptr ? leaf->rows().members.get() : nullptr;
    const bool gives_shape = each.op->is.sets_rows && each.rank > 0 && each.at.rows != any_extent;
    may_differ = may_differ || (own == nullptr && gives_shape);
    if (own != nullptr) {
      if (members != nullptr && !members->is(*own)) {
        fail<shape_error>({"a statement cannot mix containers of different communicators"});
      }
      members = own;
    }
  }
  agreed(may_differ ? members : nullptr, [&] {
    work.validate();
    work.check_targets();
  });
  return members;
}

void bring_together(statement& work, node_index root, device_context& device) {
  spreader(work, device, validate_divided(work, nullptr)).bring_together(root);
}

void assign_divided(const row_blocks& target, statement& work) {
  refuse_if_forked();
  const node_index root = work.root();
  const tensor shape{nullptr, target.shape(), target.type()};
  work.assignments.push_back({&shape, root});
  const team* const members = validate_divided(work, &target.rows());
  work.assignments.resize(0);
  spreader(work, target.home(), members).assign(target, root);
}

}  // namespace perch::detail
