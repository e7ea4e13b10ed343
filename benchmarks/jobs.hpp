/// \file
/// The kinds of work in `perch-bench jobs --suite`. `peers/torch_jobs.py` reads the names of their
/// results, to time the same work.
#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "commands.hpp"

namespace bench {

/// The sizes that follow from a seed. Those for one purpose do not depend on what else is drawn.
class drawn_sizes {
 public:
  drawn_sizes(std::uint64_t seed, std::string_view purpose)
      : generator_(perch::detail::mixed(perch::detail::fingerprint(purpose), seed)) {}

  /// Its logarithm is uniform. The standard distributions would differ between systems.
  std::size_t between(std::size_t least, std::size_t most) {
    const double fraction = std::ldexp(static_cast<double>(generator_() >> 11), -53);
    const auto low = static_cast<double>(least);
    return static_cast<std::size_t>(low * std::pow(static_cast<double>(most + 1) / low, fraction));
  }

  std::size_t below(std::size_t count) { return generator_() % count; }

 private:
  std::mt19937_64 generator_;
};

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
