/// \file
/// The bodies of `together.hpp`.
#pragma once

#include <perch/evaluation/explain_plan.hpp>
#include <perch/evaluation/fusion/fusing_scope.hpp>
#include <perch/evaluation/fusion/manual_scope.hpp>
#include <perch/evaluation/fusion/recorded.hpp>
#include <perch/evaluation/fusion/recording_scope.hpp>
#include <perch/evaluation/fusion/together.hpp>

#include <algorithm>
#include <cstddef>
#include <exception>
#include <functional>
#include <memory>
#include <span>
#include <utility>

namespace perch::detail {

void run_fused(const std::function<void()>& statements) {
  refuse_if_forked();
  if (this_scope() != nullptr) {
    statements();
    return;
  }
  fusing_scope open;
  const std::exception_ptr failure = failure_of(statements);
  open.close();
  if (failure) {
    std::rethrow_exception(failure);
  }
}

class manual_fusing final : public manual_scope {
 public:
  std::shared_ptr<recorded> close() override {
    open_.close();
    return nullptr;
  }

 private:
  fusing_scope open_;
};

class manual_recording final : public manual_scope {
 public:
  std::shared_ptr<recorded> close() override {
    step_list list = open_.close();
    const paused_scope plain;
    auto made = std::make_shared<recorded>(std::move(list));
    made->clear_new_containers();
    open_.keep_first_shapes();
    return made;
  }

 private:
  recording_scope open_;
};

std::unique_ptr<manual_scope> begin_fusing() {
  refuse_if_forked();
  return std::make_unique<manual_fusing>();
}

std::unique_ptr<manual_scope> begin_recording() {
  refuse_if_forked();
  return std::make_unique<manual_recording>();
}

std::shared_ptr<recorded> make_recording(const std::function<void()>& statements) {
  const std::unique_ptr<manual_scope> open = begin_recording();
  statements();
  return open->close();
}

void replay(recorded& steps) {
  refuse_if_forked();
  steps.replay();
}

inline explanation explain_schedule(const schedule& planned, const step_list& list) {
  const auto is_kernel = [](const stage& each) { return each.ready.device != nullptr; };
  const auto first = std::ranges::find_if(planned.stages, is_kernel);
  explanation out{first != planned.stages.end() ? device(*first->ready.device) : default_device()};
  for (std::size_t memory = 0; memory < planned.bytes.size(); ++memory) {
    if (memory >= list.shape.memories.all().size() && planned.last_stage[memory]) {
      out.temporaries.push_back(planned.bytes[memory]);
    }
  }
  arrivals arrived;
  for (const stage& each : planned.stages) {
    if (!is_kernel(each)) {
      continue;
    }
    device_context& place = *each.ready.device;
    for (const routine::input& read : each.ready.inputs) {
      if (read.memory < list.memories.size() && list.memories[read.memory]) {
        arrived.note(*list.memories[read.memory], read.wanted, place, out);
      }
    }
    const std::size_t known = out.kernels.size();
    plan jobs = each.planned;
    const step& work = list.steps[each.steps.front()];
    explain_launches(place, false, out, [&](command_list& described) {
      jobs.jobs.empty() ? work.launches.add(described) : add_launches(jobs, described);
    });
    for (explanation::kernel& launched : std::span(out.kernels).subspan(known)) {
      launched.statements = each.steps;
    }
    if (known < out.kernels.size() && each.apart_because != nullptr) {
      out.kernels[known].apart_because = each.apart_because;
    }
  }
  return out;
}

explanation explain_together(const std::function<void()>& statements) {
  refuse_if_forked();
  recording_scope open;
  statements();
  const step_list list = open.close();
  const paused_scope plain;
  return explain_schedule(schedule(list, list.local_memories()), list);
}

explanation explain_recorded(recorded* steps) {
  refuse_if_forked();
  const paused_scope plain;
  explanation out{default_device()};
  if (steps != nullptr) {
    steps->inspect([&](const schedule& planned, const step_list& list) {
      out = explain_schedule(planned, list);
    });
  }
  return out;
}

}  // namespace perch::detail
