/// \file
/// Large arrays on the host, whose refusal is an `out_of_memory` as on a device.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/error.hpp>
#include <perch/backend/text.hpp>

#include <concepts>
#include <cstddef>
#include <memory>
#include <new>
#include <utility>

namespace perch::detail {

/// The size of the host's physical memory.
PERCH_DECL std::size_t installed_host_bytes();

/// Asks for huge pages, which take far fewer faults, for as much of a range as they fit.
PERCH_DECL void prefer_huge_pages(void* start, std::size_t bytes);

inline constexpr std::size_t least_array_alignment = 256;

/// Uninitialised memory, in huge pages where it is large. It is null if the host refuses.
PERCH_DECL std::shared_ptr<std::byte> aligned_array(std::size_t bytes);

/// Refuses `count` items of `each` bytes that the host could not hold. A system that overcommits
/// would grant them, and end the process while they are filled.
inline void require_host_room(std::size_t count, std::size_t each) {
  static const std::size_t installed = installed_host_bytes();
  if (count > installed / each) {
    fail<out_of_memory>({"cannot allocate ", count, "x", each,
                         " bytes on the host, whose memory is ", installed, " bytes"});
  }
}

/// Calls `action`, and throws `out_of_memory` in the place of its `std::bad_alloc`.
template <std::invocable Action>
decltype(auto) within_host_memory(phrases purpose, Action&& action) {
  try {
    return std::forward<Action>(action)();
  } catch (const std::bad_alloc&) {
    fail<out_of_memory>({"the host has too little memory for ", join(purpose)});
  }
}

}  // namespace perch::detail
