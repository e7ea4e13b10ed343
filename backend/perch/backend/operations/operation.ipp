/// \file
/// The bodies of `operation.hpp`.
#pragma once

#include <perch/backend/operations/operation.hpp>

#include <cstddef>

namespace perch::detail {

index_ranges operation::needed(const linked_node& value, std::size_t n,
                               const index_ranges& part) const {
  return value.operand(n).rank == 0 ? index_ranges::all_of(value.operand(n).at) : part;
}

void operation::require(bool holds, const char* rule) const {
  if (!holds) {
    fail<error>({is.name, " needs ", rule});
  }
}

const node& operation::only_operand(const linked_node& value) const {
  require(value.self.arity == 1 && value.operand(0).type == value.self.type,
          "one operand of its own element type");
  return value.operand(0);
}

term_index kernel_operation::emit(const emission& wanted) const {
  if (!needs_kernel(wanted)) {
    return emit_without_kernel(wanted);
  }
  job* const host = wanted.host;
  if (host != nullptr && &wanted.to == &host->body && host->feeder == nullptr &&
      feeds(wanted, *host)) {
    host->feeder = this;
    return wanted.to.add({term_kind::fused, {0, {}, wanted.value.type}});
  }
  if (host == nullptr || host->fused != nullptr) {
    return wanted.planner.load_temporary(wanted.to, wanted.index, wanted.walk);
  }
  host->fused = this;
  host->rank = wanted.value.rank;
  host->turned = wanted.walk.is_turned();
  describe(wanted, *host);
  return wanted.to.add({term_kind::fused, {0, {}, wanted.value.type}});
}

}  // namespace perch::detail
