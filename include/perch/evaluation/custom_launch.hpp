/// \file
/// A call of the user's own kernel as a statement: its containers migrate and are ordered like any.
#pragma once

#include <perch/backend/entry.hpp>
#include <perch/backend/operations/custom.hpp>
#include <perch/backend/sequence.hpp>
#include <perch/evaluation/launch.hpp>
#include <perch/evaluation/tensor.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

namespace perch::detail {

struct custom_argument {
  passed_kind kind;
  const tensor* container = nullptr;
  bool written = false;
  argument value = {};
};

/// Returns false if a written container has left the device meanwhile.
inline bool try_custom_launch(const custom_source& source, launch call,
                              const sequence<custom_argument>& arguments) {
  const tensor& leading =
      *arguments[arguments.find([](const auto& each) { return each.written; })].container;
  device_context& device = leading.device();
  call.built = build_custom(device, source);
  call.code = &call.built->kernels.front();
  sequence<passed_kind> kinds;
  for (const custom_argument& each : arguments) {
    kinds.push_back(each.kind);
  }
  check_parameters(*call.code, kinds);

  batch out(device);
  sequence<destination> written;
  for (const custom_argument& each : arguments) {
    if (each.container == nullptr) {
      call.arguments.push_back(each.value);
      continue;
    }
    storage* const data = each.container->data.get();
    if (each.written) {
      place home = data->home();
      if (home.device != &device && &leading.device() != &device) {
        return false;
      }
      if (home.device != &device) {
        fail(CL_INVALID_DEVICE,
             {"kernel ", source.name, " writes containers on both ", device.link.can.name, " and ",
              home.device->link.can.name, ": migrate one of them first"});
      }
      if (!written.any([&](const auto& other) { return other.target == data; })) {
        written.push_back({data, home.held.get()});
      }
      out.slots.push_back(std::move(home.held));
    } else {
      out.slots.push_back(data->read_on(device, data->whole()).held);
    }
    call.pass_buffer(out.slots.back()->memory, access::read);
    if (each.written) {
      call.uses.push_back({out.slots.back()->memory, access::update});
    }
  }
  if (std::find(call.work_items.begin(), call.work_items.end(), 0U) != call.work_items.end()) {
    return true;
  }
  out.add(std::move(call));
  return submit(out, std::move(written));
}

PERCH_ENTRY inline void launch_custom(const custom_source& source, const launch& grid,
                                      const sequence<custom_argument>& arguments) {
  refuse_if_forked();
  while (!try_custom_launch(source, grid, arguments)) {
  }
}

}  // namespace perch::detail
