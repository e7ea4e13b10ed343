#include "race.hpp"

#include <cmath>
#include <cstddef>
#include <thread>

namespace bench {
namespace {

double seconds_per_run(const contender& runner, int repeats) {
  const auto seconds_for = [&](int runs) {
    return seconds_of([&] {
      for (int run = 0; run < runs; ++run) {
        runner.run();
      }
      runner.finish();
    });
  };
  if (!runner.prepare) {
    return seconds_for(repeats) / repeats;
  }
  double seconds = 0;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    runner.prepare();
    seconds += seconds_for(1);
  }
  return seconds / repeats;
}

/// Preparations count too, since they may take longer than the runs.
int repeats_for(const contender& runner, double sample_seconds) {
  seconds_per_run(runner, 1);
  return static_cast<int>(
      std::ceil(sample_seconds / seconds_of([&] { seconds_per_run(runner, 1); })));
}

}  // namespace

double rough_seconds(const contender& runner) {
  return seconds_per_run(runner, repeats_for(runner, 0.003));
}

comparison race(const workload& work, const std::vector<contender>& contenders,
                const race_rules& rules) {
  const bool is_rate = work.amount > 0;
  comparison result{work.name, work.unit, is_rate, {}};
  std::vector<int> repeats;
  for (const contender& runner : contenders) {
    result.contenders.push_back({runner.name, {}, runner.error});
    repeats.push_back(repeats_for(runner, 0.05));
  }
  for (int round = 0; round < rules.rounds; ++round) {
    for (std::size_t index = 0; index < contenders.size(); ++index) {
      std::this_thread::sleep_for(rules.rest);
      const double seconds = seconds_per_run(contenders[index], repeats[index]);
      result.contenders[index].samples.push_back(
          is_rate ? work.amount * contenders[index].share / seconds : seconds * 1e6);
    }
  }
  return result;
}

}  // namespace bench
