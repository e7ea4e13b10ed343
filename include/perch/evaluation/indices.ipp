/// \file
/// The bodies of `indices.hpp`.
#pragma once

#include <perch/backend/memory/storage.hpp>
#include <perch/backend/operations/map/function.hpp>
#include <perch/backend/operations/reduce/operation.hpp>
#include <perch/evaluation/evaluate.hpp>
#include <perch/evaluation/host_copy.hpp>
#include <perch/evaluation/indices.hpp>
#include <perch/evaluation/launch.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>

namespace perch::detail {

/// Negative indices count as huge ones. A whole container remembers the answer until it is next
/// written, so only its first use as indices waits.
inline std::uint64_t largest_index(statement work, node_index indices) {
  const node list = work[indices];
  const bool whole =
      list.source != nullptr && list.at.size() * facts(list.type).bytes == list.source->bytes();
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
  if (const std::uint64_t largest = largest_index(work, indices); largest >= size) {
    const bool negative = largest > INT64_MAX;
    fail<shape_error>({"index ", negative ? "-" : "", negative ? 0 - largest : largest,
                       " is out of range for ", indexed, size});
  }
}

void check_indices(const statement& work, node_index indices, std::size_t size) {
  refuse_indices_beyond(work, indices, size, "a vector of size ");
}

void check_line_indices(const statement& work, node_index indices, std::size_t size) {
  refuse_indices_beyond(work, indices, size, "a matrix whose size along it is ");
}

}  // namespace perch::detail
