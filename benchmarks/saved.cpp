#include "saved.hpp"

#include <perch/backend/os/output_file.hpp>
#include <perch/io/file.hpp>
#include <perch/io/signatures.hpp>

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <stdexcept>

namespace bench {
namespace {

using json = nlohmann::ordered_json;

constexpr int json_version = 1;

/// Medians, spreads and ratios are derived from the samples again.
comparison comparison_from(const json& saved) {
  comparison result{saved.at("work"), saved.at("unit"), saved.at("higher_is_better"), {}};
  for (const json& contender : saved.at("contenders")) {
    series& measured = result.contenders.emplace_back(contender.at("name"));
    contender.at("samples").get_to(measured.samples);
    if (measured.samples.empty() || quantile(measured.samples, 0) < 0) {
      throw std::runtime_error("the samples of \"" + result.work + "\" are missing or negative");
    }
    if (contender.contains("error") && !contender.at("error").is_null()) {
      measured.error = contender.at("error").get<double>();
    }
  }
  if (result.contenders.empty()) {
    throw std::runtime_error("\"" + result.work + "\" has no contenders");
  }
  return result;
}

saved_run run_from(const json& saved) {
  if (!saved.contains("format") || saved.at("format") != "perch-bench") {
    throw std::runtime_error("its format is not \"perch-bench\"");
  }
  if (const int version = saved.at("version"); version != json_version) {
    throw std::runtime_error("it has version " + std::to_string(version) + ", but only " +
                             std::to_string(json_version) + " is known");
  }
  saved_run whole{saved.at("perch"), saved.at("device"), saved.at("driver")};
  if (saved.contains("ceilings")) {
    for (const json& each : saved.at("ceilings")) {
      whole.ceilings.push_back({each.at("name"), each.at("unit"), each.at("rate")});
    }
  }
  for (const json& each : saved.at("results")) {
    whole.results.push_back(comparison_from(each));
  }
  return whole;
}

}  // namespace

void write_text(const std::string& path, const std::string& text) {
  perch::detail::output_file file(path);
  file.write(text);
  file.finish();
}

std::string json_of(const saved_run& whole) {
  json ceilings = json::array();
  for (const ceiling& each : whole.ceilings) {
    ceilings.push_back({{"name", each.name}, {"unit", each.unit}, {"rate", each.rate}});
  }
  json results = json::array();
  for (const comparison& result : whole.results) {
    json contenders = json::array();
    for (const series& measured : result.contenders) {
      contenders.push_back(
          {{"name", measured.name},
           {"median", median_of(measured)},
           {"spread", spread_of(measured)},
           {"perch_ratio", median_of(result.contenders.front()) / median_of(measured)},
           {"samples", measured.samples}});
      if (measured.error) {
        contenders.back()["error"] = *measured.error;
      }
    }
    results.push_back({{"work", result.work},
                       {"unit", result.unit},
                       {"higher_is_better", result.higher_is_better},
                       {"contenders", contenders}});
  }
  const json saved{{"format", "perch-bench"}, {"version", json_version}, {"perch", whole.perch},
                   {"device", whole.device},  {"driver", whole.driver},  {"ceilings", ceilings},
                   {"results", results}};
  return saved.dump(2, ' ', false, json::error_handler_t::replace) + '\n';
}

saved_run load_run(const std::string& path) {
  constexpr std::size_t most_mib = 16;
  constexpr int deepest = 16;
  std::string text;
  const bool too_long = perch::detail::input_file(path).read(text, (most_mib << 20) + 1);
  try {
    if (const std::string cause = perch::detail::why_not_text(text); !cause.empty()) {
      throw std::runtime_error(cause);
    }
    if (too_long) {
      throw std::runtime_error("it is above the limit of " + std::to_string(most_mib) + " MiB");
    }
    return run_from(json::parse(text, [](int depth, json::parse_event_t, const json&) {
      return depth <= deepest ? true : throw std::runtime_error("it is nested too deeply");
    }));
  } catch (const std::exception& failure) {
    throw std::runtime_error(
        path + " holds no results that --json saved: " + perch::detail::printable(failure.what()));
  }
}

saved_run load_runs(const std::vector<std::string>& paths) {
  saved_run whole = load_run(paths.front());
  for (auto path = paths.begin() + 1; path != paths.end(); ++path) {
    const saved_run more = load_run(*path);
    if (more.device != whole.device) {
      throw std::runtime_error(*path + " is of " + more.device + ", and not of " + whole.device);
    }
    whole.ceilings = whole.ceilings.empty() ? more.ceilings : whole.ceilings;
    whole.results.insert(whole.results.end(), more.results.begin(), more.results.end());
  }
  return whole;
}

std::vector<comparison> select_results(const std::vector<comparison>& results,
                                       const std::vector<std::string>& parts) {
  std::vector<comparison> kept;
  for (const std::string& part : parts) {
    const std::size_t before = kept.size();
    std::copy_if(results.begin(), results.end(), std::back_inserter(kept),
                 [&](const comparison& each) { return each.work.find(part) != std::string::npos; });
    if (kept.size() == before) {
      throw std::runtime_error("no result has \"" + part + "\" in its name");
    }
  }
  return kept;
}

}  // namespace bench
