#pragma once

#include <perch/perch.hpp>

#include <array>
#include <atomic>
#include <cstddef>
#include <optional>
#include <vector>

namespace test {

/// Holds up a device's queue, from the application's side, for as long as it lives.
class gate {
 public:
  explicit gate(perch::device place) : event_(place.context()) {
    const std::vector<cl::Event> after{event_};
    place.queue().enqueueBarrierWithWaitList(&after);
  }
  gate(const gate&) = delete;
  gate& operator=(const gate&) = delete;
  ~gate() { event_.setStatus(CL_COMPLETE); }

 private:
  cl::UserEvent event_;
};

/// Downloads that stay pending until they are released, so that their callbacks run on the pool.
class held_copies {
 public:
  explicit held_copies(perch::device place) : x_(1, place), closed_(std::in_place, place) {
    x_.clear();
  }

  perch::completion start() { return perch::async_copy(x_, hosts_.at(started_++ % hosts_.size())); }
  void release() { closed_.reset(); }

 private:
  perch::vector<float> x_;
  std::optional<gate> closed_;
  std::atomic<std::size_t> started_{0};
  std::array<std::array<float, 1>, 4096> hosts_{};
};

}  // namespace test
