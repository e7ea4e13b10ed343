/// \file
/// The bodies of `capabilities.hpp`.
#pragma once

#include <perch/backend/device/capabilities.hpp>

#include <algorithm>
#include <cstddef>
#include <string>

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

capabilities describe(const cl::Device& device) {
  const auto type = device_info<cl_device_type>(device, CL_DEVICE_TYPE);
  const auto rounding = device_info<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG);
  const std::size_t floats = device_info<cl_uint>(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
  const std::string extensions = device.getInfo<CL_DEVICE_EXTENSIONS>() + " ";
  const auto has = [&](const char* name) { return extensions.find(name) != std::string::npos; };

  capabilities can;
  can.name = device.getInfo<CL_DEVICE_NAME>();
  can.vendor = vendor_of(device);
  can.is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0;
  can.is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0 && !can.is_gpu;
  can.host_memory = can.is_cpu && device_info<cl_bool>(device, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
  can.has_double = device_info<cl_device_fp_config>(device, CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
  can.exact_division = (rounding & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  can.has_sub_groups = has("cl_khr_subgroups ") || has("cl_intel_subgroups ");
  if (has("cl_nv_compiler_options ")) {
    can.nvidia_sm = 10 * device_info<cl_uint>(device, nvidia_major_query) +
                    device_info<cl_uint>(device, nvidia_minor_query);
  }
  can.compute_units = device_info<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS);
  can.vector_bytes = std::clamp<std::size_t>(floats * sizeof(float), 16, 64);
  can.group_size = device_info<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE);
  can.local_bytes = device_info<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE);
  can.parameter_bytes = device_info<std::size_t>(device, CL_DEVICE_MAX_PARAMETER_SIZE);
  can.buffer_bytes = device_info<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  can.memory_bytes = device_info<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE);
  return can;
}

}  // namespace perch::detail
