/// \file
/// Launches kernels whose steps each need what all groups made of the one before.
#pragma once

#include <perch/backend/operations/dense/program.hpp>

#include <cstddef>
#include <string_view>
#include <utility>

namespace perch::detail::dense {

// clang-format off
inline constexpr const char* steps_source =
#include <perch/kernels/dense/steps.cl>
;
// clang-format on

/// Groups can wait for each other only if all are sure to be running.
inline bool can_wait(const dense_kernels& kernels, const capabilities& can, std::size_t groups) {
  return kernels.shape.nvidia != 0 && can.groups_may_wait && groups <= can.compute_units;
}

class step_launcher {
 public:
  /// \param arrivals Memory that starts with a 32-bit zero, with which groups count each other.
  explicit step_launcher(resident arrivals) : arrivals_(std::move(arrivals)) {}

  /// Takes all the steps in one launch if the groups can wait for each other, and else one in each.
  /// \param work Its `is_short` is that of one step.
  void run(const dense_kernels& kernels, std::string_view name, dense_kernels::grid work,
           std::size_t first, std::size_t end, parameter_list own) {
    const bool waits =
        work.groups > 1 && can_wait(kernels, arrivals_.device->link.can, work.groups);
    const std::size_t steps_each = waits || work.groups == 1 ? end - first : 1;
    work.is_short = work.is_short && steps_each == 1;
    for (std::size_t step = first; step < end; step += steps_each) {
      kernels.enqueue(name, work, {step, step + steps_each, arrived_, {arrivals_, access::update}},
                      own);
    }
    arrived_ += waits ? work.groups * (end - first - 1) : 0;
  }

 private:
  resident arrivals_;
  std::size_t arrived_ = 0;
};

}  // namespace perch::detail::dense
