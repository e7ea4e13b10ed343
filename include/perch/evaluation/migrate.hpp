/// \file
/// Which bytes of an operand migrate, and where its elements are once they have.
#pragma once

#include <perch/backend/memory/byte_runs.hpp>
#include <perch/backend/operations/window.hpp>

#include <cstddef>

namespace perch::detail {

/// The bytes that a window covers: its lines, or everything from first to last if the gaps between
/// them are too small to be worth skipping, or too large for drivers' rectangular copies.
inline byte_runs cover(const window& elements, std::size_t element_bytes) {
  constexpr std::size_t least_gap = 64;
  constexpr std::size_t most_pitch = std::size_t{1} << 30;
  if (elements.empty()) {
    return {};
  }
  const bool one_line = elements.rows == 1 || elements.down == 0;
  const bool single = elements.cols == 1 || elements.across == 0;
  const window at =
      one_line || (!single && elements.down < elements.across) ? elements.transposed() : elements;
  const std::size_t run = ((at.cols - 1) * at.across + 1) * element_bytes;
  const std::size_t pitch = at.down * element_bytes;
  if (at.rows == 1 || pitch < run + least_gap || pitch > most_pitch) {
    return {at.offset * element_bytes, (at.last() - at.offset + 1) * element_bytes};
  }
  return {at.offset * element_bytes, run, at.rows, pitch};
}

/// The same elements in a packed copy of `part`.
inline window relocated(window at, const byte_runs& part, std::size_t element_bytes) {
  at.offset -= part.offset / element_bytes;
  if (part.count > 1) {
    for (std::size_t* stride : {&at.down, &at.across}) {
      *stride = *stride * element_bytes == part.pitch ? part.run / element_bytes : *stride;
    }
  }
  return at;
}

}  // namespace perch::detail
