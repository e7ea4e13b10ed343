/// \file
/// What a device can do: everything on which a choice of kernel or route depends.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/opencl.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace perch::detail {

enum class vendor : std::uint8_t { other, amd, intel, nvidia };

struct capabilities {
  std::string name;
  detail::vendor vendor = vendor::other;
  bool is_gpu = false;
  bool is_cpu = false;         ///< Runs the CPU family of kernels, and sleeps in its own waits.
  bool is_integrated = false;  ///< A GPU in the host's memory. The host reaches it through maps.
  bool host_memory = false;    ///< Uses an array of the host's in place, as a buffer.
  bool has_double = false;
  bool exact_division = false;    ///< Can round float division and square roots correctly.
  bool has_sub_groups = false;    ///< By `cl_khr_subgroups` or `cl_intel_subgroups`.
  bool has_watchdog = false;      ///< May be reset during a long launch, or a long backlog.
  bool limits_kernels = false;    ///< A kernel may allow only smaller groups than `group_size`.
  bool groups_may_wait = false;   ///< For those that have started, which keep running.
  bool uses_tensor_maps = false;  ///< Hopper reads aligned factors of a product without a copy.
  unsigned nvidia_sm = 0;         ///< 90 for compute capability 9.0, and 0 for other vendors.
  std::size_t compute_units = 1;
  std::size_t vector_bytes = 16;  ///< The width of a CPU's vector registers.
  std::size_t group_size = 256;
  unsigned opencl_major = 1;           ///< 3 for a device of OpenCL 3.0.
  std::size_t local_bytes = 32 << 10;  ///< The local memory that a work-group may have.
  std::size_t parameter_bytes = 1024;
  std::size_t buffer_bytes = 0;
  std::size_t memory_bytes = 0;

  // These bound a launch on a device with a watchdog.
  double operations_per_second = 1e9;  ///< A cautious guess at its float multiplications.
  std::size_t launch_items = std::size_t{1} << 31;  ///< ROCm refuses twice as many.

  /// Whether kernels may use the inline PTX for warps and memory order that came with Volta.
  [[nodiscard]] bool has_warp_ptx() const { return nvidia_sm >= 70; }

  /// Whether it has the asynchronous copies and the tensor cores that came with Ampere.
  [[nodiscard]] bool has_mma() const { return nvidia_sm >= 80; }

  /// Later generations have higher numbers, but other tensor cores and often less local memory.
  [[nodiscard]] bool is_hopper() const { return nvidia_sm / 10 == 9; }
};

template <class Value>
Value device_info(const cl::Device& device, cl_device_info name) {
  Value value{};
  clGetDeviceInfo(device(), name, sizeof value, &value, nullptr);
  return value;
}

/// The answer of `clGetDeviceInfo` or `clGetPlatformInfo`, or empty if there is none.
template <class Query, class Handle>
std::string text_info(Query query, Handle handle, cl_uint name) {
  std::size_t size = 0;
  query(handle, name, 0, nullptr, &size);
  std::string text(size, '\0');
  query(handle, name, size, text.data(), nullptr);
  return text.substr(0, text.find('\0'));
}

inline std::string device_text(const cl::Device& device, cl_device_info name) {
  return text_info(clGetDeviceInfo, device(), name);
}

PERCH_DECL capabilities describe(const cl::Device& device);

/// Why Perch cannot use a device, or nothing if it can.
PERCH_DECL std::string_view flaw_of(const cl::Device& device);

}  // namespace perch::detail
