/// \file
/// The handle by which users name a device.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/device/capabilities.hpp>
#include <perch/backend/device/stats.hpp>
#include <perch/backend/opencl.hpp>

#include <cstddef>
#include <string>
#include <vector>

namespace perch {
namespace detail {

class device_context;

[[nodiscard]] PERCH_DECL const capabilities& capabilities_of(const device_context& device) noexcept;

/// Throws `out_of_memory` for a buffer that could not be had even if all others were freed.
PERCH_DECL void require_room(const device_context& device, std::size_t bytes);

/// Host memory that the device copies to and from at the full rate of the bus.
[[nodiscard]] PERCH_DECL std::byte* allocate_pinned(device_context& device, std::size_t bytes);
PERCH_DECL void deallocate_pinned(device_context& device, const std::byte* memory) noexcept;
[[nodiscard]] PERCH_DECL bool is_pinned(device_context& device, const std::byte* memory);

}  // namespace detail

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
  [[nodiscard]] PERCH_DECL static device adopt(const cl::CommandQueue& queue);

  [[nodiscard]] PERCH_DECL const std::string& name() const noexcept;
  [[nodiscard]] PERCH_DECL bool is_gpu() const noexcept;
  [[nodiscard]] PERCH_DECL bool supports_double() const noexcept;
  [[nodiscard]] PERCH_DECL device_stats stats() const noexcept;

  /// Waits for the statements and asynchronous transfers issued so far, and throws if a kernel has
  /// failed since the last call. It is needed for timing, and never for correctness.
  PERCH_DECL void finish() const;

  [[nodiscard]] PERCH_DECL const cl::Context& context() const;

  /// The in-order queue on which statements run.
  [[nodiscard]] PERCH_DECL const cl::CommandQueue& queue() const;

  /// The bytes that Perch may hold on this device: at first, all its memory, but no more than half
  /// of the host's on an integrated GPU.
  [[nodiscard]] PERCH_DECL std::size_t memory_budget() const noexcept;

  /// Frees pooled memory and replicas to meet the new budget. Containers stay, even beyond it.
  PERCH_DECL void set_memory_budget(std::size_t bytes) const;

  /// Gives pooled memory and replicas back to the driver.
  PERCH_DECL void trim_memory() const;

  friend bool operator==(const device&, const device&) = default;

 private:
  detail::device_context* context_;
};

/// Splits a device, usually a CPU, into `count` devices that have equal numbers of its cores.
/// \throws device_error if its driver cannot.
[[nodiscard]] PERCH_DECL std::vector<device> sub_devices(device whole, std::size_t count);

/// Opens devices of one platform again, in one OpenCL context. Data moves between the new devices
/// by the driver's own copy instead of through the host.
/// \return A new device for each of `members`, in their order.
[[nodiscard]] PERCH_DECL std::vector<device> open_in_shared_context(
    const std::vector<device>& members);

}  // namespace perch
