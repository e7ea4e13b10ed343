/// \file
/// The bodies of `scopes.hpp`.
#pragma once

#include <perch/evaluation/scope.hpp>
#include <perch/sparse/scopes.hpp>

#include <new>

namespace perch::detail {

pattern_work::pattern_work() {
  if (is_recording()) {
    plain_.emplace(std::nothrow);
  } else {
    plain_.emplace();
  }
}

void before_new_pattern(const tensor& values) {
  if (is_recording()) {
    fail<error>(
        {"cannot record an assignment that gives a sparse matrix another pattern: run it "
         "once before record, or use fuse"});
  }
  retire(values);
}

inline bool refused_move() noexcept {
  note_unrepeatable("a move or swap of sparse matrices");
  return false;
}

bool may_move_from(const tensor& values) noexcept {
  return !is_recording() || !values.data || awaits_first_write(values) || refused_move();
}

bool may_move_into(bool has_shape) noexcept {
  return !is_recording() || !has_shape || refused_move();
}

}  // namespace perch::detail
