/// \file
/// The bodies of `explanation.hpp`.
#pragma once

#include <perch/evaluation/explain_plan.hpp>
#include <perch/evaluation/explanation.hpp>
#include <perch/evaluation/launch.hpp>
#include <perch/evaluation/migrate.hpp>

#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <ostream>
#include <utility>
#include <vector>

namespace perch {

namespace detail {

inline void explain_migrations(plan& planned, device_context& place, explanation& out) {
  arrivals arrived;
  for (job& work : planned.jobs) {
    for_each_input(work, [&](const array_ref& input, bool /*in_step*/) {
      if (storage* const source = planned.slots[input.slot].source) {
        arrived.note(*source, cover(input.at, facts(input.type).bytes), place, out);
      }
    });
  }
}

/// Describes the assignment of node `root` to `target` on `place`, and the parts that run
/// elsewhere.
inline void explain_assignment(statement work, node_index root, const tensor& target,
                               device_context& place, bool build, explanation& out) {
  std::vector<std::uint8_t> seen(work.nodes().size());
  const auto explain_parts = [&](const auto& self, node_index index) -> void {
    const node value = work[index];
    device_context* const elsewhere = value.op->placement();
    if (std::exchange(seen[index], 1) != 0) {
      return;
    }
    if (elsewhere == nullptr && value.op->as_procedure() == nullptr) {
      for (const node_index child : value.children()) {
        self(self, child);
      }
      return;
    }
    device_context& other = elsewhere != nullptr ? *elsewhere : place;
    const tensor part{
        nullptr, dense_window(value.at.rows, value.at.cols, false), {value.type, value.rank}};
    if (elsewhere != nullptr) {
      explain_assignment(work, value.child[0], part, other, build, out);
    }
    out.temporaries.push_back(part.bytes());
    if (&other != &place) {
      out.migrations.push_back(
          {device(other), device(place), can_alias(other, place) ? 0 : part.bytes()});
    }
    work.replace(index, part);
  };
  explain_parts(explain_parts, root);

  work.assignments = {{&target, root}};
  plan planned = plan_for(work, place);
  explain_migrations(planned, place, out);
  for (const slot& each : planned.slots) {
    if (each.temporary_bytes != 0) {
      out.temporaries.push_back(each.temporary_bytes);
    }
  }
  explain_launches(place, build, out,
                   [&](command_list& described) { add_launches(planned, described); });
}

explanation explain_statement(statement work, tensor target, bool has_shape, bool build) {
  refuse_if_forked();
  work.validate();
  const node_index root = work.root();
  device_context& place = target.data ? target.device() : work.leftmost_device();
  if (!has_shape) {
    const window& shape = definite(work[root]).at;
    target = {nullptr, dense_window(shape.rows, shape.cols, target.type.column_major), target.type};
  }
  work.assignments = {{&target, root}};
  work.check_targets();
  explanation out{device(place)};
  explain_assignment(work, root, target, place, build, out);
  return out;
}

}  // namespace detail

std::ostream& operator<<(std::ostream& out, const explanation& steps) {
  out << "on " << steps.device.name() << '\n';
  for (const explanation::migration& moved : steps.migrations) {
    out << "  migrate " << moved.bytes << " bytes from " << moved.from.name() << " to "
        << moved.to.name() << '\n';
  }
  for (const std::size_t bytes : steps.temporaries) {
    out << "  temporary of " << bytes << " bytes\n";
  }
  for (const explanation::kernel& launched : steps.kernels) {
    out << "  launch " << launched.name
        << (launched.device == steps.device ? "" : " on " + launched.device.name());
    for (const std::size_t number : launched.statements) {
      out << (number == launched.statements.front() ? " for statement " : ", ") << number + 1;
    }
    out << (launched.apart_because.empty() ? "" : ": apart because " + launched.apart_because)
        << '\n';
  }
  return out;
}

}  // namespace perch
