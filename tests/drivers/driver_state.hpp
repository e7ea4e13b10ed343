// What the simulated driver keeps track of.
#pragma once

#include <dlfcn.h>

#include <cstddef>
#include <map>
#include <mutex>

#include "simulated_driver.hpp"

/// The function of the real library.
#define REAL(name) reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, #name))

namespace driver {

struct gpu {
  profile like;
  record seen = {};
  bool is_lost = false;
};

struct map_of_buffer {
  std::size_t offset;
  std::size_t bytes;
  bool writes;
};

struct buffer {
  cl_context context;
  std::size_t bytes;  ///< Of the device's memory.
  std::byte* host;    ///< The array of which it is a copy, if any.
  std::size_t references = 1;
  std::multimap<void*, map_of_buffer> maps = {};
};

struct kernel_argument {
  std::size_t bytes;
  cl_mem buffer;
};

struct launch {
  cl_device_id hardware = nullptr;
  std::size_t number = 0;
  cl_int end = CL_COMPLETE;  ///< What its status stays at, once the real command has ended.
};

/// Its events are retained, so that no later one gets the same address.
struct state {
  std::recursive_mutex mutex;
  std::map<cl_device_id, gpu> gpus;
  std::map<cl_mem, buffer> buffers;
  std::map<cl_kernel, std::map<cl_uint, kernel_argument>> arguments;
  std::map<cl_event, launch> launches;

  boundary failing = boundary::none;
  int calls_to_pass = 0;
  int calls_to_fail = 0;

  bool fails(boundary kind) {
    return kind == failing && calls_to_pass-- <= 0 && calls_to_fail-- > 0;
  }

  /// Null for a device that has no disguise.
  gpu* gpu_of(cl_device_id hardware) {
    const auto found = gpus.find(hardware);
    return found != gpus.end() ? &found->second : nullptr;
  }
};

/// The state, for as long as this lives. That outlasts the exit, during which Perch still waits.
class locked_state {
 public:
  state* operator->() const { return &shared(); }

 private:
  static state& shared() {
    static state& only = *new state;
    return only;
  }

  std::lock_guard<std::recursive_mutex> lock_{shared().mutex};
};

inline cl_device_id hardware_of(cl_command_queue queue) {
  cl_device_id hardware = nullptr;
  clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof hardware, &hardware, nullptr);
  return hardware;
}

/// Null for a context of several devices.
inline cl_device_id hardware_of(cl_context context) {
  cl_device_id hardware = nullptr;
  clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof hardware, &hardware, nullptr);
  return hardware;
}

}  // namespace driver
