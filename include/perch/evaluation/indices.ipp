/// \file
/// The bodies of `indices.hpp`.
#pragma once

#include <perch/backend/memory/storage.hpp>
#include <perch/backend/operations/map/function.hpp>
#include <perch/backend/operations/reduce/operation.hpp>
#include <perch/evaluation/evaluate.hpp>
#include <perch/evaluation/host_copy.hpp>
#include <perch/evaluation/indices.hpp>
#include <perch/evaluation/scope.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace perch::detail {

/// Negative indices count as huge ones. A whole container remembers the answer until it is next
/// written, so only its first use as indices waits.
inline std::uint64_t largest_index(statement work, node_index indices) {
  const node list = work[indices];
  const bool whole =
      list.source != nullptr && list.at.size() * facts(list.type).bytes == list.source->bytes();
  if (const scope* const open = this_scope();
      whole && open != nullptr && open->will_write(*list.source)) {
    before_direct_use();
  }
  const std::uint64_t version = whole ? list.source->version() : 0;
  if (const std::optional<std::uint64_t> known = whole ? list.source->recall() : std::nullopt) {
    return *known;
  }
  const node_index wide = work.add({&functions::convert, element_type::u64, list.rank}, {indices});
  const node_index root =
      work.add({&operations::reduce<reducers::max, true>, element_type::u64}, {wide});
  work.validate();
  std::uint64_t largest = 0;
  copy_to_host(evaluate_node(work, root, whole ? list.source->owner() : work.leftmost_device()),
               &largest);
  if (whole) {
    list.source->remember(version, largest);
  }
  return largest;
}

/// \param indexed Says what has `size` places, up to that number.
inline void refuse_if_beyond(std::uint64_t largest, std::size_t size, const char* indexed) {
  if (largest >= size) {
    const bool negative = largest > INT64_MAX;
    fail<shape_error>({"index ", negative ? "-" : "", negative ? 0 - largest : largest,
                       " is out of range for ", indexed, size});
  }
}

/// The check counts as a write, which keeps the users of the indices behind it.
inline void check_at_each_call(statement work, node_index indices, std::size_t size,
                               const char* indexed) {
  const node list = work[indices];
  tensor stored = list.source != nullptr
                      ? tensor(list.source->shared_from_this(), list.at, {list.type, list.rank})
                      : evaluate_node(work, indices, work.leftmost_device());
  std::vector<tensor> used;
  for (const node& each : work.nodes()) {
    if (each.source != nullptr && (list.source == nullptr || each.source == list.source)) {
      used.push_back({each.source->shared_from_this(), each.at, {each.type, each.rank}});
    }
  }
  run_in_turn({{std::move(stored)}, std::move(used), [size, indexed](auto read, auto /*written*/) {
                 statement now;
                 const node_index leaf = now.add(read.front());
                 refuse_if_beyond(largest_index(now, leaf), size, indexed);
               }});
}

void refuse_indices_beyond(const statement& work, node_index indices, std::size_t size,
                           const char* indexed) {
  const node& list = work[indices];
  if (list.op->view_of({})) {
    refuse_indices_beyond(work, list.child[0], size, indexed);
    return;
  }
  if (list.at.empty() || list.op->index_bound(work.linked(list)).value_or(SIZE_MAX) <= size) {
    return;
  }
  if (is_recording()) {
    check_at_each_call(work, indices, size, indexed);
  } else {
    refuse_if_beyond(largest_index(work, indices), size, indexed);
  }
}

void check_indices(const statement& work, node_index indices, std::size_t size) {
  refuse_indices_beyond(work, indices, size, "a vector of size ");
}

void check_line_indices(const statement& work, node_index indices, std::size_t size) {
  refuse_indices_beyond(work, indices, size, "a matrix whose size along it is ");
}

}  // namespace perch::detail
