/// \file
/// Cutting a transfer into segments, which several threads move at once.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/memory/byte_runs.hpp>

#include <cstddef>
#include <functional>

namespace perch::detail {

/// Small enough to stay in the cache between the bus and `memcpy`.
inline constexpr std::size_t segment_bytes = std::size_t{2} << 20;

/// Takes some short runs, or part of a long one, and their offset when all are packed.
using segment_mover = std::function<void(const byte_runs& segment, std::size_t packed_offset)>;

/// Moves every segment, or throws the first failure. One thread's `memcpy` is several times slower
/// than the bus, so a few threads take them in turn, and one stages while another's crosses.
PERCH_DECL void for_each_segment(const byte_runs& whole, const segment_mover& move);

}  // namespace perch::detail
