/// \file
/// The bodies of `custom_launch.hpp`.
#pragma once

#include <perch/backend/operations/custom.hpp>
#include <perch/evaluation/custom_launch.hpp>
#include <perch/evaluation/launch.hpp>

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

namespace perch::detail {

/// Returns false if a written container has left the device meanwhile.
inline bool try_custom_launch(const custom_source& source, const nd_range& range,
                              const std::vector<custom_argument>& arguments) {
  const tensor& leading = *std::ranges::find_if(arguments, &custom_argument::written)->container;
  device_context& device = leading.device();
  command_list out(device);
  const kernel_family family = family_of(source);
  std::vector<passed_kind> kinds;
  for (const custom_argument& each : arguments) {
    kinds.push_back(each.kind);
  }
  check_parameters(build_custom(out, family)->kernels.front(), kinds);

  std::vector<parameter> parameters;
  std::vector<destination> written;
  for (const custom_argument& each : arguments) {
    if (each.container == nullptr) {
      parameters.push_back(each.value);
      continue;
    }
    storage* const data = each.container->data.get();
    if (each.written) {
      device_block home = data->home();
      if (home.device != &device && &leading.device() != &device) {
        return false;
      }
      if (home.device != &device) {
        fail(CL_INVALID_DEVICE,
             {"kernel ", source.name, " writes containers on both ", device.link.can.name, " and ",
              home.device->link.can.name, ": migrate one of them first"});
      }
      if (!std::ranges::any_of(written, [&](const auto& other) { return other.target == data; })) {
        written.push_back({data, home.held.get()});
      }
      // The kernel may read what it writes.
      const std::size_t slot = out.add_slot(std::move(home.held));
      parameters.push_back(buffer_in{slot, access::read});
      parameters.push_back(use_of{slot, access::update});
    } else {
      const std::size_t slot = out.add_slot(data->read_on(device, data->whole()).held);
      parameters.push_back(buffer_in{slot, access::read});
    }
  }
  if (std::find(range.work_items.begin(), range.work_items.end(), 0U) != range.work_items.end()) {
    return true;
  }
  out.add({family}, {.range = &range, .parameters = {parameter::each_of(parameters)}});
  return submit(out, std::move(written));
}

void launch_custom(const custom_source& source, const nd_range& range,
                   const std::vector<custom_argument>& arguments) {
  refuse_if_forked();
  while (!try_custom_launch(source, range, arguments)) {
  }
}

}  // namespace perch::detail
