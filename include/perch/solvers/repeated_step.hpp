/// \file
/// Statements that an iteration runs again and again.
#pragma once

#include <perch/fuse.hpp>

#include <functional>
#include <optional>
#include <utility>

namespace perch::detail::iterative {

/// They are recorded once if they can be, and else fused at each call.
class repeated_step {
 public:
  repeated_step(std::function<void()> statements, bool can_record)
      : statements_(std::move(statements)),
        recorded_(can_record ? std::optional(record(statements_)) : std::nullopt) {}

  void operator()() const {
    if (recorded_) {
      (*recorded_)();
    } else {
      fuse(statements_);
    }
  }

 private:
  std::function<void()> statements_;
  std::optional<recording> recorded_;
};

}  // namespace perch::detail::iterative
