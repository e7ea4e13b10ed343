/// \file
/// Posing a problem to Perch and its peers: data, the check of each result, and the race.
#pragma once

#include <perch/perch.hpp>

#include <cmath>
#include <cstddef>
#include <cstdio>
#include <limits>
#include <stdexcept>
#include <string>
#include <vector>

#include "commands.hpp"
#include "reference.hpp"

namespace bench {

/// Uniform numbers from -1 to 1. Zeros would flatter a GPU, which draws less power on them.
template <class T>
std::vector<std::vector<T>> random_arrays(perch::device device, std::size_t count,
                                          std::size_t size) {
  std::vector<std::vector<T>> arrays(count, std::vector<T>(size));
  for (std::size_t index = 0; index < count; ++index) {
    perch::copy(perch::vector<T>(2 * perch::random_uniform<T>(size, index + 1) - 1, device),
                arrays[index]);
  }
  return arrays;
}

/// Runs a solver once, and gives the error of its result.
template <class T>
double checked_run(const solver& entrant, const problem<T>& posed) {
  std::vector<T> result(posed.result_size);
  entrant.runner.run();
  entrant.runner.finish();
  entrant.fetch(result.data());
  return error_of<T>(posed, result);
}

/// Adds a contender whose result is right. A wrong peer is left out, and if Perch is wrong, the run
/// stops.
inline void admit(std::vector<contender>& runners, const contender& runner, bool is_ours,
                  double error, double tolerance, const std::string& work) {
  if (error <= tolerance) {
    runners.emplace_back(runner).error = error;
  } else if (is_ours) {
    throw std::runtime_error("Perch's result for " + work + " is wrong: its relative error is " +
                             std::to_string(error));
  } else {
    std::printf("\n%s is left out of %s: its relative error is %g\n", runner.name.c_str(),
                work.c_str(), error);
  }
}

/// Stops the run if a float product with an inner dimension of `depth` is wrong.
inline void require_right_product(const std::string& kind, std::size_t depth, float error) {
  if (!(error <=
        8 * std::sqrt(static_cast<float>(depth)) * std::numeric_limits<float>::epsilon())) {
    throw std::runtime_error("the " + kind + " product is wrong by " + std::to_string(error));
  }
}

/// Perch, which comes first, and those of the others whose results are right.
template <class T>
std::vector<contender> admitted(const std::vector<solver>& solvers, const problem<T>& posed,
                                const std::string& work) {
  std::vector<contender> runners;
  for (const solver& each : solvers) {
    admit(runners, each.runner, runners.empty(), checked_run(each, posed), tolerance_of(posed),
          work);
  }
  return runners;
}

/// Races Perch and the peers whose results are right. If Perch's is not, the run stops.
/// \param others Contenders that solve some other problem, such as a ceiling.
template <class T>
comparison compete(const setting& bench, const workload& work, const problem<T>& posed,
                   const solver& ours, const std::vector<contender>& others = {}) {
  std::vector<solver> solvers =
      bench.chosen.no_peers ? std::vector<solver>() : peer_solvers(bench.raw, posed);
  solvers.insert(solvers.begin(), ours);
  std::vector<contender> runners = admitted(solvers, posed, work.name);
  runners.insert(runners.end(), others.begin(), others.end());
  comparison result = race(work, runners, bench.rules);
  bench.results.add(result);
  return result;
}

}  // namespace bench
