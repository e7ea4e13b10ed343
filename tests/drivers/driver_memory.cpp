// The simulated driver's buffers, transfers and maps.
#include "driver_state.hpp"

namespace driver {
namespace {

/// Whether a transfer is to fail.
bool note_transfer(cl_command_queue queue, std::size_t bytes) {
  const locked_state all;
  if (gpu* const posing = all->gpu_of(hardware_of(queue))) {
    posing->seen.bytes_copied += bytes;
  }
  return all->fails(boundary::transfer);
}

}  // namespace
}  // namespace driver

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host,
                      cl_int* status) {
  const driver::locked_state all;
  const driver::gpu* const posing = all->gpu_of(driver::hardware_of(context));
  if (all->fails(driver::boundary::allocation)) {
    *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return nullptr;
  }
  if (posing != nullptr && bytes > posing->like.buffer_bytes) {
    *status = CL_INVALID_BUFFER_SIZE;
    return nullptr;
  }
  const bool is_copy = posing != nullptr && (flags & CL_MEM_USE_HOST_PTR) != 0;
  cl_mem made =
      REAL(clCreateBuffer)(context, is_copy ? CL_MEM_COPY_HOST_PTR : flags, bytes, host, status);
  const bool is_pinned =
      posing != nullptr && !posing->like.is_integrated && flags == CL_MEM_ALLOC_HOST_PTR;
  all->buffers.emplace(made, driver::buffer{context, is_pinned ? 0 : bytes,
                                            is_copy ? static_cast<std::byte*>(host) : nullptr});
  return made;
}

cl_int clRetainMemObject(cl_mem buffer) {
  ++driver::locked_state()->buffers.at(buffer).references;
  return REAL(clRetainMemObject)(buffer);
}

cl_int clReleaseMemObject(cl_mem buffer) {
  const driver::locked_state all;
  if (--all->buffers.at(buffer).references == 0) {
    all->buffers.erase(buffer);
  }
  return REAL(clReleaseMemObject)(buffer);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t bytes, void* to, cl_uint count, const cl_event* after,
                           cl_event* event) {
  return driver::note_transfer(queue, bytes)
             ? CL_OUT_OF_RESOURCES
             : REAL(clEnqueueReadBuffer)(queue, buffer, blocking, offset, bytes, to, count, after,
                                         event);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                            size_t bytes, const void* from, cl_uint count, const cl_event* after,
                            cl_event* event) {
  return driver::note_transfer(queue, bytes)
             ? CL_OUT_OF_RESOURCES
             : REAL(clEnqueueWriteBuffer)(queue, buffer, blocking, offset, bytes, from, count,
                                          after, event);
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                         cl_map_flags purpose, size_t offset, size_t bytes, cl_uint count,
                         const cl_event* after, cl_event* event, cl_int* status) {
  const driver::locked_state all;
  driver::buffer& mapped = all->buffers.at(buffer);
  const bool writes = purpose != CL_MAP_READ;
  for (const auto& [where, other] : mapped.maps) {
    if ((writes || other.writes) && offset < other.offset + other.bytes &&
        other.offset < offset + bytes) {
      *status = CL_INVALID_OPERATION;
      return nullptr;
    }
  }
  void* shown = nullptr;
  if (mapped.host != nullptr) {
    shown = mapped.host + offset;
    *status = REAL(clEnqueueReadBuffer)(queue, buffer, CL_TRUE, offset, bytes, shown, count, after,
                                        event);
  } else {
    shown = REAL(clEnqueueMapBuffer)(queue, buffer, blocking, purpose, offset, bytes, count, after,
                                     event, status);
  }
  mapped.maps.emplace(shown, driver::map_of_buffer{offset, bytes, writes});
  if (driver::gpu* const posing = all->gpu_of(driver::hardware_of(queue))) {
    ++posing->seen.open_maps;
  }
  return shown;
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void* shown, cl_uint count,
                               const cl_event* after, cl_event* event) {
  const driver::locked_state all;
  driver::buffer& mapped = all->buffers.at(buffer);
  const auto closed = mapped.maps.extract(shown);
  if (!closed) {
    return CL_INVALID_VALUE;
  }
  if (driver::gpu* const posing = all->gpu_of(driver::hardware_of(queue))) {
    --posing->seen.open_maps;
  }
  if (mapped.host == nullptr) {
    return REAL(clEnqueueUnmapMemObject)(queue, buffer, shown, count, after, event);
  }
  const driver::map_of_buffer& part = closed.mapped();
  return part.writes ? REAL(clEnqueueWriteBuffer)(queue, buffer, CL_TRUE, part.offset, part.bytes,
                                                  shown, count, after, event)
                     : clEnqueueMarkerWithWaitList(queue, count, after, event);
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
