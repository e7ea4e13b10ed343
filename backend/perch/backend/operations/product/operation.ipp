/// \file
/// The bodies of `operation.hpp`.
#pragma once

#include <perch/backend/operations/product/launch.hpp>
#include <perch/backend/operations/product/operation.hpp>
#include <perch/backend/operations/product/residues.hpp>
#include <perch/backend/operations/product/shallow.hpp>
#include <perch/backend/operations/product/simplify.hpp>
#include <perch/backend/operations/product/tensor_cores.hpp>
#include <perch/backend/operations/reduce/launch.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

namespace perch::detail {

void launch_on_tensor_cores(command_list& out, const product_problem& problem) {
  launch_narrow_product(out, problem, {out, problem});
}

void launch_split_on_tensor_cores(command_list& out, const product_problem& problem) {
  launch_accurate_product(out, problem);
}

std::size_t packed_depth(device_context& device) { return tuning_of(device).packed.depth; }

node_index simplify_products(planning& graph, node_index root) {
  return simplifier::simplify(graph, root);
}

window product_shape(const node& left, const node& right) {
  const bool vector_first = left.rank == 1;
  if ((vector_first ? left.at.rows : left.at.cols) != right.at.rows) {
    fail<shape_error>({"cannot multiply ", left.shape(), " by ", right.shape()});
  }
  return vector_first ? window{0, right.at.cols, 1} : window{0, left.at.rows, right.at.cols};
}

window product_operation::validate(const linked_node& value) const {
  require(value.self.arity == 2, "two factors");
  const node& left = value.operand(0);
  const node& right = value.operand(1);
  require(
      left.type == right.type && value.self.type == (widens_ ? working_type(left.type) : left.type),
      "factors of its own element type");
  require(!widens_ || value.self.rank == 2, "two matrices");
  require(left.rank + right.rank >= (count_ ? 4 : 3) &&
              value.self.rank == std::min(left.rank, right.rank),
          "a matrix, and a factor of its own rank");
  return count_ ? batch_shape(definite(left), definite(right))
                : product_shape(definite(left), definite(right));
}

void product_operation::describe(const emission& wanted, job& host) const {
  if (wanted.value.rank == 1) {
    describe_as_reduction(wanted, host.body);
  } else {
    describe_factors(wanted, host, host.turned);
  }
}

void product_operation::launch(command_list& out, job& work) const {
  if (work.arrays.empty()) {
    launch_reduction(out, work, reducers::sum, false);
  } else if (is_shallow(product_problem(work))) {
    launch_shallow_product(out, work);
  } else {
    launch_by_method(out, product_problem(work));
  }
}

void product_operation::launch_by_method(command_list& out, const product_problem& problem) const {
  (method_ != nullptr ? method_ : launch_product)(out, problem);
}

/// The kernels reduce columns, so they compute the transpose of the body.
bool product_operation::feeds(const emission& wanted, job& reduction) const {
  const formula& body = reduction.body;
  const bool is_worth_it = body.rows >= 16 && body.cols >= 16 && body.rows * body.cols >= 1 << 20;
  if (!is_worth_it || wanted.value.rank != 2 || count_ || is_complex(wanted.value.type) ||
      (method_ != nullptr && wanted.operand(0).at.cols > 256)) {
    return false;
  }
  describe_factors(wanted, reduction, !wanted.walk.is_turned());
  return true;
}

void product_operation::launch_feeding(command_list& out, job& work, const reducer& how) const {
  const std::size_t lanes = lanes_for(work, out.can());
  column_reduction reduction{how, lanes,
                             divide_up(work.body.rows, lanes) * state_bytes(work.body, how, lanes)};
  job product{.result = work.body, .body = {}, .arrays = std::move(work.arrays)};
  product.result.transpose();
  product_problem problem(product);
  problem.reduction = &reduction;
  launch_by_method(out, problem);
  work.arrays.clear();
  launch_merging(out, work, how, reduction.states, reduction.layers);
}

index_ranges product_operation::needed(const linked_node& value, std::size_t n,
                                       const index_ranges& part) const {
  const index_ranges all = index_ranges::all_of(value.operand(n).at);
  if (value.operand(0).rank == 1) {
    return n == 0 ? all : index_ranges{all.rows, part.rows};
  }
  return n == 0 ? index_ranges{part.rows, all.cols} : index_ranges{all.rows, part.cols};
}

std::optional<summation> product_operation::summation_of(const linked_node& value) const {
  if (count_) {
    return {};
  }
  const bool matrix_first = value.operand(0).rank == 2;
  return summation{.merged_by = &reducers::sum,
                   .first_cut = matrix_first ? along::columns : along::rows,
                   .other_cut = along::rows,
                   .first_decides = matrix_first};
}

kernel_room product_operation::room(const job& work) const {
  return {.outputs = true, .totals = work.rank == 1};
}

std::optional<std::uint64_t> product_operation::identity() const {
  return mixed(mixed(fingerprint(is.name), reinterpret_cast<std::uintptr_t>(method_)),
               count_.value_or(0));
}

window product_operation::batch_shape(const node& left, const node& right) const {
  const std::size_t count = count_.value_or(0);
  const bool fits = count == 0 ? left.at.rows == 0 && right.at.rows == 0
                               : left.at.rows % count == 0 && right.at.rows % count == 0 &&
                                     right.at.rows / count == left.at.cols;
  if (!fits) {
    fail<shape_error>({"cannot multiply ", left.shape(), " by ", right.shape(), " as stacks of ",
                       count, " matrices"});
  }
  return {0, left.at.rows, right.at.cols};
}

void product_operation::describe_as_reduction(const emission& wanted, formula& body) {
  const node& value = wanted.value;
  const window& matrix = wanted.operand(0).at;
  const axes over = orient(body, {0, matrix.rows, matrix.cols}, 2);
  const term_index row = wanted.planner.emit(body, value.child[0], over, nullptr);
  const term_index vector = wanted.planner.emit_repeated(body, value.child[1], axes::along_row());
  const function_code* const times = &functions::product_term.of(value.type).source;
  body.values.push_back(
      body.add({term_kind::apply, {0, {}, value.type}, {}, times, 2, {row, vector}}));
}

void product_operation::describe_factors(const emission& wanted, job& host, bool turned) {
  planning& planner = wanted.planner;
  const element_type type = wanted.operand(0).type;
  const node_index left = wanted.value.child[turned ? 1 : 0];
  const node_index right = wanted.value.child[turned ? 0 : 1];
  const auto as_seen = [turned](array_ref factor) {
    factor.at = turned ? factor.at.transposed() : factor.at;
    return factor;
  };
  if (!is_complex(type)) {
    host.arrays.push_back(as_seen(planner.in_memory(left, type)));
    host.arrays.push_back(as_seen(planner.in_memory(right, type)));
    return;
  }
  const std::optional<window> stored = planner.stored_window(left);
  const bool in_place = stored && (turned ? stored->down : stored->across) == 1;
  host.arrays.push_back(as_real(
      as_seen(in_place ? planner.in_memory(left, type) : planner.materialize(left, turned, type))));
  host.arrays.push_back(as_real(with_rotated_rows(planner, right, turned)));
}

array_ref product_operation::with_rotated_rows(planning& planner, node_index factor, bool turned) {
  const node& value = planner.at(factor);
  job own;
  formula& result = own.result;
  result.rows = turned ? value.at.cols : value.at.rows;
  result.cols = turned ? value.at.rows : value.at.cols;
  const array_ref both = planner.temporary(value.type, 2 * result.rows, result.cols, false);
  for (const std::size_t offset : {std::size_t{0}, result.cols}) {
    result.outputs.push_back(
        {both.slot, {offset, result.rows, result.cols, 2 * result.cols, 1}, both.type});
  }
  const term_index row =
      planner.emit(result, factor, turned ? axes::straight().swapped() : axes::straight(), nullptr);
  result.values = {
      row,
      result.add({term_kind::apply, {0, {}, both.type}, {}, &functions::times_i.source, 1, {row}})};
  planner.schedule(own);
  return both;
}

array_ref product_operation::as_real(const array_ref& complex) {
  const window& at = complex.at;
  return {complex.slot,
          {2 * at.offset, at.rows, 2 * at.cols, 2 * at.down, 1},
          complex.type == element_type::c32 ? element_type::f32 : element_type::f64};
}

}  // namespace perch::detail
