// Chooses the cases, and runs each so that its failure does not end the others.
#include <algorithm>
#include <chrono>
#include <exception>
#include <stdexcept>

#include "check.hpp"
#include "expect.hpp"

namespace checks {
namespace {

struct sized_case {
  const check_case* of;
  std::size_t size;

  [[nodiscard]] std::string name() const {
    return std::string(of->family) + "/" + std::string(of->name);
  }

  [[nodiscard]] bool matches(const std::string& part) const {
    return name().find(part) != std::string::npos;
  }
};

/// All small sizes come first, since a large one is likelier to take the driver down.
std::vector<sized_case> choose(std::span<const check_case> cases, const selection& chosen) {
  std::vector<sized_case> all;
  for (const auto size : {&check_case::small, &check_case::large}) {
    for (const check_case& each : cases) {
      if (each.*size != 0 && (size == &check_case::small || !chosen.quick)) {
        all.push_back({&each, each.*size});
      }
    }
  }
  for (const std::string& part : chosen.only) {
    if (std::ranges::none_of(all, [&](const sized_case& each) { return each.matches(part); })) {
      throw std::invalid_argument(std::string(chosen.quick ? "no quick case" : "no case") +
                                  " has \"" + part + "\" in its name");
    }
  }
  std::erase_if(all, [&](const sized_case& each) {
    return !chosen.only.empty() &&
           std::ranges::none_of(chosen.only, [&](const auto& part) { return each.matches(part); });
  });
  return all;
}

void judge(const sized_case& chosen, perch::device place, outcome& result) {
  if (chosen.of->needs_double && !place.supports_double()) {
    result.found = verdict::skipped;
    result.cause = "the device has no double";
    return;
  }
  try {
    chosen.of->run(place, chosen.size);
    place.finish();
    result.found = verdict::right;
  } catch (const std::exception& failure) {
    const bool is_wrong = dynamic_cast<const wrong_result*>(&failure) != nullptr;
    result.found = is_wrong ? verdict::wrong : verdict::failed;
    result.cause = failure.what();
    // A kernel's failure that nothing has seen yet would be blamed on the next case.
    perch::detail::failure_of([&] { place.finish(); });
  }
}

}  // namespace

std::vector<outcome> run(perch::device place, std::span<const check_case> cases,
                         const selection& chosen, const observer& observe) {
  using clock = std::chrono::steady_clock;
  std::vector<outcome> outcomes;
  const auto notify = [&] {
    if (observe) {
      observe(outcomes);
    }
  };
  for (const sized_case& each : choose(cases, chosen)) {
    outcomes.push_back({each.name() + ", size " + std::to_string(each.size)});
    notify();
    outcome& result = outcomes.back();
    const clock::time_point start = clock::now();
    const std::uint64_t built = place.stats().programs_built;
    judge(each, place, result);
    result.seconds = std::chrono::duration<double>(clock::now() - start).count();
    result.programs = place.stats().programs_built - built;
    notify();
  }
  return outcomes;
}

std::size_t count_failures(std::span<const outcome> outcomes) {
  return static_cast<std::size_t>(std::ranges::count_if(outcomes, [](const outcome& each) {
    return each.found != verdict::right && each.found != verdict::skipped;
  }));
}

}  // namespace checks
