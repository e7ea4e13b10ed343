#include "peers/raw.hpp"

#include <array>
#include <memory>
#include <string>
#include <vector>

namespace bench {
namespace {

constexpr const char* source = R"(
  kernel void triad(global float4* a, global const float4* b, global const float4* c) {
    const size_t i = get_global_id(0);
    a[i] = b[i] + 2 * c[i];
  }

  typedef struct { ulong offset, down, across; } window;

  kernel void tiny_sum(ulong rows, ulong cols, ulong tiles, ulong width, global const float* b, window b_at,
                       global const float* c, window c_at, global float* a, window a_at) {
    const size_t i = get_global_id(0);
    a[a_at.offset + i] = b[b_at.offset + i] + c[c_at.offset + i];
  })";

cl::Kernel build(const hardware& place, const char* name) {
  const cl::Program program(place.context, source);
  require(program.build({place.device}), "building a raw kernel");
  return {program, name};
}

}  // namespace

void require(cl_int status, const char* action) {
  if (status != CL_SUCCESS) {
    perch::detail::fail(status, {action, " failed"});
  }
}

cl::Buffer make_buffer(const hardware& place, std::size_t bytes, const void* contents) {
  cl_int status = CL_SUCCESS;
  cl::Buffer buffer(place.context, CL_MEM_READ_WRITE, bytes, nullptr, &status);
  require(status, "allocating a peer's buffer");
  if (contents != nullptr) {
    require(cl::CommandQueue(place.context, place.device)
                .enqueueWriteBuffer(buffer, CL_TRUE, 0, bytes, contents),
            "filling a peer's buffer");
  }
  return buffer;
}

contender raw_triad(const hardware& place, std::size_t bytes, const void* contents) {
  constexpr std::size_t group = 256;
  const cl::CommandQueue queue(place.context, place.device);
  cl::Kernel triad = build(place, "triad");
  std::array<cl::Buffer, 3> arrays;
  for (cl_uint index = 0; cl::Buffer & array : arrays) {
    array = make_buffer(place, bytes, contents);
    triad.setArg(index++, array);
  }
  const std::size_t items = bytes / sizeof(cl_float4) / group * group;
  return {"raw float4 triad",
          [queue, triad, arrays, items] {
            require(queue.enqueueNDRangeKernel(triad, cl::NullRange, items, group), "the triad");
          },
          [queue] { queue.finish(); }};
}

contender raw_launch(const hardware& place) {
  constexpr std::size_t size = 256;
  const cl::CommandQueue queue(place.context, place.device);
  const std::vector<float> zeros(size);
  std::array<cl::Buffer, 3> arrays;
  for (cl::Buffer& array : arrays) {
    array = make_buffer(place, size * sizeof(float), zeros.data());
  }
  return {"raw OpenCL",
          [queue, arrays, sum = build(place, "tiny_sum")]() mutable {
            cl_uint index = 0;
            while (index < 4) {
              sum.setArg(index++, cl_ulong{size});
            }
            for (const cl::Buffer& array : arrays) {
              sum.setArg(index++, array);
              sum.setArg(index++, std::array<cl_ulong, 3>{0, 0, 1});
            }
            cl::Event event;
            require(queue.enqueueNDRangeKernel(sum, cl::NullRange, size, size, nullptr, &event),
                    "a launch");
          },
          [queue] { queue.finish(); }};
}

contender raw_bare_launches(const hardware& place, std::size_t size, std::size_t launches) {
  const cl::CommandQueue queue(place.context, place.device);
  const std::vector<float> zeros(size);
  cl::Kernel triad = build(place, "triad");
  std::array<cl::Buffer, 3> arrays;
  for (cl_uint index = 0; cl::Buffer & array : arrays) {
    array = make_buffer(place, size * sizeof(float), zeros.data());
    triad.setArg(index++, array);
  }
  return {"raw OpenCL, without events",
          [queue, triad, arrays, size, launches] {
            for (std::size_t launch = 0; launch < launches; ++launch) {
              require(queue.enqueueNDRangeKernel(triad, cl::NullRange, size / 4), "a launch");
            }
          },
          [queue] { queue.finish(); }};
}

contender raw_copy(const hardware& place, std::size_t bytes, bool upload, bool pinned) {
  const cl::CommandQueue queue(place.context, place.device);
  const auto pageable = std::make_shared<std::vector<char>>(bytes, 1);
  const cl::Buffer buffer = make_buffer(place, bytes, pageable->data());
  std::shared_ptr<void> host(pageable, pageable->data());
  if (pinned) {
    const cl::Buffer backing(place.context, CL_MEM_ALLOC_HOST_PTR, bytes);
    cl_int status = CL_SUCCESS;
    void* const mapped =
        queue.enqueueMapBuffer(backing, CL_TRUE, CL_MAP_WRITE, 0, bytes, nullptr, nullptr, &status);
    require(status, "pinning memory");
    host.reset(mapped, [queue, backing](void* memory) {
      queue.enqueueUnmapMemObject(backing, memory);
      queue.finish();
    });
  }
  return {pinned ? "raw OpenCL, pinned" : "raw OpenCL, pageable", [=] {
            require(upload ? queue.enqueueWriteBuffer(buffer, CL_TRUE, 0, bytes, host.get())
                           : queue.enqueueReadBuffer(buffer, CL_TRUE, 0, bytes, host.get()),
                    "a raw copy");
          }};
}

}  // namespace bench
