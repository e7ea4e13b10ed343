/// \file
/// The bodies of `unfused.hpp`.
#pragma once

#include <perch/backend/memory/storage.hpp>
#include <perch/evaluation/scope.hpp>
#include <perch/evaluation/unfused.hpp>

#include <utility>

namespace perch::detail {

unfused::unfused() : suspended_(this_scope()) {
  before_direct_use();
  this_process().gathering_of_thread() = nullptr;
}

unfused::unfused(std::nothrow_t /*tag*/) noexcept : suspended_(this_scope()) {
  if (scope* const open = this_scope()) {
    open->make_way_quietly();
  }
  this_process().gathering_of_thread() = nullptr;
}

unfused::~unfused() { this_process().gathering_of_thread() = suspended_; }

void run_in_turn(host_work work) {
  if (scope* const open = this_scope()) {
    open->add(std::move(work));
  } else {
    work.run(work.read, work.written);
  }
}

void retire(const tensor& elements) noexcept {
  if (!elements.data || this_process().forked) {
    return;
  }
  if (!is_recording()) {
    elements.data->hand_over(nullptr);
  } else if (!elements.data->awaits_first_write()) {
    note_unrepeatable("the replacement of a sparse or partitioned container's elements");
  }
}

void note_unrepeatable(const char* what) noexcept {
  if (scope* const open = this_scope()) {
    open->note_unrepeatable(what);
  }
}

}  // namespace perch::detail
