/// \file
/// ViennaCL's kinds of memory, which stand for devices.
#pragma once

#include <perch/device.hpp>

#include <cstdint>

namespace perch {

/// On a device that is no GPU if there is one, or on the default device.
enum memory_types : std::uint8_t { MAIN_MEMORY, OPENCL_MEMORY };

namespace detail {

inline device device_with(memory_types kind) {
  if (kind == MAIN_MEMORY && default_device().is_gpu()) {
    for (const device each : devices()) {
      if (!each.is_gpu()) {
        return each;
      }
    }
  }
  return default_device();
}

}  // namespace detail
}  // namespace perch
