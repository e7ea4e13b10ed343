/// \file
/// The bodies of `formula.hpp`.
#pragma once

#include <perch/backend/operations/formula.hpp>

#include <algorithm>
#include <limits>
#include <utility>

namespace perch::detail {

bool term::loads_matrix() const {
  return kind == term_kind::load && source.at.down != 0 && source.at.across != 0;
}

bool term::walks() const { return kind == term_kind::load || kind == term_kind::position; }

term_index formula::add(const term& added) {
  if (terms.size() == std::numeric_limits<term_index>::max()) {
    fail<error>({"a statement has too many operations for one kernel: split it"});
  }
  terms.reserve(8);
  terms.push_back(added);
  return static_cast<term_index>(terms.size() - 1);
}

element_type formula::type() const {
  return outputs.empty() ? terms[values.front()].source.type : outputs.front().type;
}

bool formula::is_costly() const {
  return std::ranges::any_of(
      terms, [](const term& each) { return each.applied != nullptr && each.applied->costly; });
}

void formula::transpose() {
  std::swap(rows, cols);
  for_each_window([](window& at) { at = at.transposed(); });
}

void formula::flatten() {
  bool possible = !index || outputs.empty() || rows == 1;  // A scatter moves rows as they are.
  for_each_window([&](const window& at) { possible = possible && at.is_one_run(); });
  if (possible) {
    cols *= rows;
    rows = 1;
    for_each_window([&](window& at) { at = {at.offset, 1, cols, 0, at.across}; });
  }
}

int formula::loads_running(bool down) const {
  int count = 0;
  for (const term& each : terms) {
    count += each.loads_matrix() && each.crosses() == down ? 1 : 0;
  }
  return count;
}

}  // namespace perch::detail
