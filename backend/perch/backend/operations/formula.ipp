/// \file
/// The bodies of `formula.hpp`.
#pragma once

#include <perch/backend/operations/formula.hpp>

#include <algorithm>
#include <cstddef>
#include <limits>
#include <span>
#include <utility>
#include <vector>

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
  if (sums != 0 && !values.empty()) {
    return working_type(terms[values.back()].source.type);
  }
  return outputs.empty() ? terms[values.front()].source.type : outputs.front().type;
}

void formula::mark_needed(std::vector<bool>& marked, bool through_totals) const {
  for (std::size_t at = terms.size(); at-- > 0;) {
    const term& each = terms[at];
    if (marked[at] && (through_totals || each.kind != term_kind::total)) {
      for (const term_index operand : std::span(each.arguments).first(each.arity)) {
        marked[operand] = true;
      }
    }
  }
}

std::vector<std::size_t> formula::passes_before() const {
  std::vector<std::size_t> passes;
  for (const term& each : terms) {
    std::size_t most = 0;
    for (const term_index operand : std::span(each.arguments).first(each.arity)) {
      most = std::max(most, passes[operand]);
    }
    passes.push_back(most + (each.kind == term_kind::total ? 1 : 0));
  }
  return passes;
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
