/// \file
/// The bodies of `custom_launch.hpp`.
#pragma once

#include <perch/backend/operations/custom.hpp>
#include <perch/evaluation/custom_launch.hpp>
#include <perch/evaluation/launch.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

namespace perch::detail {

/// The containers among the arguments.
inline std::vector<direct_launches::container> containers_of(
    const custom_source& source, const std::vector<custom_argument>& arguments) {
  const storage& leading =
      *std::ranges::find_if(arguments, &custom_argument::written)->container->data;
  std::vector<direct_launches::container> containers;
  for (const custom_argument& each : arguments) {
    if (each.container == nullptr) {
      continue;
    }
    storage& memory = *each.container->data;
    if (each.written && &memory != &leading && &memory.owner() != &leading.owner()) {
      fail(CL_INVALID_DEVICE,
           {"kernel ", source.name, " writes containers on both ", leading.owner().link.can.name,
            " and ", memory.owner().link.can.name, ": migrate one of them first"});
    }
    containers.push_back({&memory, each.written});
  }
  return containers;
}

/// It looks at the containers of `arguments` only to see whether they are null.
inline void add_custom_launch(command_list& out, const custom_source& source, const nd_range& range,
                              const std::vector<custom_argument>& arguments) {
  std::vector<parameter> parameters;
  for (std::size_t slot = 0; const custom_argument& each : arguments) {
    if (each.container == nullptr) {
      parameters.emplace_back(each.value);
      continue;
    }
    // The kernel may read what it writes.
    parameters.emplace_back(buffer_in{slot, access::read});
    if (each.written) {
      parameters.emplace_back(use_of{slot, access::update});
    }
    ++slot;
  }
  out.add({family_of(source)}, {.range = &range, .parameters = {parameter::each_of(parameters)}});
}

void launch_custom(const std::shared_ptr<const custom_source>& source, const nd_range& range,
                   const std::vector<custom_argument>& arguments) {
  refuse_if_forked();
  std::vector<passed_kind> kinds;
  kinds.reserve(arguments.size());
  for (const custom_argument& each : arguments) {
    kinds.push_back(each.kind);
  }
  const auto add = [source, range, arguments](command_list& out) {
    add_custom_launch(out, *source, range, arguments);
  };
  const tensor& leading = *std::ranges::find_if(arguments, &custom_argument::written)->container;
  const bool is_empty = std::ranges::count(range.work_items, 0U) != 0;
  direct_launches work{{}, add};
  do {
    check_parameters(
        build_custom(command_list(leading.device()), family_of(*source))->kernels.front(), kinds);
    work.containers = containers_of(*source, arguments);
  } while (!is_empty && !try_launch(work));
}

}  // namespace perch::detail
