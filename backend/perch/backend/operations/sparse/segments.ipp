/// \file
/// The bodies of `segments.hpp`.
#pragma once

#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/sparse/call.hpp>
#include <perch/backend/operations/sparse/routines.hpp>
#include <perch/backend/operations/sparse/segments.hpp>

#include <algorithm>
#include <optional>

namespace perch::detail {
namespace sources {

// clang-format off
inline constexpr const char* sparse_segments =
#include <perch/kernels/sparse/segments.cl>
;
// clang-format on

}  // namespace sources

namespace families {

inline constexpr kernel_family sparse_segments{"sparse_segments",
                                               {"join_segments", "build_level"},
                                               {sources::sparse_routine, sources::sparse_segments}};

}  // namespace families

window segment_operation::validate(const linked_node& value) const {
  require(value.self.arity == 3 && value.self.rank == 1, "terms, their order and starts");
  const node& terms = value.operand(0);
  const node& order = value.operand(1);
  const node& starts = value.operand(2);
  require(terms.rank == 1 && terms.type == value.self.type, "a vector of its own element type");
  require(order.type == element_type::u32 && starts.type == element_type::u32,
          "indices of 32 bits");
  require(order.at.empty() || order.at.rows == terms.at.rows, "a place for each term");
  return {0, std::max<std::size_t>(starts.at.rows, 1) - 1, 1};
}

void segment_operation::describe(const emission& wanted, job& host) const {
  planning& planner = wanted.planner;
  const axes over = orient(host.body, wanted.operand(0).at, 1);
  host.body.values.push_back(planner.emit(host.body, wanted.value.child[0], over, nullptr));
  const array_ref starts = planner.in_memory(wanted.value.child[2], element_type::u32);
  host.arrays.push_back(starts);
  host.arrays.push_back(wanted.operand(1).at.empty()
                            ? starts
                            : planner.in_memory(wanted.value.child[1], element_type::u32));
}

void segment_operation::launch(command_list& out, job& work) const {
  constexpr std::size_t gpu_batch = 4;
  const std::size_t size = work.body.cols;
  const std::size_t count = work.result.cols;
  const recipe how{families::sparse_segments,
                   work,
                   1,
                   {{"GREATEST", greatest_},
                    {"REORDERED", work.arrays[0].slot != work.arrays[1].slot},
                    {"LONG_SEGMENTS", has_long_segments_},
                    {"GPU_BATCH", gpu_batch},
                    {"RADIX_BITS", radix_bits}}};
  std::size_t levels = 0;
  std::optional<std::size_t> tree;
  if (has_long_segments_) {
    tree = out.add_scratch(2 * (size >> radix_bits) * facts(work.body.type()).working_bytes);
  }
  // Segments of a level shorter than this are never taken in parts.
  while (has_long_segments_ && size >> (radix_bits * levels) >= long_segment) {
    ++levels;
    const grid over = grid_for(size >> (radix_bits * levels), out.can(), 256);
    out.add(how, {.kernel = "build_level",
                  .groups = over.groups,
                  .group_size = over.group_size,
                  .parameters = {levels, count, size, buffer_in{tree, access::update}},
                  .stores = false});
  }
  const grid over = grid_for(count, out.can());
  out.add(how, {.groups = over.groups,
                .group_size = over.group_size,
                .parameters = {levels, count, size, buffer_in{tree, access::read}},
                .is_short = size <= 1 << 16 && count <= 1 << 16 && !work.result.is_costly()});
}

}  // namespace perch::detail
