/// \file
/// What a launch is given: its work-items, and the values of its arguments.
#pragma once

#include <perch/backend/opencl.hpp>

#include <array>
#include <cstddef>

namespace perch::detail {

/// Work-items in up to three dimensions.
struct nd_range {
  cl_uint dimensions = 1;
  std::array<std::size_t, 3> work_items{1, 1, 1};
  std::array<std::size_t, 3> group_size{};  ///< Zeros leave the choice to the driver.
};

struct argument {
  std::size_t size = 0;
  bool is_local = false;  ///< Asks for `size` bytes of local memory.
  alignas(8) std::array<std::byte, 24> bytes{};
};

}  // namespace perch::detail
