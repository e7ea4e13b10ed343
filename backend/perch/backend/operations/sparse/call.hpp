/// \file
/// Calls of the kernels that build and solve with sparse matrices, which work on whole arrays.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/device/capabilities.hpp>
#include <perch/backend/operations/element_type.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace perch::detail {

class device_context;
class storage;
struct kernel_family;

struct grid {
  std::size_t groups = 1;
  std::size_t group_size = 1;
  bool is_short = false;
  double scattered_reads = 0;  ///< Beyond one pass over its arrays.
};

/// The grid for a kernel's `FOR_EACH` over `count` numbers.
/// \param cpu_run How many of them are worth a work-item of a CPU.
inline grid grid_for(std::size_t count, const capabilities& can, std::size_t cpu_run = 2048) {
  const std::size_t group = can.is_cpu ? 1 : std::min<std::size_t>(can.group_size, 128);
  return {divide_up(count, can.is_cpu ? cpu_run : group), group};
}

/// A size, a float or an array. An array without storage is a null pointer.
struct routine_argument {
  enum class role : std::uint8_t { size, single, input, output };

  role is;
  std::size_t size = 0;
  float single = 0;
  storage* array = nullptr;
};

/// One program of a family.
struct routine_program {
  device_context& device;
  const kernel_family& family;
  element_type type;
};

/// What the device can do with the program's kernels.
PERCH_DECL capabilities capabilities_for(const routine_program& kernels);

/// Brings the inputs to the program's device, and enqueues one of its kernels.
PERCH_DECL void call_routine(const routine_program& from, std::string_view kernel, const grid& over,
                             std::initializer_list<routine_argument> arguments);

}  // namespace perch::detail
