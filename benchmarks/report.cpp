#include "report.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <fstream>
#include <stdexcept>
#include <utility>

namespace bench {
namespace {

double median(const series& measured) { return quantile(measured.samples, 0.5); }

/// The range of the samples, relative to their median.
double spread(const series& measured) {
  return (quantile(measured.samples, 1) - quantile(measured.samples, 0)) / median(measured);
}

void print(const comparison& result) {
  std::printf("\n%s\n  %-26s %12s %8s %14s\n", result.work.c_str(), "", result.unit.c_str(),
              "spread", "Perch / this");
  for (const series& measured : result.contenders) {
    std::printf("  %-26s %12.2f %7.1f%% %14.2f", measured.name.c_str(), median(measured),
                100 * spread(measured), median(result.contenders.front()) / median(measured));
    if (measured.error) {
      std::printf("   error %.1e", *measured.error);
    }
    std::printf("\n");
  }
  std::fflush(stdout);
}

}  // namespace

double quantile(std::vector<double> samples, double fraction) {
  std::sort(samples.begin(), samples.end());
  const double position = fraction * static_cast<double>(samples.size() - 1);
  return std::lerp(samples[static_cast<std::size_t>(std::floor(position))],
                   samples[static_cast<std::size_t>(std::ceil(position))],
                   position - std::floor(position));
}

report::report(std::string device, std::string driver, std::string json_path)
    : device_(std::move(device)), driver_(std::move(driver)), json_path_(std::move(json_path)) {
  if (!json_path_.empty() && !std::ofstream(json_path_, std::ios::app)) {
    throw std::runtime_error("cannot write to " + json_path_);
  }
  std::printf("%s, driver %s\n", device_.c_str(), driver_.c_str());
}

void report::add(comparison finished) {
  print(finished);
  comparisons_.push_back(std::move(finished));
  if (!json_path_.empty()) {
    save();
  }
}

void report::save() const {
  using json = nlohmann::ordered_json;
  json results = json::array();
  for (const comparison& result : comparisons_) {
    json contenders = json::array();
    for (const series& measured : result.contenders) {
      contenders.push_back({{"name", measured.name},
                            {"median", median(measured)},
                            {"spread", spread(measured)},
                            {"perch_ratio", median(result.contenders.front()) / median(measured)},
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
  const json whole{{"format", "perch-bench"}, {"version", format_version}, {"perch", PERCH_VERSION},
                   {"device", device_},       {"driver", driver_},         {"results", results}};
  std::ofstream file(json_path_);
  if (!(file << whole.dump(2, ' ', false, json::error_handler_t::replace) << '\n' << std::flush)) {
    throw std::runtime_error("cannot write to " + json_path_);
  }
}

}  // namespace bench
