/// \file
/// The bodies of `operation.hpp`.
#pragma once

#include <perch/backend/operations/reduce/launch.hpp>
#include <perch/backend/operations/reduce/operation.hpp>

#include <cstddef>
#include <optional>

namespace perch::detail {

window reduce_operation::validate(const linked_node& value) const {
  const node& self = value.self;
  require(self.arity == 1 || (self.arity > 1 && whole_ && how_->adds && how_->parts == 1),
          "one operand");
  const node& body = definite(value.operand(0));
  for (std::size_t n = 0; n < self.arity; ++n) {
    require(value.operand(n).type == body.type && value.operand(n).rank == body.rank,
            "operands of one element type and rank");
  }
  require(self.type == (extreme_ != nullptr ? element_type::u64 : body.type),
          "a result of its own element type");
  require(how_->takes_complex || !is_complex(body.type), "real or integer elements");
  require(whole_ ? body.rank > 0 && self.rank < 2 : body.rank == 2 && self.rank == 1,
          "an operand of higher rank than its result");
  common_shape(value);
  const bool nothing_to_reduce = whole_ ? body.at.empty() : body.at.cols == 0 && body.at.rows != 0;
  if (nothing_to_reduce && how_->needs_elements) {
    fail<shape_error>({"there is no least or greatest of no elements, in ", body.shape()});
  }
  return {0, whole_ ? self.arity : body.at.rows, 1};
}

void reduce_operation::describe(const emission& wanted, job& host) const {
  formula& body = host.body;
  const node& first = wanted.operand(0);
  const axes over = orient(body, {0, first.at.rows, first.at.cols}, first.rank);
  for (const node_index child : wanted.value.children()) {
    body.values.push_back(wanted.planner.emit(body, child, over, whole_ ? nullptr : &host));
  }
  if (extreme_ != nullptr) {
    const window numbering{0, 0, 0, whole_ ? first.at.cols : 0, 1};
    body.index =
        body.add({term_kind::position, over.walk({0, numbering, element_type::u64}, body)});
  }
}

void reduce_operation::launch(command_list& out, job& work) const {
  if (work.feeder != nullptr) {
    work.feeder->launch_feeding(out, work, *how_);
  } else {
    launch_reduction(out, work, *how_, whole_);
  }
}

kernel_room reduce_operation::room(const job& work) const {
  const bool has_one_result =
      work.body.values.size() == 1 && how_->combined_by && work.feeder == nullptr;
  return {.outputs = true,
          .totals = !whole_,
          .reduction = has_one_result ? how_ : nullptr,
          .reduces_rows = !whole_};
}

term_index reduce_operation::emit_without_kernel(const emission& wanted) const {
  if (how_->of_nothing == 0) {
    return wanted.zero();
  }
  const term number = constant_term(element_type::i32, how_->of_nothing);
  const element_type type = wanted.value.type;
  const function& cast =
      is_complex(type) ? functions::complex_from_whole_number : functions::from_whole_number;
  return wanted.to.add(
      {term_kind::apply, {0, {}, type}, {}, &cast.source, 1, {wanted.to.add(number)}});
}

index_ranges reduce_operation::needed(const linked_node& value, std::size_t /*n*/,
                                      const index_ranges& part) const {
  return {part.rows, index_ranges::all_of(value.operand(0).at).cols};
}

std::optional<summation> reduce_operation::summation_of(const linked_node& /*value*/) const {
  const along cut = whole_ ? along::rows : along::columns;
  return summation{.merged_by = how_,
                   .first_cut = cut,
                   .other_cut = cut,
                   .either_direction = whole_ && extreme_ == nullptr,
                   .extreme = extreme_};
}

}  // namespace perch::detail
