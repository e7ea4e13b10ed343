/// \file
/// The bodies of `capabilities.hpp`.
#pragma once

#include <perch/backend/device/capabilities.hpp>
#include <perch/backend/os/environment.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

namespace perch::detail {

inline vendor vendor_of(const cl::Device& device) {
  switch (device_info<cl_uint>(device, CL_DEVICE_VENDOR_ID)) {
    case 0x1002:
      return vendor::amd;
    case 0x8086:
      return vendor::intel;
    case 0x10de:
      return vendor::nvidia;
    default:
      return vendor::other;
  }
}

inline bool has_extension(const cl::Device& device, std::string_view start) {
  return device_text(device, CL_DEVICE_EXTENSIONS).append(" ").find(start) != std::string::npos;
}

/// About half of what such a GPU does at best. Intel's compute units are much smaller than the
/// others', and Qualcomm gives its clock as 1 MHz.
inline double cautious_speed(const cl::Device& device, const capabilities& can) {
  const auto megahertz = device_info<cl_uint>(device, CL_DEVICE_MAX_CLOCK_FREQUENCY);
  double each_cycle = 32;
  if (can.vendor == vendor::intel) {
    each_cycle = 4;
  } else if (can.vendor == vendor::other) {
    each_cycle = 16;
  }
  return 1e6 * std::max(megahertz, 500U) * each_cycle * static_cast<double>(can.compute_units);
}

/// Only NVIDIA's driver says whether there is a watchdog. Its limit for a kernel's groups, though,
/// is always 256, whatever the kernel can have.
inline void describe_launches(const cl::Device& device, capabilities& can) {
  const bool is_nvidia = can.nvidia_sm != 0;
  can.has_watchdog =
      is_nvidia ? device_info<cl_bool>(device, nvidia_timeout_query) != 0 : can.is_gpu;
  can.limits_kernels = !is_nvidia && !can.is_cpu;
  can.groups_may_wait = (can.has_warp_ptx() || can.is_cpu) && !can.has_watchdog &&
                        environment_variable("PERCH_SPIN_WAITS") != "0";
  can.operations_per_second = cautious_speed(device, can);
}

capabilities describe(const cl::Device& device) {
  const auto type = device_info<cl_device_type>(device, CL_DEVICE_TYPE);
  const auto rounding = device_info<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG);
  const std::size_t floats = device_info<cl_uint>(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
  const bool is_unified = device_info<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
  const auto has = [&](std::string_view start) { return has_extension(device, start); };

  capabilities can;
  can.name = device.getInfo<CL_DEVICE_NAME>();
  can.vendor = vendor_of(device);
  can.is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0;
  can.is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0 && !can.is_gpu;
  can.is_integrated = can.is_gpu && is_unified;
  // Arm's and Qualcomm's drivers copy an array that they are given, and share only their own.
  can.host_memory =
      is_unified && (can.is_cpu || (can.is_gpu && !has("cl_arm_") && !has("cl_qcom_")));
  can.has_double = device_info<cl_device_fp_config>(device, CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
  can.exact_division = (rounding & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  can.has_sub_groups = has("cl_khr_subgroups ") || has("cl_intel_subgroups ");
  if (has("cl_nv_compiler_options ")) {
    can.nvidia_sm = 10 * device_info<cl_uint>(device, nvidia_major_query) +
                    device_info<cl_uint>(device, nvidia_minor_query);
  }
  can.uses_tensor_maps = can.is_hopper() && environment_variable("PERCH_TENSOR_MAPS") != "0";
  can.compute_units = device_info<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS);
  const std::string version = device.getInfo<CL_DEVICE_VERSION>();
  can.opencl_major = version.starts_with("OpenCL 1.")   ? 1
                     : version.starts_with("OpenCL 2.") ? 2
                                                        : 3;
  can.vector_bytes = std::clamp<std::size_t>(floats * sizeof(float), 16, 64);
  can.group_size = device_info<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  can.local_bytes = device_info<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE);
  can.parameter_bytes = device_info<std::size_t>(device, CL_DEVICE_MAX_PARAMETER_SIZE);
  can.buffer_bytes = device_info<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  can.memory_bytes = device_info<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE);
  describe_launches(device, can);
  return can;
}

std::string_view flaw_of(const cl::Device& device) {
  const auto is_before_1_2 = [&](cl_device_info version) {
    const std::string text = device_text(device, version);
    const std::string number = text.substr(std::min(text.find_first_of("0123456789"), text.size()));
    return number.starts_with("1.0") || number.starts_with("1.1");
  };
  if (device_info<cl_bool>(device, CL_DEVICE_AVAILABLE) == 0) {
    return "its driver says that it is not available";
  }
  if (device_info<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) == 0) {
    return "its driver has no compiler";
  }
  if (is_before_1_2(CL_DEVICE_VERSION) || is_before_1_2(CL_DEVICE_OPENCL_C_VERSION)) {
    return "its driver is older than OpenCL 1.2";
  }
  if (device_text(device, CL_DEVICE_PROFILE) == "EMBEDDED_PROFILE" &&
      !has_extension(device, "cles_khr_int64 ")) {
    return "it has no 64-bit integers";
  }
  if (device_text(device, CL_DEVICE_NAME).starts_with("llvmpipe")) {
    return "it ends a work-item's loops after 65,535 rounds, so results would be wrong";
  }
  return {};
}

}  // namespace perch::detail
