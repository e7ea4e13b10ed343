/// \file
/// What the cache on disk must know of a device's compiler.
#pragma once

#include <perch/backend/device/capabilities.hpp>
#include <perch/backend/opencl.hpp>
#include <perch/backend/os/environment.hpp>
#include <perch/backend/text.hpp>

#include <cstddef>
#include <initializer_list>
#include <string>

namespace perch::detail {

inline std::string platform_text(const cl::Device& device, cl_platform_info name) {
  cl_platform_id platform = nullptr;
  clGetDeviceInfo(device(), CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
                  static_cast<void*>(&platform), nullptr);
  return text_info(clGetPlatformInfo, platform, name);
}

inline bool is_pocl(const cl::Device& device) {
  return platform_text(device, CL_PLATFORM_NAME) == "Portable Computing Language";
}

/// Without its own cache, PoCL unpacks a binary into a temporary folder that the binary names.
/// Every process that loaded it would share that folder, and the first to release it would delete
/// it.
inline bool pocl_has_cache() {
  return environment_variable("POCL_KERNEL_CACHE").value_or("1").starts_with('1');
}

/// Everything besides a program's source and options that its binary depends on.
inline std::string compiler_identity(const cl::Device& device) {
  using names = std::initializer_list<cl_uint>;
  std::string identity;
  for (const cl_uint name : names{CL_PLATFORM_NAME, CL_PLATFORM_VERSION}) {
    append(identity, {platform_text(device, name), "\n"});
  }
  for (const cl_uint name : names{CL_DEVICE_VENDOR, CL_DEVICE_NAME, CL_DEVICE_VERSION,
                                  CL_DRIVER_VERSION, CL_DEVICE_EXTENSIONS}) {
    append(identity, {device_text(device, name), "\n"});
  }
  // Through these, drivers take further options or change the code that they generate.
  for (const char* const variable :
       {"POCL_EXTRA_BUILD_FLAGS", "POCL_LLVM_CPU_NAME", "POCL_KERNELLIB_NAME",
        "POCL_WORK_GROUP_METHOD", "AMD_OCL_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS_APPEND",
        "OCLGRIND_BUILD_OPTIONS"}) {
    if (const auto value = environment_variable(variable)) {
      append(identity, {variable, "=", *value, "\n"});
    }
  }
  return identity;
}

}  // namespace perch::detail
