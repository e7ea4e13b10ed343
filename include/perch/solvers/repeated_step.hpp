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
  /// \param is_heavy Whether they take long to record. The device then gets the first step before
  /// that, to work on meanwhile.
  repeated_step(std::function<void()> statements, bool can_record, bool is_heavy = false)
      : statements_(std::move(statements)), can_record_(can_record) {
    if (!is_heavy) {
      try_to_record();
    }
  }

  void operator()() {
    if (recorded_) {
      (*recorded_)();
    } else {
      fuse(statements_);
      try_to_record();
    }
  }

 private:
  void try_to_record() {
    if (can_record_) {
      recorded_ = record(statements_);
    }
  }

  std::function<void()> statements_;
  bool can_record_;
  std::optional<recording> recorded_;
};

}  // namespace perch::detail::iterative
