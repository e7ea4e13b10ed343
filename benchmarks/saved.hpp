/// \file
/// Results in files. `docs/benchmark.md` describes the JSON.
#pragma once

#include <string>
#include <vector>

#include "report.hpp"

namespace bench {

/// Replaces the file only once all of `text` is written.
void write_text(const std::string& path, const std::string& text);

std::string json_of(const saved_run& whole);

saved_run load_run(const std::string& path);

/// Several runs on one device, as one.
saved_run load_runs(const std::vector<std::string>& paths);

/// For each of `parts` in turn, the results whose names contain it. There must be some.
std::vector<comparison> select_results(const std::vector<comparison>& results,
                                       const std::vector<std::string>& parts);

}  // namespace bench
