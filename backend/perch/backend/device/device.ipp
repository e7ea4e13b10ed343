/// \file
/// The bodies of `device.hpp`.
#pragma once

#include <perch/backend/device/device.hpp>
#include <perch/backend/device/device_context.hpp>
#include <perch/backend/device/lifetime.hpp>

#include <array>
#include <cstddef>
#include <mutex>
#include <string>
#include <vector>

namespace perch {

const detail::capabilities& detail::capabilities_of(const device_context& device) noexcept {
  return device.link.can;
}

void detail::require_room(const device_context& device, std::size_t bytes) {
  device.memory.require_room(bytes);
}

std::byte* detail::allocate_pinned(device_context& device, std::size_t bytes) {
  refuse_if_forked();
  return device.pinned.allocate(bytes);
}

void detail::deallocate_pinned(device_context& device, const std::byte* memory) noexcept {
  device.pinned.deallocate(memory);
}

bool detail::is_pinned(device_context& device, const std::byte* memory) {
  return device.pinned.holds(memory);
}

const std::string& device::name() const noexcept { return context_->link.can.name; }

bool device::is_gpu() const noexcept { return context_->link.can.is_gpu; }

bool device::supports_double() const noexcept { return context_->link.can.has_double; }

device_stats device::stats() const noexcept { return context_->link.counted.snapshot(); }

void device::finish() const { context_->finish(); }

const cl::Context& device::context() const {
  detail::refuse_if_forked();
  return context_->link.context();
}

const cl::CommandQueue& device::queue() const {
  detail::refuse_if_forked();
  detail::before_direct_use();
  context_->queue.share();
  return context_->link.queue();
}

std::size_t device::memory_budget() const noexcept { return context_->memory.budget(); }

void device::set_memory_budget(std::size_t bytes) const {
  detail::refuse_if_forked();
  context_->memory.set_budget(bytes);
}

void device::trim_memory() const {
  detail::refuse_if_forked();
  context_->memory.trim();
  context_->pinned.trim();
}

device device::adopt(const cl::CommandQueue& queue) {
  detail::refuse_if_forked();
  if (queue() == nullptr) {
    detail::fail(CL_INVALID_COMMAND_QUEUE, {"cannot adopt a null queue"});
  }
  if ((queue.getInfo<CL_QUEUE_PROPERTIES>() & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
    detail::fail(CL_INVALID_QUEUE_PROPERTIES, {"cannot adopt an out-of-order queue"});
  }
  detail::process& state = detail::this_process();
  const std::lock_guard lock(state.mutex);
  for (detail::device_context* known : state.opened) {
    if (known->queue.is_shared() && known->link.queue()() == queue()) {
      return device(*known);
    }
  }
  const cl::Device hardware = queue.getInfo<CL_QUEUE_DEVICE>();
  return device(detail::open_device(state, {hardware, queue.getInfo<CL_QUEUE_CONTEXT>(), queue},
                                    detail::describe(hardware)));
}

std::vector<device> sub_devices(device whole, std::size_t count) {
  detail::refuse_if_forked();
  const detail::connection& link = context_of(whole).link;
  const std::size_t each = count == 0 ? 0 : link.can.compute_units / count;
  const std::array<cl_device_partition_property, 3> equally{
      CL_DEVICE_PARTITION_EQUALLY, static_cast<cl_device_partition_property>(each), 0};
  std::vector<cl_device_id> parts(each == 0 ? 0 : link.can.compute_units / each);
  const cl_int status =
      each == 0 ? CL_INVALID_VALUE
                : clCreateSubDevices(link.device()(), equally.data(),
                                     static_cast<cl_uint>(parts.size()), parts.data(), nullptr);
  if (status != CL_SUCCESS) {
    detail::fail(status, {"cannot split the ", link.can.compute_units, " compute units of ",
                          link.can.name, " into ", count, " devices"});
  }
  std::vector<device> opened;
  for (cl_device_id id : parts) {
    if (const cl::Device part(id); opened.size() < count) {
      opened.emplace_back(detail::open_device({part, {}, {}}, detail::describe(part)));
    }
  }
  return opened;
}

std::vector<device> open_in_shared_context(const std::vector<device>& members) {
  detail::refuse_if_forked();
  if (members.empty()) {
    return {};
  }
  const auto platform = [](device member) {
    return detail::device_info<cl_platform_id>(context_of(member).link.device(),
                                               CL_DEVICE_PLATFORM);
  };
  std::vector<cl_device_id> hardware;
  for (const device member : members) {
    if (platform(member) != platform(members.front())) {
      detail::fail(CL_INVALID_DEVICE, {member.name(), " and ", members.front().name(),
                                       " are of different platforms and cannot share a context"});
    }
    hardware.push_back(context_of(member).link.device()());
  }
  cl_int status = CL_SUCCESS;
  const cl::Context shared(clCreateContext(nullptr, static_cast<cl_uint>(hardware.size()),
                                           hardware.data(), nullptr, nullptr, &status));
  context_of(members.front()).link.check(status, "creating a shared context");

  std::vector<device> opened;
  for (const device member : members) {
    const detail::connection& link = context_of(member).link;
    opened.emplace_back(detail::open_device({link.device(), shared, {}}, link.can));
  }
  return opened;
}

}  // namespace perch
