/// \file
/// The bodies of `operation.hpp`.
#pragma once

#include <perch/backend/operations/map/function.hpp>
#include <perch/backend/operations/sort/launch.hpp>
#include <perch/backend/operations/sort/operation.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>

namespace perch::detail {

window sort_operation::validate(const linked_node& value) const {
  const node& self = value.self;
  require(self.arity == 1 && self.rank > 0 && value.operand(0).rank == self.rank,
          "one vector or matrix");
  const node& elements = definite(value.operand(0));
  require(!is_complex(elements.type), "real or integer elements");
  require(self.type == (kind_.positions ? element_type::u64 : elements.type),
          "a result of its own element type");
  if (kind_.partial && self.at.rows > elements.at.rows) {
    const bool negative = is_negative(self.at.rows);
    fail<shape_error>({"cannot take ", negative ? "-" : "",
                       negative ? 0 - self.at.rows : self.at.rows, " of ", elements.at.rows,
                       " elements"});
  }
  return {0, kind_.partial ? self.at.rows : elements.at.rows, elements.at.cols};
}

std::optional<std::size_t> sort_operation::index_bound(const linked_node& value) const {
  return kind_.positions ? std::optional(value.operand(0).at.rows) : std::nullopt;
}

void describe_keys(planning& planner, node_index elements, axes walk, job& host) {
  const node& value = planner.at(elements);
  formula& body = host.body;
  body.rows = walk.is_turned() ? value.at.cols : value.at.rows;
  body.cols = walk.is_turned() ? value.at.rows : value.at.cols;
  // The term of a temporary has the type in which its node is computed.
  const term_index computed = planner.emit(body, elements, walk, nullptr);
  body.values.push_back(body.add(
      {term_kind::apply, {0, {}, value.type}, {}, &functions::same.source, 1, {computed}}));
}

// The body is walked as the result is, so that the planner can tell whether the two are in step.
void sort_operation::describe(const emission& wanted, job& host) const {
  describe_keys(wanted.planner, wanted.value.child[0], wanted.walk, host);
}

void sort_operation::launch(command_list& out, job& work) const {
  if (!work.turned) {
    work.body.transpose();
    work.result.transpose();
  }
  const auto is_fused = [](const term& each) { return each.kind == term_kind::fused; };
  const bool has_origins = std::ranges::count_if(work.result.terms, is_fused) == 2;
  const sort_request request{.descending = kind_.descending,
                             .values = !kind_.positions,
                             .positions = kind_.positions || has_origins,
                             .bits = 8 * kind_.bytes};
  if (work.result.cols != 0) {
    launch_sort({out, work, request}, {work.result.cols});
  }
}

window origins_operation::validate(const linked_node& value) const {
  return alone_->validate(value);
}

term_index origins_operation::emit(const emission& wanted) const {
  if (wanted.host == nullptr || wanted.host->fused != values_) {
    return alone_->emit(wanted);
  }
  return wanted.to.add({term_kind::fused, {0, {}, element_type::u64}});
}

template <std::size_t Bytes>
inline constexpr sort_family sort_of_low_bytes{false, false, Bytes};

const sort_family& sort_of_low_bits(std::size_t bits) {
  constexpr std::array by_bytes{&sort_of_low_bytes<1>, &sort_of_low_bytes<2>, &sort_of_low_bytes<3>,
                                &sort_of_low_bytes<4>, &sort_of_low_bytes<5>, &sort_of_low_bytes<6>,
                                &sort_of_low_bytes<7>, &operations::ascending};
  return *by_bytes[divide_up(std::clamp<std::size_t>(bits, 1, 64), 8) - 1];
}

}  // namespace perch::detail
