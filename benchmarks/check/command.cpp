#include "command.hpp"

#include <cstdio>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "../saved.hpp"
#include "check.hpp"

namespace bench {
namespace {

struct check_options {
  std::string device;
  bool unusable = false;
  std::string report = "perch-check.txt";
  checks::selection cases;
};

perch::device device_to_check(const check_options& chosen) {
  using perch::detail::select_device;
  if (!chosen.unusable) {
    return chosen.device.empty() ? perch::default_device()
                                 : select_device(perch::devices(), chosen.device);
  }
  const std::vector<perch::device> unusable = perch::detail::open_unusable_devices();
  if (unusable.empty()) {
    throw std::runtime_error("no device is unusable");
  }
  return chosen.device.empty() ? unusable.front() : select_device(unusable, chosen.device);
}

void run_check(const check_options& chosen) {
  const perch::device device = device_to_check(chosen);
  const auto show_and_save = [&](std::span<const checks::outcome> so_far) {
    write_text(chosen.report, checks::report_of(device, PERCH_VERSION, so_far));
    if (so_far.back().found != checks::verdict::unfinished) {
      std::fputs(checks::text_of(so_far.back()).c_str(), stdout);
    }
    std::fflush(stdout);
  };
  std::printf("Checking %s\n", device.name().c_str());
  const auto outcomes = checks::run(device, checks::all_cases(), chosen.cases, show_and_save);
  if (const std::size_t failures = checks::count_failures(outcomes); failures != 0) {
    throw std::runtime_error(std::to_string(failures) + " of " + std::to_string(outcomes.size()) +
                             " cases went wrong. Please attach " + chosen.report +
                             " to a bug report.");
  }
  std::printf("None of %zu cases went wrong. The report is in %s.\n", outcomes.size(),
              chosen.report.c_str());
}

}  // namespace

void add_check_command(CLI::App& app) {
  const auto chosen = std::make_shared<check_options>();
  CLI::App* const added =
      app.add_subcommand("check", "Verify every family of kernels against the host");
  added->add_option("-d,--device", chosen->device, "A device's index, or part of its name");
  added->add_flag("--unusable", chosen->unusable, "Choose among the devices that Perch refuses");
  added->add_option("--only", chosen->cases.only,
                    "Run the cases whose names contain this; repeatable");
  added->add_flag("--quick", chosen->cases.quick, "Use small sizes only");
  added->add_option("--report", chosen->report, "Where to write the report")->capture_default_str();
  added->callback([chosen] { run_check(*chosen); });
}

}  // namespace bench
