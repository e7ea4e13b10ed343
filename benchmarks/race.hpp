/// \file
/// Timing several contenders in turn, so that each meets the same clocks and the same noise.
#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "report.hpp"

namespace bench {

struct contender {
  std::string name;
  std::function<void()> run;                ///< Does the work once, or enqueues it.
  std::function<void()> finish = [] {};     ///< Waits for what `run` enqueued.
  std::function<void()> prepare = nullptr;  ///< Untimed. With it, each run is timed alone.
  double share = 1;                         ///< Its amount of work, relative to the race's.
  std::optional<double> error = {};         ///< Of its result, if that was checked.
};

struct race_rules {
  int rounds = 7;
  /// A rest before each sample, in which a CPU library's spinning threads go to sleep.
  std::chrono::milliseconds rest{0};
};

/// The work of a race: `amount / seconds` is a rate in `unit`. Without an amount, the race reports
/// the microseconds of a run.
struct workload {
  std::string name;
  std::string unit = "us";
  double amount = 0;
};

template <class Action>
double seconds_of(const Action& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The time of one run, from a sample of a few milliseconds.
double rough_seconds(const contender& runner);

/// Warms each contender up, and takes one sample of each in every round. A sample repeats the run
/// until it lasts about 50 ms.
comparison race(const workload& work, const std::vector<contender>& contenders,
                const race_rules& rules);

}  // namespace bench
