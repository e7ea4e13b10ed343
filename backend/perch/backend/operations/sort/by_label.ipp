/// \file
/// The bodies of `by_label.hpp`.
#pragma once

#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/sort/by_label.hpp>
#include <perch/backend/operations/sort/operation.hpp>
#include <perch/backend/sizes.hpp>

#include <bit>
#include <cstddef>
#include <string_view>

namespace perch::detail {
namespace sources {

// clang-format off
inline constexpr const char* sum_by_label =
#include <perch/kernels/sort/by_label.cl>
;
// clang-format on

}  // namespace sources

namespace families {

inline constexpr kernel_family sum_by_label{
    "sum_by_label", {"sum_level", "sum_labels"}, {sources::sum_by_label}};

}  // namespace families

window sum_by_label_operation::validate(const linked_node& value) const {
  const node& self = value.self;
  require(self.arity == 2, "values and labels");
  const node& values = definite(value.operand(0));
  const node& labels = value.operand(1);
  require(values.type == self.type && values.rank == self.rank && self.rank > 0,
          "a vector or matrix of its own element type and rank");
  require(facts(labels.type).kind == number_kind::integer && labels.rank == 1,
          "a vector of integer labels");
  if (values.at.rows != labels.at.rows) {
    fail<shape_error>({"cannot sum ", values.shape(), " by ", labels.at.rows, " labels"});
  }
  return {0, self.at.rows, values.at.cols};
}

// The job's arrays are the labels in order and their rows, which a job before it sorts.
void sum_by_label_operation::describe(const emission& wanted, job& host) const {
  planning& planner = wanted.planner;
  const node& values = wanted.operand(0);
  job sorting;
  sorting.fused = &sort_of_low_bits(exponent(std::bit_ceil(wanted.value.at.rows))).values;
  sorting.turned = true;
  const axes along = orient(sorting.result, wanted.operand(1).at, 1);
  describe_keys(planner, wanted.value.child[1], along, sorting);
  for (const element_type type : {wanted.operand(1).type, element_type::u64}) {
    host.arrays.push_back(planner.temporary(type, values.at.rows, 1, false));
    sorting.result.outputs.push_back(along.walk(host.arrays.back(), sorting.result));
    sorting.result.values.push_back(sorting.result.add({term_kind::fused, {0, {}, type}}));
  }
  planner.schedule(sorting);

  host.body.rows = values.at.rows;
  host.body.cols = values.at.cols;
  const axes walk = values.rank == 2 ? axes::straight() : axes::straight().down_rows();
  host.body.values.push_back(planner.emit(host.body, wanted.value.child[0], walk, nullptr));
}

void sum_by_label_operation::launch(command_list& out, job& work) const {
  if (work.turned) {
    work.result.transpose();
  }
  constexpr std::size_t run = 32;
  const std::size_t size = work.body.rows;
  const std::size_t cols = work.body.cols;
  const std::size_t most_lanes = lanes_for(work, out.can());
  const std::size_t lanes = 2 * cols >= most_lanes ? most_lanes : 1;
  const std::size_t blocks = divide_up(cols, lanes);
  const std::size_t group = out.can().is_cpu ? 1 : out.tuned().group;
  const std::size_t each = out.can().is_cpu ? 256 : 1;
  const std::size_t node_bytes = blocks * lanes * facts(work.body.type()).working_bytes;
  const std::size_t nodes = out.add_scratch(divide_up(size, run - 1) * node_bytes);

  const auto add = [&](std::string_view kernel, std::size_t count, parameter_list own) {
    out.add({families::sum_by_label, work, lanes, {{"GROUP", group}, {"RUN", run}}},
            {.kernel = kernel,
             .groups = divide_up(count * blocks, group * each),
             .group_size = group,
             .parameters = {parameter::each_of(own), each, size, cols,
                            buffer_in{nodes, access::update}},
             .stores = kernel == "sum_labels"});
  };
  for (std::size_t level = 1, leaves_each = run; leaves_each <= size; ++level, leaves_each *= run) {
    add("sum_level", size / leaves_each, {level, leaves_each});
  }
  add("sum_labels", work.result.rows, {work.result.rows});
}

window checked_indices_operation::validate(const linked_node& value) const {
  require(value.self.arity == 2 && value.operand(1).type == value.self.type &&
              value.operand(1).rank == value.self.rank,
          "what is indexed, and indices of its own element type and rank");
  return {0, value.operand(1).at.rows, value.operand(1).at.cols};
}

term_index checked_indices_operation::emit(const emission& wanted) const {
  return wanted.planner.emit(wanted.to, wanted.value.child[1], wanted.walk, wanted.host);
}

}  // namespace perch::detail
