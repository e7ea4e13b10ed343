// A driver between Perch and the real one. The program defines some of OpenCL's functions itself,
// so Perch's calls come here first, and are failed, refused, changed or passed on.
#pragma once

#include <perch/backend/opencl.hpp>

#include <cstddef>
#include <cstdint>

#include "profiles.hpp"

namespace driver {

enum class boundary : std::uint8_t { none, allocation, build, transfer, launch, execution };

/// While it lives, `count` calls of a kind fail, after `passed` that do not.
class fault {
 public:
  fault(boundary kind, int passed, int count);
  fault(const fault&) = delete;
  fault& operator=(const fault&) = delete;
  ~fault() { stop(); }

  static void stop();
  [[nodiscard]] bool struck() const;

 private:
  int count_;
};

/// What a disguised device has been asked to do.
struct record {
  std::size_t launches = 0;
  std::size_t awaited = 0;       ///< The number of the latest launch that was waited for.
  std::size_t most_ahead = 0;    ///< Of launches beyond that one.
  std::size_t bytes_copied = 0;  ///< By reads and writes of buffers.
  std::size_t open_maps = 0;
  std::size_t refusals = 0;
};

/// While it lives, a real device has a profile's limits, and refuses what such a GPU would. If that
/// is integrated, it keeps a copy of each host array that only a map brings up to date, as the
/// specification allows.
class disguise {
 public:
  disguise(cl_device_id hardware, const profile& like);
  disguise(const disguise&) = delete;
  disguise& operator=(const disguise&) = delete;
  ~disguise();

  /// Loses the device: no later launch ever runs.
  void reset() const;

  [[nodiscard]] record seen() const;

 private:
  cl_device_id hardware_;
};

std::size_t live_buffers();

}  // namespace driver
