/// \file
/// Verifies Perch's kernels on a device, against plain loops on the host.
#pragma once

#include <perch/device.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace checks {

/// A case throws `wrong_result` if the device and the host disagree.
struct check_case {
  std::string_view family;
  std::string_view name;
  void (*run)(perch::device, std::size_t size);
  std::size_t small;  ///< 0 if the small sizes of other cases already reach its kernels.
  std::size_t
      large;  ///< Makes loops long, and takes the routes for long data. 0 if there are none.
  bool needs_double = false;
};

/// Between them they build every `kernel_family` that a device can run.
std::vector<check_case> all_cases();

struct selection {
  bool quick = false;                  ///< Leaves out the large sizes.
  std::vector<std::string> only = {};  ///< Parts of "family/name". Empty for all cases.
};

enum class verdict : std::uint8_t { unfinished, right, wrong, failed, skipped };

/// Of one case at one size.
struct outcome {
  std::string title;
  verdict found = verdict::unfinished;
  std::string cause = {};  ///< Of any verdict but `right`. It includes a failed build's log.
  double seconds = 0;
  std::uint64_t programs = 0;  ///< That it was the first to build.
};

/// Gets the outcomes so far, before and after each case. So it can leave a trace of one that hangs
/// or crashes the driver.
using observer = std::function<void(std::span<const outcome>)>;

/// Runs the chosen cases, and goes on after any that fails.
/// \throws std::invalid_argument if a part in `chosen.only` selects no case.
std::vector<outcome> run(perch::device place, std::span<const check_case> cases,
                         const selection& chosen, const observer& observe = {});

/// How many are neither right nor skipped.
std::size_t count_failures(std::span<const outcome> outcomes);

/// A line, with the cause indented below it.
std::string text_of(const outcome& result);

/// What to attach to a bug. `docs/benchmark.md` describes the format.
std::string report_of(perch::device place, std::string_view perch_version,
                      std::span<const outcome> outcomes);

}  // namespace checks
