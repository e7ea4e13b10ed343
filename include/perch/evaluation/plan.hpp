/// \file
/// What a statement comes to: jobs in order, and the memory that they work on.
#pragma once

#include <perch/backend/memory/storage.hpp>
#include <perch/backend/operations/job.hpp>
#include <perch/backend/operations/operation.hpp>
#include <perch/evaluation/overlap.hpp>

#include <cstddef>
#include <vector>

namespace perch::detail {

/// A container's storage or, without one, a temporary.
struct slot {
  storage* source = nullptr;
  std::size_t temporary_bytes = 0;
  std::size_t memory = 0;  ///< The number of the storage among those that a routine is given.
};

/// Only the last job writes to the targets. Every read of a container has a slot of its own.
struct plan {
  std::vector<slot> slots;
  std::size_t targets = 0;  ///< The slots that come first.
  std::vector<job> jobs;
};

/// Calls `visit(operand, in_step)` for all that a job reads. An operand is in step if each of its
/// elements is read only for the element of the result at the same (i, j).
template <class Visitor>
void for_each_input(job& work, const Visitor& visit) {
  const auto visit_terms = [&](formula& part, bool keeps_step) {
    for (term& each : part.terms) {
      if (each.reads()) {
        visit(each.source, keeps_step && each.kind == term_kind::load && !each.source.backwards);
      }
    }
  };
  visit_terms(work.result, !work.result.index);
  visit_terms(work.body, work.fused != nullptr && work.fused->reads_in_step());
  for (array_ref& array : work.arrays) {
    visit(array, false);
  }
}

/// The real factors of a complex product count in half elements.
inline window in_elements_of(const array_ref& input, element_type type) {
  if (facts(input.type).bytes == facts(type).bytes) {
    return input.at;
  }
  return {input.at.offset / 2, input.at.rows, input.at.cols / 2, input.at.down / 2, 1};
}

/// Whether the last job might read an element after it has been overwritten.
inline bool reads_own_output(plan& planned) {
  job& last = planned.jobs.back();
  bool found = false;
  for_each_input(last, [&](const array_ref& input, bool in_step) {
    const storage* const source = planned.slots[input.slot].source;
    for (const array_ref& output : last.result.outputs) {
      found = found || (source != nullptr && source == planned.slots[output.slot].source &&
                        !(in_step && input.at == output.at) &&
                        may_overlap(in_elements_of(input, output.type), output.at));
    }
  });
  return found;
}

}  // namespace perch::detail
