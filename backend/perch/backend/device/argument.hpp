/// \file
/// What a launch is given: its work-items, and the values of its arguments.
#pragma once

#include <perch/backend/opencl.hpp>

#include <array>
#include <cstddef>
#include <cstdint>

namespace perch::detail {

/// Work-items in up to three dimensions.
struct nd_range {
  cl_uint dimensions = 1;
  std::array<std::size_t, 3> work_items{1, 1, 1};
  std::array<std::size_t, 3> group_size{};  ///< Zeros leave the choice to the driver.
};

/// A host scalar in its element's working type.
struct constant {
  alignas(8) std::array<std::byte, 16> bytes{};
};

struct argument {
  static constexpr std::uint32_t none = UINT32_MAX;

  std::size_t size = 0;
  bool is_local = false;  ///< Asks for `size` bytes of local memory.
  alignas(8) std::array<std::byte, 24> bytes{};

  /// What takes the place of `bytes` at each enqueue: the buffer of one of the launch's uses, or
  /// one of the statement's constants.
  std::uint32_t of_use = none;
  std::uint32_t of_constant = none;
};

/// An argument as the driver was given it, in words that are quick to compare.
struct set_argument {
  std::uint64_t first = 0;
  std::uint64_t second = 0;
  std::uint64_t third = 0;
  std::size_t size = SIZE_MAX;

  friend bool operator==(const set_argument&, const set_argument&) = default;
};

}  // namespace perch::detail
