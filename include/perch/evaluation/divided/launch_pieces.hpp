/// \file
/// Launches the pieces of a divided statement as if they were one.
#pragma once

#include <perch/backend/transfer/in_background.hpp>
#include <perch/evaluation/divided/row_blocks.hpp>
#include <perch/evaluation/host_copy.hpp>
#include <perch/evaluation/launch.hpp>
#include <perch/evaluation/migrate.hpp>
#include <perch/evaluation/statement.hpp>

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

namespace perch::detail {

/// An ordinary statement on one device, which writes some rows of blocks.
struct piece {
  statement work;
  std::vector<tensor> targets;  ///< Those of its assignments, which do not point to them yet.

  void assign(tensor target, node_index root) {
    targets.push_back(std::move(target));
    work.assignments.push_back({.target = nullptr, .root = root});
  }

  [[nodiscard]] device_context& device() const { return targets.front().device(); }

  [[nodiscard]] bool writes(const node& leaf) const {
    return std::ranges::any_of(targets, [&](const tensor& target) {
      return target.data.get() == leaf.source && may_overlap(target.at, leaf.at);
    });
  }
};

/// Whether a piece reads what another one writes.
inline bool pieces_interfere(const std::vector<piece>& pieces) {
  return std::ranges::any_of(pieces, [&](const piece& reader) {
    return reader.work.any([&](const node& leaf) {
      return std::ranges::any_of(
          pieces, [&](const piece& writer) { return &writer != &reader && writer.writes(leaf); });
    });
  });
}

/// Sends each device just the parts of operands that its pieces read. Large parts travel side by
/// side, on threads of their own.
inline void fetch_operands(const std::vector<piece>& pieces) {
  constexpr std::size_t worth_a_thread = 1 << 20;
  std::vector<completion> under_way;
  for (const piece& each : pieces) {
    device_context& device = each.device();
    for (const node& leaf : each.work.nodes()) {
      const byte_runs part = cover(leaf.at, facts(leaf.type).bytes);
      if (leaf.source == nullptr || leaf.at.empty() || leaf.source->resident_on(device, part)) {
        continue;
      }
      const auto fetch = [source = leaf.source, part, &device] {
        replicate_exactly(*source, part, device);
      };
      if (part.bytes() < worth_a_thread || can_alias(leaf.source->owner(), device)) {
        failure_of(fetch);  // The launch meets the same failure, and reports it.
      } else {
        failure_of([&] { under_way.push_back(in_background(device, fetch)); });
      }
    }
  }
  for (const completion& transfer : under_way) {
    failure_of([&] { transfer.wait(); });
  }
}

/// Every piece has its operands, programs and memory before the first is enqueued. So the devices
/// start together, and a statement that is refused has changed nothing.
/// \param pieces None is empty or interferes with another, and their targets cannot migrate.
inline void launch_together(std::vector<piece>& pieces) {
  for (piece& each : pieces) {
    for (std::size_t n = 0; n < each.targets.size(); ++n) {
      each.work.assignments[n].target = &each.targets[n];
    }
  }
  if (scope* const open = this_scope()) {
    for (piece& each : pieces) {
      each.work.moves_exactly = true;
      open->add(each.work);
    }
    return;
  }
  fetch_operands(pieces);
  std::vector<ready_statement> all;
  all.reserve(pieces.size());
  for (piece& each : pieces) {
    all.emplace_back(each.work, each.device());
  }
  for (const ready_statement& each : all) {
    if (!each.submit()) {
      fail<error>({"a part of a partitioned container has left its device"});
    }
  }
}

/// The same for pieces of one assignment each that may interfere: the right side is read as it was
/// before the first.
inline void launch_pieces(std::vector<piece>& pieces) {
  std::vector<piece> copies(pieces_interfere(pieces) ? pieces.size() : 0);
  for (std::size_t n = 0; n < copies.size(); ++n) {
    tensor& target = pieces[n].targets.front();
    tensor value = allocate_tensor(target.device(), target.type, target.at.rows, target.at.cols);
    const node_index root = copies[n].work.add(value);
    copies[n].assign(std::exchange(target, std::move(value)), root);
  }
  launch_together(pieces);
  launch_together(copies);
}

}  // namespace perch::detail
