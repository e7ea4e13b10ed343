/// \file
/// The kinds of work in `perch-bench jobs --suite`. `peers/torch_jobs.py` reads the names of their
/// results, to time the same work.
#pragma once

#include <cstddef>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

#include "commands.hpp"
#include "drawn_sizes.hpp"

namespace bench {

/// Defining one at namespace scope adds it to the suite.
struct job_kind {
  using runner = void (*)(const setting&, drawn_sizes&);

  job_kind(const char* word, runner action) : name(word), run(action) { all().push_back(this); }

  static std::vector<const job_kind*>& all() {
    static std::vector<const job_kind*> defined;
    return defined;
  }

  const char* name;
  runner run;
};

/// Such as `solve, 100`, or `nearest centre, 1024x64x256`.
inline std::string job_name(std::string work, const std::vector<std::size_t>& sizes) {
  for (const char* separator = ", "; const std::size_t size : sizes) {
    work += separator + std::to_string(size);
    separator = "x";
  }
  return work;
}

/// Runs a job once, and times it if its result is right.
/// \param error Gives that of the result, in units of what is allowed.
inline comparison race_job(const setting& bench, const std::string& name,
                           const std::function<void()>& job, const std::function<double()>& error,
                           std::vector<contender> others = {}) {
  job();
  if (const double found = error(); !(found <= 1)) {
    throw std::runtime_error("Perch's result for " + name + " is wrong, by " +
                             std::to_string(found) + " times the tolerance");
  }
  others.insert(others.begin(), {"Perch", job, [&bench] { bench.device.finish(); }});
  comparison result = race({name}, others, bench.rules);
  bench.results.add(result);
  return result;
}

}  // namespace bench
