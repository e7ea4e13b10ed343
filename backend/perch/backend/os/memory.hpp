/// \file
/// Large arrays on the host, whose refusal is an `out_of_memory` as on a device.
#pragma once

#include <perch/backend/error.hpp>
#include <perch/backend/text.hpp>

#include <unistd.h>

#include <concepts>
#include <cstddef>
#include <new>
#include <utility>

namespace perch::detail {

/// Refuses `count` items of `each` bytes that the host could not hold. A system that overcommits
/// would grant them, and end the process while they are filled.
inline void require_host_room(std::size_t count, std::size_t each) {
  static const std::size_t installed = static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) *
                                       static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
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
