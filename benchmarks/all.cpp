// The subcommand all: every other one that has a plan, at sizes that suit the device.
#include <cstddef>
#include <cstdio>
#include <exception>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "commands.hpp"

namespace bench {
namespace {

struct planned_run {
  const command* of;
  std::string arguments;

  [[nodiscard]] std::string text() const {
    return of->name + (arguments.empty() ? "" : " " + arguments);
  }

  /// The options that its arguments give, as if they had been typed.
  [[nodiscard]] options parsed() const {
    options chosen;
    CLI::App app;
    of->add_options(app, chosen);
    app.parse(arguments);
    return chosen;
  }
};

std::vector<planned_run> planned_runs(perch::device device) {
  std::vector<planned_run> runs;
  for (const command* const listed : command::all()) {
    for (const std::string& arguments :
         listed->part_of_all != nullptr ? listed->part_of_all(device) : plan()) {
      runs.push_back({listed, arguments});
    }
  }
  return runs;
}

/// A run that fails is reported, and does not stop the others. Each subcommand's peers get an
/// OpenCL context of their own, since ViennaCL confuses its programs if two of its contexts share
/// one.
void run_all(const setting& bench) {
  const std::vector<planned_run> runs = planned_runs(bench.device);
  std::string failed;
  hardware raw = bench.raw;
  const command* previous = nullptr;
  for (std::size_t done = 0; const planned_run& each : runs) {
    options chosen = each.parsed();
    chosen.no_peers = chosen.no_peers || bench.chosen.no_peers;
    if (bench.chosen.list) {
      std::printf("%s\n", each.text().c_str());
      continue;
    }
    bench.results.show_status(progress_bar(done++, runs.size()) + ": " + each.of->name);
    if (std::exchange(previous, each.of) != each.of) {
      raw.context = cl::Context(raw.device);
    }
    try {
      each.of->run({chosen, bench.device, raw, bench.rules, bench.results});
    } catch (const std::exception& failure) {
      failed += "\n  " + each.text() + ": " + failure.what();
    }
    bench.device.trim_memory();
  }
  bench.results.show_status("");
  if (!failed.empty()) {
    throw std::runtime_error("these runs failed:" + failed);
  }
}

void add_all_options(CLI::App& all, options& chosen) {
  all.get_option("--rounds")->default_val(3);
  all.add_flag("--list", chosen.list, "Only list the runs that it would make");
  chosen.offer_no_peers(all);
}

const command all_command("all", "A suite sized to the device, in a few minutes", run_all,
                          add_all_options);

}  // namespace
}  // namespace bench
