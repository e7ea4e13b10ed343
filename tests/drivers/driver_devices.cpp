// The simulated driver's controls, and what it says of devices and programs.
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "driver_state.hpp"

namespace driver {

fault::fault(boundary kind, int passed, int count) : count_(count) {
  const locked_state all;
  all->calls_to_pass = passed;
  all->calls_to_fail = count;
  all->failing = kind;
}

void fault::stop() { locked_state()->failing = boundary::none; }

bool fault::struck() const { return locked_state()->calls_to_fail < count_; }

disguise::disguise(cl_device_id hardware, const profile& like) : hardware_(hardware) {
  locked_state()->gpus.insert_or_assign(hardware, gpu{like});
}

disguise::~disguise() { locked_state()->gpus.erase(hardware_); }

void disguise::reset() const { locked_state()->gpus.at(hardware_).is_lost = true; }

record disguise::seen() const { return locked_state()->gpus.at(hardware_).seen; }

std::size_t live_buffers() { return locked_state()->buffers.size(); }

namespace {

std::optional<profile> profile_of(cl_device_id hardware) {
  const locked_state all;
  const gpu* const found = all->gpu_of(hardware);
  return found != nullptr ? std::optional(found->like) : std::nullopt;
}

template <class Value>
std::string bytes_of(Value value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

std::optional<std::string> answer_of(const profile& like, cl_device_info question) {
  using namespace std::string_literals;
  constexpr cl_device_fp_config basic = CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN;
  // clang-format off
  switch (question) {
    case CL_DEVICE_NAME:                return like.name + "\0"s;
    case CL_DEVICE_VERSION:             return like.version + "\0"s;
    case CL_DEVICE_EXTENSIONS:          return like.extensions + "\0"s;
    case CL_DEVICE_TYPE:                return bytes_of<cl_device_type>(CL_DEVICE_TYPE_GPU);
    case CL_DEVICE_VENDOR_ID:           return bytes_of(like.vendor_id);
    case CL_DEVICE_AVAILABLE:           return bytes_of(static_cast<cl_bool>(like.is_available));
    case CL_DEVICE_COMPILER_AVAILABLE:  return bytes_of(static_cast<cl_bool>(like.has_compiler));
    case CL_DEVICE_HOST_UNIFIED_MEMORY: return bytes_of(static_cast<cl_bool>(like.is_integrated));
    case CL_DEVICE_SINGLE_FP_CONFIG:    return bytes_of(basic);
    case CL_DEVICE_DOUBLE_FP_CONFIG:    return bytes_of(like.has_double ? basic : 0);
    case CL_DEVICE_MAX_COMPUTE_UNITS:   return bytes_of(like.compute_units);
    case CL_DEVICE_MAX_CLOCK_FREQUENCY: return bytes_of(like.megahertz);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE: return bytes_of(like.group_size);
    case CL_DEVICE_LOCAL_MEM_SIZE:      return bytes_of(like.local_bytes);
    case CL_DEVICE_MAX_PARAMETER_SIZE:  return bytes_of(like.parameter_bytes);
    case CL_DEVICE_MAX_MEM_ALLOC_SIZE:  return bytes_of(like.buffer_bytes);
    case CL_DEVICE_GLOBAL_MEM_SIZE:     return bytes_of(like.memory_bytes);
    case CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV: return bytes_of(like.nvidia_sm / 10);
    case CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV: return bytes_of(like.nvidia_sm % 10);
    case CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV:      return bytes_of(static_cast<cl_bool>(like.has_display));
    default:                            return std::nullopt;
  }
  // clang-format on
}

}  // namespace
}  // namespace driver

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

cl_int clGetDeviceInfo(cl_device_id hardware, cl_device_info question, size_t room, void* to,
                       size_t* needed) {
  const auto like = driver::profile_of(hardware);
  const auto answer = like ? driver::answer_of(*like, question) : std::nullopt;
  if (!answer) {
    return REAL(clGetDeviceInfo)(hardware, question, room, to, needed);
  }
  if (needed != nullptr) {
    *needed = answer->size();
  }
  if (to != nullptr && answer->copy(static_cast<char*>(to), room) != answer->size()) {
    return CL_INVALID_VALUE;
  }
  return CL_SUCCESS;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id hardware,
                                cl_kernel_work_group_info question, size_t room, void* to,
                                size_t* needed) {
  const cl_int status =
      REAL(clGetKernelWorkGroupInfo)(kernel, hardware, question, room, to, needed);
  if (const auto like = driver::profile_of(hardware);
      like && question == CL_KERNEL_WORK_GROUP_SIZE) {
    *static_cast<size_t*>(to) = like->kernel_group_size;
  }
  return status;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts,
                                     const size_t* lengths, cl_int* status) {
  const auto like = driver::profile_of(driver::hardware_of(context));
  if (!like || like->has_double) {
    return REAL(clCreateProgramWithSource)(context, count, texts, lengths, status);
  }
  std::string source = "#undef cl_khr_fp64\n";
  for (const char* const width : {"", "2", "4", "8", "16"}) {
    source += std::string("#define double") + width + " this_device_has_no_double\n";
  }
  const char* whole = (source += texts[0]).c_str();
  return REAL(clCreateProgramWithSource)(context, 1, &whole, nullptr, status);
}

/// Disguised devices work one at a time, and so can share PoCL's binaries.
cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices,
                      const char* options, void (*notify)(cl_program, void*), void* data) {
  if (driver::locked_state()->fails(driver::boundary::build)) {
    return CL_OUT_OF_RESOURCES;
  }
  std::string given = options;
  if (driver::profile_of(devices[0])) {
    if (given.find("correctly-rounded") != std::string::npos) {
      return CL_INVALID_BUILD_OPTIONS;
    }
    given.replace(0, given.starts_with("-DPERCH_DEVICE") ? given.find(' ') : 0, "-cl-std=CL1.2");
  }
  return REAL(clBuildProgram)(program, count, devices, given.c_str(), notify, data);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
