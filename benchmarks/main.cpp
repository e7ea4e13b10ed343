#include <perch/backend/os/tools.hpp>
#include <perch/device.hpp>

#include <CLI/CLI.hpp>

#include <chrono>
#include <cstdio>
#include <exception>
#include <list>
#include <string>
#include <vector>

#include "charts.hpp"
#include "check/command.hpp"
#include "commands.hpp"
#include "saved.hpp"

namespace bench {
namespace {

const cl::Device& hardware_of(perch::device device) { return context_of(device).link.device(); }

/// The unusable ones come first, since listing the others fails if there are none.
void list_devices() {
  for (const perch::unusable_device& each : perch::unusable_devices()) {
    std::printf("Unusable: %s\n   %s\n", each.name.c_str(), each.reason.c_str());
  }
  for (std::size_t index = 0; const perch::device device : perch::devices()) {
    const cl::Device& raw = hardware_of(device);
    std::printf("%zu: %s\n   %s, %u compute units, %.1f GiB, %s\n   %s, driver %s\n", index++,
                device.name().c_str(), device.is_gpu() ? "GPU" : "not a GPU",
                raw.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>(),
                static_cast<double>(device.memory_budget()) / (1 << 30),
                device.supports_double() ? "float and double" : "float only",
                raw.getInfo<CL_DEVICE_VERSION>().c_str(), raw.getInfo<CL_DRIVER_VERSION>().c_str());
  }
}

void run(const options& chosen, const command& listed) {
  const perch::device device = chosen.device.empty()
                                   ? perch::default_device()
                                   : perch::detail::select_device(perch::devices(), chosen.device);
  report results(device.name(), hardware_of(device).getInfo<CL_DRIVER_VERSION>(), chosen.json,
                 chosen.html);
  if (listed.headed == heading::by_program) {
    results.print_heading();
  }
  const race_rules rules{chosen.rounds, std::chrono::milliseconds(device.is_gpu() ? 0 : 100)};
  listed.run({chosen, device, {device.context(), hardware_of(device)}, rules, results});
}

void add_measurement(CLI::App& app, const command& listed, options& chosen) {
  CLI::App* const added = app.add_subcommand(listed.name, listed.description);
  added->add_option("-d,--device", chosen.device, "A device's index, or part of its name");
  added->add_option("--rounds", chosen.rounds, "Samples of each contender")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str();
  added->add_option("--json", chosen.json, "Also save the results to this file");
  added->add_option("--html", chosen.html, "Also write them as a page of charts");
  listed.add_options(*added, chosen);
  added->callback([&chosen, &listed] { run(chosen, listed); });
}

/// The arguments of the subcommands that work on saved results.
struct saved_options {
  std::vector<std::string> files;
  std::string html;
  std::string svg;
  std::vector<std::string> only;
};

void show_saved(const saved_options& chosen) {
  saved_run whole = load_runs(chosen.files);
  if (!chosen.only.empty()) {
    whole.results = select_results(whole.results, chosen.only);
  }
  print_run(whole);
  if (!chosen.html.empty()) {
    write_text(chosen.html, page_of(whole));
  }
  if (!chosen.svg.empty()) {
    write_text(chosen.svg, summary_chart(whole));
  }
}

void add_saved_commands(CLI::App& app, saved_options& chosen) {
  CLI::App* const show = app.add_subcommand("show", "Print or draw saved results");
  show->add_option("files", chosen.files, "What --json saved, on one device")->required();
  show->add_option("--html", chosen.html, "Write a page of charts");
  show->add_option("--svg", chosen.svg, "Write one picture of bar charts");
  show->add_option("--only", chosen.only, "Keep the results whose names contain this; repeatable");
  show->callback([&chosen] { show_saved(chosen); });

  CLI::App* const compare = app.add_subcommand("compare", "Show the change between two saved runs");
  compare->add_option("files", chosen.files, "The earlier run, and the later")
      ->required()
      ->expected(2);
  compare->callback(
      [&chosen] { print_change(load_run(chosen.files.front()), load_run(chosen.files.back())); });
}

int parse_and_run(int argc, char** argv) {
  CLI::App app("Times Perch on this machine, beside the other libraries that it was built with.",
               "perch-bench");
  app.require_subcommand(1);
  app.set_version_flag("--version", PERCH_VERSION);
  app.add_subcommand("devices", "List the OpenCL devices")->callback(list_devices);
  add_check_command(app);
  std::list<options> chosen;
  for (const command* const listed : command::all()) {
    add_measurement(app, *listed, chosen.emplace_back());
  }
  saved_options saved;
  add_saved_commands(app, saved);
  const std::vector<std::string> words = perch::detail::command_line(argc, argv);
  try {
    app.parse(std::vector(words.rbegin(), words.rend() - 1));  // CLI11 takes the last first.
  } catch (const CLI::ParseError& mistake) {
    return app.exit(mistake);
  }
  return 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  // No measurement depends on the user's cache, or fills it.
  perch::detail::set_environment_variable("PERCH_CACHE_DIR", "");
  try {
    return bench::parse_and_run(argc, argv);
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "perch-bench: %s\n", failure.what());
    return 1;
  }
}
