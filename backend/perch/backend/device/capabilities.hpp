/// \file
/// What a device can do: everything on which a choice of kernel or route depends.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/opencl.hpp>

#include <cstddef>
#include <cstdint>
#include <string>

namespace perch::detail {

enum class vendor : std::uint8_t { other, amd, intel, nvidia };

struct capabilities {
  std::string name;
  detail::vendor vendor = vendor::other;
  bool is_gpu = false;
  bool is_cpu = false;       ///< Runs the CPU family of kernels, and sleeps in its own waits.
  bool host_memory = false;  ///< Its buffers are the host's memory, used in place.
  bool has_double = false;
  bool exact_division = false;  ///< Can round float division and square roots correctly.
  bool has_sub_groups = false;  ///< By `cl_khr_subgroups` or `cl_intel_subgroups`.
  unsigned nvidia_sm = 0;       ///< 90 for compute capability 9.0, and 0 for other vendors.
  std::size_t compute_units = 1;
  std::size_t vector_bytes = 16;  ///< The width of a CPU's vector registers.
  std::size_t group_size = 256;
  std::size_t local_bytes = 32 << 10;  ///< The local memory that a work-group may have.
  std::size_t parameter_bytes = 1024;
  std::size_t buffer_bytes = 0;
  std::size_t memory_bytes = 0;
};

template <class Value>
Value device_info(const cl::Device& device, cl_device_info name) {
  Value value{};
  clGetDeviceInfo(device(), name, sizeof value, &value, nullptr);
  return value;
}

PERCH_DECL capabilities describe(const cl::Device& device);

}  // namespace perch::detail
