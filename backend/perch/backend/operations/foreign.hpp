/// \file
/// Buffers that the application made, and commands that it enqueues itself.
#pragma once

#include <perch/backend/device/device_context.hpp>
#include <perch/backend/device/launch.hpp>
#include <perch/backend/opencl.hpp>
#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/transfer/transfer.hpp>

#include <cstddef>
#include <memory>
#include <utility>

namespace perch::detail {
namespace sources {

// clang-format off
inline constexpr const char* fence =
#include <perch/kernels/fence.cl>
;
// clang-format on

}  // namespace sources

namespace families {

inline constexpr kernel_family fence{
    .name = "fence", .kernels = {"fence"}, .files = {sources::fence}, .has_prelude = false};

}  // namespace families

/// A launch that stands for whatever the application has enqueued before it on the device's queue.
inline command_list prepare_fence(const device_block& used, access mode) {
  used.device->queue.share();
  command_list fence(*used.device);
  fence.add({families::fence}, {.parameters = {use_of{fence.add_slot(used.held), mode}}});
  return fence;
}

/// The first `bytes` of the application's buffer, with the commands so far as its last write.
inline device_block adopt_buffer(device_context& device, cl_mem buffer, std::size_t bytes) {
  const auto ask = [&]<class Answer>(cl_mem_info question, Answer answer) {
    device.link.check(clGetMemObjectInfo(buffer, question, sizeof answer, &answer, nullptr),
                      "asking about the buffer to wrap");
    return answer;
  };
  constexpr cl_mem_flags restricted = CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS |
                                      CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY;
  if (buffer == nullptr || ask(CL_MEM_TYPE, cl_mem_object_type{}) != CL_MEM_OBJECT_BUFFER) {
    fail(CL_INVALID_MEM_OBJECT, {"cannot wrap what is not a buffer"});
  }
  if (ask(CL_MEM_CONTEXT, cl_context{}) != device.link.context()()) {
    fail(CL_INVALID_CONTEXT, {"cannot wrap a buffer of another context on ", device.link.can.name,
                              "; give it the device that device::adopt makes of your queue"});
  }
  if ((ask(CL_MEM_FLAGS, cl_mem_flags{}) & restricted) != 0) {
    fail(CL_INVALID_MEM_OBJECT, {"cannot wrap a buffer that is not CL_MEM_READ_WRITE, or that the "
                                 "host may not read and write"});
  }
  const std::size_t capacity = ask(CL_MEM_SIZE, std::size_t{});
  if (capacity < bytes) {
    fail<shape_error>({"cannot wrap ", bytes, " bytes of a buffer that has ", capacity});
  }
  const device_block adopted{&device, std::make_shared<allocation>()};
  adopted.held->bytes = bytes;
  adopted.held->memory = device.queue.new_block(capacity);
  adopted.memory().buffer = cl::Buffer(buffer, true);
  prepare_fence(adopted, access::overwrite).submit();
  return adopted;
}

}  // namespace perch::detail
