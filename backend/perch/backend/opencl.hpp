/// \file
/// OpenCL-CLHPP, and the translation of status codes into exceptions.
///
/// An application may include CLHPP first, with settings of its own. Perch therefore holds objects
/// in CLHPP's handles, but makes each call that can fail through the C API, whose errors do not
/// depend on `CL_HPP_ENABLE_EXCEPTIONS`.
#pragma once

#if defined(CL_HPP_) || defined(CL_HPP_TARGET_OPENCL_VERSION)
#include <CL/opencl.hpp>
#else
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>
#undef CL_HPP_TARGET_OPENCL_VERSION
#undef CL_HPP_MINIMUM_OPENCL_VERSION
#endif

#include <perch/backend/error.hpp>
#include <perch/backend/text.hpp>

#include <array>
#include <string>
#include <string_view>

namespace perch::detail {

// These belong to extensions, which Apple's headers lack.
inline constexpr cl_int platform_not_found = -1001;
inline constexpr cl_device_info nvidia_major_query = 0x4000;
inline constexpr cl_device_info nvidia_minor_query = 0x4001;
inline constexpr cl_device_info nvidia_timeout_query = 0x4005;

inline std::string_view status_name(cl_int status) {
  struct named {
    cl_int status;
    std::string_view name;
  };
#define PERCH_NAMED(code) \
  named { code, #code }
  static constexpr std::array known{
      PERCH_NAMED(CL_DEVICE_NOT_FOUND),
      PERCH_NAMED(CL_DEVICE_NOT_AVAILABLE),
      PERCH_NAMED(CL_COMPILER_NOT_AVAILABLE),
      PERCH_NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
      PERCH_NAMED(CL_OUT_OF_RESOURCES),
      PERCH_NAMED(CL_OUT_OF_HOST_MEMORY),
      PERCH_NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
      PERCH_NAMED(CL_MEM_COPY_OVERLAP),
      PERCH_NAMED(CL_BUILD_PROGRAM_FAILURE),
      PERCH_NAMED(CL_MAP_FAILURE),
      PERCH_NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
      PERCH_NAMED(CL_INVALID_VALUE),
      PERCH_NAMED(CL_INVALID_PLATFORM),
      PERCH_NAMED(CL_INVALID_DEVICE),
      PERCH_NAMED(CL_INVALID_CONTEXT),
      PERCH_NAMED(CL_INVALID_QUEUE_PROPERTIES),
      PERCH_NAMED(CL_INVALID_COMMAND_QUEUE),
      PERCH_NAMED(CL_INVALID_HOST_PTR),
      PERCH_NAMED(CL_INVALID_MEM_OBJECT),
      PERCH_NAMED(CL_INVALID_BINARY),
      PERCH_NAMED(CL_INVALID_BUILD_OPTIONS),
      PERCH_NAMED(CL_INVALID_PROGRAM),
      PERCH_NAMED(CL_INVALID_PROGRAM_EXECUTABLE),
      PERCH_NAMED(CL_INVALID_KERNEL_NAME),
      PERCH_NAMED(CL_INVALID_KERNEL_DEFINITION),
      PERCH_NAMED(CL_INVALID_KERNEL),
      PERCH_NAMED(CL_INVALID_ARG_INDEX),
      PERCH_NAMED(CL_INVALID_ARG_VALUE),
      PERCH_NAMED(CL_INVALID_ARG_SIZE),
      PERCH_NAMED(CL_INVALID_KERNEL_ARGS),
      PERCH_NAMED(CL_INVALID_WORK_DIMENSION),
      PERCH_NAMED(CL_INVALID_WORK_GROUP_SIZE),
      PERCH_NAMED(CL_INVALID_WORK_ITEM_SIZE),
      PERCH_NAMED(CL_INVALID_EVENT),
      PERCH_NAMED(CL_INVALID_OPERATION),
      PERCH_NAMED(CL_INVALID_BUFFER_SIZE),
      PERCH_NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
      named{platform_not_found, "CL_PLATFORM_NOT_FOUND_KHR"},
  };
#undef PERCH_NAMED
  for (const named& entry : known) {
    if (entry.status == status) {
      return entry.name;
    }
  }
  return "a status of the driver's own";
}

/// Throws `out_of_memory` if that is what the status means, and `device_error` otherwise.
[[noreturn]] inline void fail(cl_int status, phrases message) {
  const std::string text =
      join({join(message), " (", status_name(status), ", ", std::to_string(status), ")"});
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY) {
    throw out_of_memory(text);
  }
  throw device_error(text, status);
}

}  // namespace perch::detail
