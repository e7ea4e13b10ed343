/// \file
/// The part of a buffer that a transfer moves.
#pragma once

#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <cstddef>

namespace perch::detail {

/// `count` runs of `run` bytes that start `pitch` bytes apart. They arrive packed end to end.
struct region {
  std::size_t offset = 0;
  std::size_t run = 0;
  std::size_t count = 1;
  std::size_t pitch = 0;

  [[nodiscard]] std::size_t bytes() const { return run * count; }
  [[nodiscard]] std::size_t end() const { return offset + (count - 1) * pitch + run; }

  /// Whether a copy of this region can stand in for one of `other`.
  [[nodiscard]] bool serves(const region& other) const {
    return count == 1 ? offset <= other.offset && other.end() <= end() : *this == other;
  }

  friend bool operator==(const region&, const region&) = default;
};

/// A region cut into pieces of at most `limit` bytes: several short runs, or part of a long one.
class pieces {
 public:
  struct piece {
    region part;
    std::size_t packed_offset;
  };

  pieces(const region& whole, std::size_t limit)
      : whole_(whole),
        limit_(limit),
        runs_each_(std::max<std::size_t>(limit / whole.run, 1)),
        cuts_each_(divide_up(whole.run, limit)) {}

  [[nodiscard]] std::size_t size() const { return divide_up(whole_.count, runs_each_) * cuts_each_; }

  piece operator[](std::size_t index) const {
    const std::size_t first_run = index / cuts_each_ * runs_each_;
    const std::size_t skipped = index % cuts_each_ * limit_;
    return {{whole_.offset + first_run * whole_.pitch + skipped,
             std::min(limit_, whole_.run - skipped), std::min(runs_each_, whole_.count - first_run),
             whole_.pitch},
            first_run * whole_.run + skipped};
  }

 private:
  region whole_;
  std::size_t limit_;
  std::size_t runs_each_;
  std::size_t cuts_each_;
};

}  // namespace perch::detail
