/// \file
/// The handle by which users name a device.
#pragma once

#include <perch/backend/device/device_context.hpp>
#include <perch/backend/device/lifetime.hpp>
#include <perch/backend/device/stats.hpp>
#include <perch/backend/opencl.hpp>

#include <array>
#include <cstddef>
#include <mutex>
#include <string>
#include <vector>

namespace perch {

/// A cheap, copyable handle to a device. All its members are thread-safe, and it stays valid until
/// the process ends.
class device {
 public:
  /// \cond
  explicit device(detail::device_context& context) noexcept : context_(&context) {}
  friend detail::device_context& context_of(device handle) noexcept { return *handle.context_; }
  /// \endcond

  /// A device whose statements run on the application's own in-order queue. Adopting a queue
  /// again gives the same device.
  [[nodiscard]] static device adopt(const cl::CommandQueue& queue);

  [[nodiscard]] const std::string& name() const noexcept { return context_->link.can.name; }
  [[nodiscard]] bool is_gpu() const noexcept { return context_->link.can.is_gpu; }
  [[nodiscard]] bool supports_double() const noexcept { return context_->link.can.has_double; }
  [[nodiscard]] device_stats stats() const noexcept { return context_->link.counted.snapshot(); }

  /// Waits for the statements and asynchronous transfers issued so far, and throws if a kernel has
  /// failed since the last call. It is needed for timing, and never for correctness.
  void finish() const { context_->finish(); }

  [[nodiscard]] const cl::Context& context() const {
    detail::refuse_if_forked();
    return context_->link.context();
  }

  /// The in-order queue on which statements run.
  [[nodiscard]] const cl::CommandQueue& queue() const {
    detail::refuse_if_forked();
    context_->queue.share();
    return context_->link.queue();
  }

  /// The bytes that Perch may hold on this device: at first, all its memory.
  [[nodiscard]] std::size_t memory_budget() const noexcept { return context_->memory.budget(); }

  /// Frees pooled memory and replicas to meet the new budget. Containers stay, even beyond it.
  void set_memory_budget(std::size_t bytes) const {
    detail::refuse_if_forked();
    context_->memory.set_budget(bytes);
  }

  /// Gives pooled memory and replicas back to the driver.
  void trim_memory() const {
    detail::refuse_if_forked();
    context_->memory.trim();
    context_->pinned.trim();
  }

  friend bool operator==(const device&, const device&) = default;

 private:
  detail::device_context* context_;
};

inline device device::adopt(const cl::CommandQueue& queue) {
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

/// Splits a device, usually a CPU, into `count` devices that have equal numbers of its cores.
/// \throws device_error if its driver cannot.
[[nodiscard]] inline std::vector<device> sub_devices(device whole, std::size_t count) {
  detail::refuse_if_forked();
  const detail::connection& link = context_of(whole).link;
  const std::size_t each = count == 0 ? 0 : link.can.compute_units / count;
  const std::array<cl_device_partition_property, 3> equally{
      CL_DEVICE_PARTITION_EQUALLY, static_cast<cl_device_partition_property>(each), 0};
  detail::sequence<cl_device_id> parts(each == 0 ? 0 : link.can.compute_units / each);
  const cl_int status =
      each == 0 ? CL_INVALID_VALUE
                : clCreateSubDevices(link.device()(), equally.data(),
                                     static_cast<cl_uint>(parts.size()), parts.begin(), nullptr);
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

/// Opens devices of one platform again, in one OpenCL context. Data moves between the new devices
/// by the driver's own copy instead of through the host.
/// \return A new device for each of `members`, in their order.
[[nodiscard]] inline std::vector<device> open_in_shared_context(
    const std::vector<device>& members) {
  detail::refuse_if_forked();
  if (members.empty()) {
    return {};
  }
  const auto platform = [](device member) {
    return detail::device_info<cl_platform_id>(context_of(member).link.device(),
                                               CL_DEVICE_PLATFORM);
  };
  detail::sequence<cl_device_id> hardware;
  for (const device member : members) {
    if (platform(member) != platform(members.front())) {
      detail::fail(CL_INVALID_DEVICE, {member.name(), " and ", members.front().name(),
                                       " are of different platforms and cannot share a context"});
    }
    hardware.push_back(context_of(member).link.device()());
  }
  cl_int status = CL_SUCCESS;
  const cl::Context shared(clCreateContext(nullptr, static_cast<cl_uint>(hardware.size()),
                                           hardware.begin(), nullptr, nullptr, &status));
  context_of(members.front()).link.check(status, "creating a shared context");

  std::vector<device> opened;
  for (const device member : members) {
    const detail::connection& link = context_of(member).link;
    opened.emplace_back(detail::open_device({link.device(), shared, {}}, link.can));
  }
  return opened;
}

}  // namespace perch
