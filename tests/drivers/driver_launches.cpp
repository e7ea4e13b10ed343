// The simulated driver's launches, and how they end.
#include <algorithm>
#include <cstring>

#include "driver_state.hpp"

namespace driver {
namespace {

/// What Intel's driver makes the status of an event once a wait for it has met a reset.
constexpr cl_int aborted = -777;

cl_int judge_arguments(cl_kernel kernel, const profile& like) {
  const locked_state all;
  std::size_t bytes = 0;
  for (const auto& [index, given] : all->arguments[kernel]) {
    bytes += given.bytes;
    const auto known = all->buffers.find(given.buffer);
    if (known != all->buffers.end() && std::ranges::any_of(known->second.maps, [](const auto& map) {
          return map.second.writes;
        })) {
      return CL_INVALID_OPERATION;
    }
  }
  return bytes > like.parameter_bytes ? CL_INVALID_KERNEL_ARGS : CL_SUCCESS;
}

/// Drivers allocate lazily, so it is a launch that finds the memory exhausted.
cl_int judge_memory(cl_kernel kernel, cl_device_id hardware, const profile& like) {
  const locked_state all;
  cl_context context = nullptr;
  clGetKernelInfo(kernel, CL_KERNEL_CONTEXT, sizeof context, &context, nullptr);
  std::size_t bytes = 0;
  for (const auto& [handle, each] : all->buffers) {
    bytes += each.context == context ? each.bytes : 0;
  }
  if (bytes > like.memory_bytes) {
    return like.is_like_intel ? CL_OUT_OF_RESOURCES : CL_MEM_OBJECT_ALLOCATION_FAILURE;
  }
  cl_ulong local_bytes = 0;
  clGetKernelWorkGroupInfo(kernel, hardware, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes,
                           &local_bytes, nullptr);
  return local_bytes > like.local_bytes ? CL_OUT_OF_RESOURCES : CL_SUCCESS;
}

cl_int judge_range(cl_uint dimensions, const size_t* items, const size_t* group,
                   const profile& like) {
  std::size_t group_size = 1;
  for (cl_uint axis = 0; axis < dimensions; ++axis) {
    group_size *= group != nullptr ? group[axis] : 1;
    if (items[axis] > like.launch_items) {
      return CL_INVALID_GLOBAL_WORK_SIZE;
    }
  }
  return group_size > like.kernel_group_size ? CL_INVALID_WORK_GROUP_SIZE : CL_SUCCESS;
}

}  // namespace
}  // namespace driver

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* status) {
  cl_kernel made = REAL(clCreateKernel)(program, name, status);
  driver::locked_state()->arguments.erase(made);
  return made;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t bytes, const void* value) {
  driver::kernel_argument given{value != nullptr ? bytes : sizeof(cl_mem), nullptr};
  if (value != nullptr && bytes == sizeof(cl_mem)) {
    std::memcpy(static_cast<void*>(&given.buffer), value, bytes);
  }
  driver::locked_state()->arguments[kernel][index] = given;
  return REAL(clSetKernelArg)(kernel, index, bytes, value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                              const size_t* offsets, const size_t* items, const size_t* group,
                              cl_uint count, const cl_event* after, cl_event* event) {
  const driver::locked_state all;
  if (all->fails(driver::boundary::launch)) {
    return CL_MEM_OBJECT_ALLOCATION_FAILURE;
  }
  driver::launch made{driver::hardware_of(queue)};
  driver::gpu* const posing = all->gpu_of(made.hardware);
  if (posing != nullptr) {
    driver::record& seen = posing->seen;
    for (const cl_int verdict : {driver::judge_range(dimensions, items, group, posing->like),
                                 driver::judge_arguments(kernel, posing->like),
                                 driver::judge_memory(kernel, made.hardware, posing->like)}) {
      if (verdict != CL_SUCCESS) {
        ++seen.refusals;
        return verdict;
      }
    }
    made.number = ++seen.launches;
    seen.most_ahead = std::max(seen.most_ahead, seen.launches - seen.awaited);
  }
  const bool is_lost = posing != nullptr && posing->is_lost;
  const cl_int status = is_lost ? clEnqueueMarkerWithWaitList(queue, count, after, event)
                                : REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offsets,
                                                               items, group, count, after, event);
  if (is_lost) {
    made.end = posing->like.is_like_intel ? CL_SUBMITTED : CL_OUT_OF_RESOURCES;
  } else if (all->fails(driver::boundary::execution)) {
    made.end = CL_OUT_OF_RESOURCES;
  }
  if (status == CL_SUCCESS && event != nullptr && (posing != nullptr || made.end != CL_COMPLETE)) {
    clRetainEvent(*event);
    all->launches[*event] = made;
  }
  return status;
}

cl_int clGetEventInfo(cl_event event, cl_event_info question, size_t room, void* to,
                      size_t* needed) {
  const cl_int status = REAL(clGetEventInfo)(event, question, room, to, needed);
  const driver::locked_state all;
  if (const auto known = all->launches.find(event); known != all->launches.end() &&
                                                    question == CL_EVENT_COMMAND_EXECUTION_STATUS &&
                                                    *static_cast<cl_int*>(to) == CL_COMPLETE) {
    *static_cast<cl_int*>(to) = known->second.end;
  }
  return status;
}

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
  const cl_int status = REAL(clWaitForEvents)(count, events);
  const driver::locked_state all;
  const auto known = all->launches.find(events[0]);
  if (known == all->launches.end()) {
    return status;
  }
  driver::launch& awaited = known->second;
  if (driver::gpu* const posing = all->gpu_of(awaited.hardware)) {
    posing->seen.awaited = std::max(posing->seen.awaited, awaited.number);
  }
  if (awaited.end > CL_COMPLETE) {
    awaited.end = driver::aborted;
    return CL_OUT_OF_RESOURCES;
  }
  return awaited.end == CL_COMPLETE ? status : CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
