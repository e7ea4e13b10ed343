/// \file
/// The part of a buffer that a transfer moves.
#pragma once

#include <cstddef>

namespace perch::detail {

/// `count` runs of `run` bytes that start `pitch` bytes apart. They arrive packed end to end.
struct byte_runs {
  std::size_t offset = 0;
  std::size_t run = 0;
  std::size_t count = 1;
  std::size_t pitch = 0;

  [[nodiscard]] std::size_t bytes() const { return run * count; }
  [[nodiscard]] std::size_t end() const { return offset + (count - 1) * pitch + run; }

  /// Whether a copy of this region can stand in for one of `other`.
  [[nodiscard]] bool serves(const byte_runs& other) const {
    return count == 1 ? offset <= other.offset && other.end() <= end() : *this == other;
  }

  friend bool operator==(const byte_runs&, const byte_runs&) = default;
};

}  // namespace perch::detail
