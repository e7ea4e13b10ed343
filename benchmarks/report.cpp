#include "report.hpp"

#include <perch/backend/os/output_file.hpp>
#include <perch/backend/os/tools.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <filesystem>
#include <ranges>
#include <stdexcept>
#include <system_error>
#include <utility>

#include "charts.hpp"
#include "paths.hpp"
#include "saved.hpp"

namespace bench {
namespace {

void print_device(const saved_run& whole) {
  std::printf("%s, driver %s\n", whole.device.c_str(), whole.driver.c_str());
}

void print_ceiling(const ceiling& measured) {
  std::printf("  ceiling: %-17s %12.2f %s\n", measured.name.c_str(), measured.rate,
              measured.unit.c_str());
}

double perch_ratio(const comparison& result, const series& contender) {
  return median_of(result.contenders.front()) / median_of(contender);
}

double percent_change(double before, double after) {
  return after == before ? 0 : 100 * (after / before - 1);
}

void print_comparison(const comparison& result) {
  std::printf("\n%s\n  %-26s %12s %8s %14s\n", result.work.c_str(), "", result.unit.c_str(),
              "spread", "Perch / this");
  for (const series& measured : result.contenders) {
    std::printf("  %-26s %12.2f %7.1f%% %14.2f", measured.name.c_str(), median_of(measured),
                100 * spread_of(measured), perch_ratio(result, measured));
    if (measured.error) {
      std::printf("   error %.1e", *measured.error);
    }
    std::printf("\n");
  }
}

/// A change counts only if the two sets of samples do not overlap.
const char* verdict(const series& before, const series& after, bool higher_is_better) {
  const bool higher = quantile(after.samples, 0) > quantile(before.samples, 1);
  const bool lower = quantile(after.samples, 1) < quantile(before.samples, 0);
  return !higher && !lower ? "same" : higher == higher_is_better ? "better" : "WORSE";
}

/// Perch's ratio to each other contender of both runs. A machine's drift cancels out of it.
void print_ratio_changes(const comparison& before, const comparison& after) {
  for (const series& other : after.contenders | std::views::drop(1)) {
    const auto old = std::ranges::find(before.contenders, other.name, &series::name);
    if (old != before.contenders.end()) {
      const double then = perch_ratio(before, *old);
      const double now = perch_ratio(after, other);
      std::printf("%12.3f %12.3f %+7.1f%%  %-7s  Perch / %s\n", then, now,
                  percent_change(then, now), "", other.name.c_str());
    }
  }
}

/// A pipe is left alone, since its reader would take the closing for the end.
void check_writable(const std::string& path) {
  if (std::error_code unknown; !std::filesystem::is_fifo(path_of(path), unknown)) {
    const perch::detail::output_file unfinished(path);
  }
}

}  // namespace

double quantile(std::vector<double> samples, double fraction) {
  std::sort(samples.begin(), samples.end());
  const double position = fraction * static_cast<double>(samples.size() - 1);
  return std::lerp(samples[static_cast<std::size_t>(std::floor(position))],
                   samples[static_cast<std::size_t>(std::ceil(position))],
                   position - std::floor(position));
}

double median_of(const series& measured) { return quantile(measured.samples, 0.5); }

double spread_of(const series& measured) {
  const double range = quantile(measured.samples, 1) - quantile(measured.samples, 0);
  return range == 0 ? 0 : range / median_of(measured);
}

std::string progress_bar(std::size_t done, std::size_t total) {
  constexpr std::size_t width = 24;
  const std::size_t filled = width * done / total;
  return "[" + std::string(filled, '#') + std::string(width - filled, '.') + "] " +
         std::to_string(done) + " of " + std::to_string(total);
}

void print_run(const saved_run& whole) {
  print_device(whole);
  std::for_each(whole.ceilings.begin(), whole.ceilings.end(), print_ceiling);
  std::for_each(whole.results.begin(), whole.results.end(), print_comparison);
}

void print_change(const saved_run& before, const saved_run& after) {
  for (const saved_run* const each : {&before, &after}) {
    std::printf("%-7s Perch %s on ", each == &before ? "before:" : "after:", each->perch.c_str());
    print_device(*each);
  }
  std::printf("\n%12s %12s %8s\n", "before", "after", "change");
  std::vector<comparison> unmatched = before.results;
  for (const comparison& result : after.results) {
    const series& now = result.contenders.front();
    const auto old = std::find_if(unmatched.begin(), unmatched.end(), [&](const comparison& each) {
      return each.work == result.work && each.unit == result.unit;
    });
    const std::string title = result.work + " (" + result.unit + ")";
    if (old == unmatched.end()) {
      std::printf("%12s %12.2f %8s  %-7s%s\n", "", median_of(now), "", "new", title.c_str());
      continue;
    }
    const series& then = old->contenders.front();
    std::printf("%12.2f %12.2f %+7.1f%%  %-7s%s\n", median_of(then), median_of(now),
                percent_change(median_of(then), median_of(now)),
                verdict(then, now, result.higher_is_better), title.c_str());
    print_ratio_changes(*old, result);
    unmatched.erase(old);
  }
  for (const comparison& result : unmatched) {
    std::printf("%12.2f %12s %8s  %-7s%s (%s)\n", median_of(result.contenders.front()), "", "",
                "gone", result.work.c_str(), result.unit.c_str());
  }
}

report::report(std::string device, std::string driver, std::string json_path, std::string html_path)
    : run_{PERCH_VERSION, std::move(device), std::move(driver)},
      json_path_(std::move(json_path)),
      html_path_(std::move(html_path)) {
  for (const std::string& path : {json_path_, html_path_}) {
    if (!path.empty()) {
      check_writable(path);
    }
  }
}

void report::print_heading() const { print_device(run_); }

void report::add(comparison finished) {
  erase_status();
  print_comparison(run_.results.emplace_back(std::move(finished)));
  save();
}

void report::add_ceiling(ceiling measured) {
  erase_status();
  print_ceiling(run_.ceilings.emplace_back(std::move(measured)));
  save();
}

void report::show_status(std::string line) {
  erase_status();
  std::fflush(stdout);
  if (perch::detail::is_stderr_a_terminal()) {
    status_ = std::move(line);
    std::fputs(status_.c_str(), stderr);
  } else if (!line.empty()) {
    std::fprintf(stderr, "%s\n", line.c_str());
  }
}

void report::erase_status() const { std::fputs(status_.empty() ? "" : "\r\033[K", stderr); }

void report::save() const {
  std::fflush(stdout);
  if (!json_path_.empty()) {
    write_text(json_path_, json_of(run_));
  }
  if (!html_path_.empty()) {
    write_text(html_path_, page_of(run_));
  }
  std::fputs(status_.c_str(), stderr);
}

}  // namespace bench
