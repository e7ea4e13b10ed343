/// \file
/// The bodies of `polynomial.hpp`.
#pragma once

#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/fft/polynomial.hpp>
#include <perch/backend/operations/fft/rows.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <cstddef>

namespace perch::detail {
namespace sources {

// clang-format off
inline constexpr const char* polynomial =
#include <perch/kernels/fft/polynomial.cl>
;
// clang-format on

}  // namespace sources

namespace families {

inline constexpr kernel_family polynomial{"polynomial", {"polynomial"}, {sources::polynomial}};

}  // namespace families

window polynomial_operation::validate(const linked_node& value) const {
  const node& self = value.self;
  require(self.arity == 2 && self.rank == 1, "points and coefficients");
  const node& points = value.operand(0);
  const node& coefficients = value.operand(1);
  require(points.rank == 1 && coefficients.rank == 1 && points.type == self.type &&
              coefficients.type == self.type,
          "vectors of its own element type");
  require(points.at.empty() || !coefficients.at.empty(), "a coefficient");
  return {0, points.at.rows, 1};
}

void polynomial_operation::describe(const emission& wanted, job& host) const {
  lay_body(wanted, host);
  host.body.values.push_back(
      wanted.planner.emit(host.body, wanted.value.child[0], wanted.walk, nullptr));
  host.arrays.push_back(wanted.planner.in_memory(wanted.value.child[1], wanted.value.type));
}

void polynomial_operation::launch(command_list& out, job& work) const {
  const std::size_t group = out.can().is_cpu ? 1 : std::min<std::size_t>(out.tuned().group, 64);
  const std::size_t lanes = lanes_for(work, out.can());
  out.add(
      {families::polynomial, work, lanes, {{"GROUP", group}}},
      {.groups = divide_up(work.body.cols, group * lanes),
       .group_size = group,
       .parameters = {work.body.cols, work.arrays.front().at.rows},
       .effort = effort::of_formula(work.body) * static_cast<double>(work.arrays.front().at.rows)});
}

}  // namespace perch::detail
