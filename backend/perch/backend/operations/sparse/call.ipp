/// \file
/// The bodies of `call.hpp`.
#pragma once

#include <perch/backend/memory/storage.hpp>
#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/sparse/call.hpp>

#include <optional>
#include <vector>

namespace perch::detail {

inline parameter to_parameter(command_list& out, const routine_argument& given) {
  using role = routine_argument::role;
  if (given.is == role::size) {
    return given.size;
  }
  if (given.is == role::single) {
    return given.single;
  }
  std::optional<std::size_t> slot;
  if (given.array != nullptr) {
    slot = out.add_slot(given.array->read_on(out.device(), given.array->whole()).held);
  }
  return buffer_in{slot, given.is == role::input ? access::read : access::update};
}

PERCH_DECL void call_routine(const routine_program& from, std::string_view kernel, const grid& over,
                             std::initializer_list<routine_argument> arguments) {
  if (over.groups == 0) {
    return;
  }
  command_list out(from.device);
  std::vector<parameter> parameters;
  parameters.reserve(arguments.size());
  for (const routine_argument& each : arguments) {
    parameters.push_back(to_parameter(out, each));
  }
  out.add({from.family, from.type, 1, {{"BY_GROUPS", from.by_groups}}},
          {.kernel = kernel,
           .groups = over.groups,
           .group_size = over.group_size,
           .parameters = {parameter::each_of(parameters)},
           .is_short = over.is_short});
  out.submit();
}

}  // namespace perch::detail
