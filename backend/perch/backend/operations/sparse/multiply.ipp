/// \file
/// The bodies of `multiply.hpp`.
#pragma once

#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/map/launch.hpp>
#include <perch/backend/operations/sparse/call.hpp>
#include <perch/backend/operations/sparse/multiply.hpp>
#include <perch/backend/operations/sparse/routines.hpp>

#include <algorithm>
#include <bit>

namespace perch::detail {
namespace sources {

// clang-format off
inline constexpr const char* sparse_multiply_values =
#include <perch/kernels/sparse/multiply_values.cl>
;
// clang-format on

}  // namespace sources

namespace families {

inline constexpr kernel_family sparse_multiply_values{
    "sparse_multiply_values",
    {"multiply_rows", "place_values"},
    {sources::sparse_routine, sources::sparse_multiply_values}};

}  // namespace families

window sparse_multiply_operation::validate(const linked_node& value) const {
  require(value.self.arity == 4 && value.self.rank == 1 && value.operand(3).arity == array_count,
          "three vectors and their patterns");
  for (std::size_t n = 0; n < 3; ++n) {
    require(value.operand(n).rank == 1 && value.operand(n).type == value.self.type,
            "factors of its own element type");
  }
  return {0, value.nodes[value.operand(3).child[columns]].at.rows, 1};
}

std::optional<std::uint64_t> sparse_multiply_operation::identity() const {
  std::uint64_t hash = mixed(fingerprint(is.name), right_length_);
  for (const row_class& taken : classes_) {
    hash = mixed(mixed(mixed(hash, taken.bits), taken.first), taken.end);
  }
  return hash;
}

/// The job's arrays are the two factors' entries and the bundle. With wide rows, their sums follow.
void sparse_multiply_operation::describe(const emission& wanted, job& host) const {
  planning& planner = wanted.planner;
  const auto add = [&](node_index array) {
    const element_type type = planner.at(array).type;
    const std::optional<window> stored = planner.stored_window(array);
    const bool has_gaps = stored && (stored->offset != 0 || stored->down != 1);
    host.arrays.push_back(has_gaps ? planner.materialize(array, false, type)
                                   : planner.in_memory(array, type));
  };
  add(wanted.value.child[0]);
  add(wanted.value.child[1]);
  const node bundle = wanted.operand(3);
  for (std::size_t n = 0; n < places; ++n) {
    add(bundle.child[n]);
  }
  if (!wanted.operand(2).at.empty()) {
    add(bundle.child[places]);
    add(wanted.value.child[2]);
  }
}

/// The sums build up in memory. That is the output itself, unless the job has more to do with them.
void sparse_multiply_operation::launch(command_list& out, job& work) const {
  const formula& result = work.result;
  const window& to = result.outputs.front().at;
  if (result.terms.size() == 1 && result.outputs.size() == 1 && to.offset == 0 && to.across == 1) {
    multiply_into(result.outputs.front().slot, out, work);
    return;
  }
  const element_type type = work.arrays.front().type;
  const std::size_t sums = out.add_scratch(result.cols * facts(type).bytes);
  multiply_into(sums, out, work);
  job rest;
  rest.result = result;
  for (term& each : rest.result.terms) {
    if (each.kind == term_kind::fused) {
      each = {term_kind::load, {sums, {0, 1, result.cols, 0, 1}, type}};
    }
  }
  launch_map(out, rest);
}

void sparse_multiply_operation::multiply_into(std::size_t slot, command_list& out,
                                              const job& work) const {
  const std::size_t largest_team = std::min<std::size_t>(std::bit_floor(out.can().group_size), 256);
  const std::size_t least_group = std::min<std::size_t>(largest_team, 64);
  constexpr std::size_t terms_each = 64;
  constexpr double bytes_for_term = 64;
  const recipe how{families::sparse_multiply_values, work.arrays.front().type};
  const auto array = [&](std::size_t n) { return buffer_in{work.arrays[n].slot, access::read}; };
  const auto bundled = [&](std::size_t n) { return array(2 + n); };
  const buffer_in values{slot, access::update};
  for (const row_class& taken : classes_) {
    const std::size_t rows = taken.end - taken.first;
    const std::size_t terms = std::size_t{1} << taken.bits;
    const std::size_t wanted =
        std::max(std::bit_ceil(right_length_), std::min(terms / terms_each, least_group));
    const std::size_t team = out.can().is_cpu ? 1 : std::min({wanted, terms, largest_team});
    grid over{divide_up(rows * team, std::max(team, least_group)), std::max(team, least_group)};
    if (out.can().is_cpu && !out.can().is_gpu) {
      over = grid_for(rows, out.can(), divide_up(std::size_t{1} << 16, terms));
    }
    out.add(how, {.groups = over.groups,
                  .group_size = over.group_size,
                  .parameters = {taken.first, taken.end, exponent(team), bundled(order),
                                 bundled(left_starts), bundled(left_columns), bundled(right_starts),
                                 bundled(right_columns), bundled(starts), bundled(columns),
                                 array(0), array(1), values},
                  .effort = effort::of_byte * bytes_for_term * static_cast<double>(rows * terms)});
  }
  if (work.arrays.size() > 2 + places) {
    const std::size_t count = work.arrays.back().at.rows;
    const grid over = grid_for(count, out.can());
    out.add(how, {.kernel = "place_values",
                  .groups = over.groups,
                  .group_size = over.group_size,
                  .parameters = {count, bundled(places), array(work.arrays.size() - 1), values}});
  }
}

}  // namespace perch::detail
