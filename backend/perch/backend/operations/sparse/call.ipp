/// \file
/// The bodies of `call.hpp`.
#pragma once

#include <perch/backend/memory/storage.hpp>
#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/sparse/call.hpp>

#include <cstddef>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace perch::detail {

/// \param slot Where the next array is.
inline parameter to_parameter(const routine_argument& given, std::size_t& slot) {
  using role = routine_argument::role;
  if (given.is == role::size) {
    return given.size;
  }
  if (given.is == role::single) {
    return given.single;
  }
  return buffer_in{given.array != nullptr ? std::optional(slot++) : std::nullopt,
                   given.is == role::input ? access::read : access::update};
}

inline void add_routine_launch(command_list& out, const routine_program& from,
                               std::string_view kernel, const grid& over,
                               std::span<const routine_argument> arguments) {
  std::vector<parameter> parameters;
  parameters.reserve(arguments.size());
  for (std::size_t slot = 0; const routine_argument& each : arguments) {
    parameters.push_back(to_parameter(each, slot));
  }
  out.add({from.family, from.type}, {.kernel = kernel,
                                     .groups = over.groups,
                                     .group_size = over.group_size,
                                     .parameters = {parameter::each_of(parameters)},
                                     .is_short = over.is_short,
                                     .effort = 64 * effort::of_byte * over.scattered_reads});
}

capabilities capabilities_for(const routine_program& kernels) {
  return fitted_to_kernels(kernels.device, [&](const capabilities& /*can*/) {
    return command_list(kernels.device).program_for({kernels.family, kernels.type});
  });
}

void call_routine(const routine_program& from, std::string_view kernel, const grid& over,
                  std::initializer_list<routine_argument> arguments) {
  if (over.groups == 0) {
    return;
  }
  std::vector<direct_launches::container> arrays;
  arrays.reserve(arguments.size());
  for (const routine_argument& each : arguments) {
    if (each.array != nullptr) {
      arrays.push_back({each.array, each.is == routine_argument::role::output});
    }
  }
  if (gathering* const open = this_process().gathering_of_thread()) {
    open->add(
        {std::move(arrays), [from, kernel, over, kept = std::vector(arguments)](command_list& out) {
           add_routine_launch(out, from, kernel, over, kept);
         }});
    return;
  }
  command_list out(from.device);
  for (const direct_launches::container& each : arrays) {
    out.add_slot(each.memory->read_on(from.device, each.memory->whole()).held);
  }
  add_routine_launch(out, from, kernel, over, arguments);
  out.submit();
}

}  // namespace perch::detail
