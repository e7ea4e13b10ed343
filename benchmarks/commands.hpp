/// \file
/// The subcommands of perch-bench.
#pragma once

#include <perch/backend/device/device_context.hpp>
#include <perch/device.hpp>

#include <CLI/CLI.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "peers/peers.hpp"
#include "race.hpp"
#include "report.hpp"

namespace bench {

struct options {
  std::string device;
  std::string json;
  std::vector<std::string> types;  ///< Empty for all that the device has.
  std::vector<std::size_t> sizes;  ///< Empty for one that suits the device.
  std::size_t mib = 0;             ///< Likewise 0.
  std::uint64_t seed = 1;
  int rounds = 7;
  bool no_peers = false;
  bool suite = false;
  bool activation = false;
  std::string data = "uniform";
  std::string html;
  std::string file;
  bool list = false;

  void offer_types(CLI::App& command, const std::vector<std::string>& known) {
    command.add_option("--type", types, "The arithmetic, one or several")
        ->delimiter(',')
        ->check(CLI::IsMember(known));
  }

  void offer_no_peers(CLI::App& command) {
    command.add_flag("--no-peers", no_peers, "Leave the other libraries out");
  }

  void offer_mib(CLI::App& command) {
    command.add_option("--mib", mib, "The size of each array, in MiB")->check(CLI::Range(1, 4095));
  }

  void offer_seed(CLI::App& command) {
    command.add_option("--seed", seed, "Chooses the sizes and the data")->capture_default_str();
  }
};

/// What every subcommand works with.
struct setting {
  const options& chosen;
  perch::device device;
  hardware raw;
  race_rules rules;
  report& results;

  /// The types that were asked for, or else those that the device has.
  [[nodiscard]] std::vector<std::string> types() const {
    using names = std::vector<std::string>;
    return !chosen.types.empty()      ? chosen.types
           : device.supports_double() ? names{"float", "double"}
                                      : names{"float"};
  }

  /// The sizes that were asked for, or else the one that suits the device.
  [[nodiscard]] std::vector<std::size_t> sizes(std::size_t suitable) const {
    return chosen.sizes.empty() ? std::vector{suitable} : chosen.sizes;
  }

  /// The bytes of each array.
  [[nodiscard]] std::size_t bytes(std::size_t default_mib) const {
    return (chosen.mib != 0 ? chosen.mib : default_mib) << 20;
  }
};

/// The arguments of each run that a subcommand contributes to `perch-bench all`.
using plan = std::vector<std::string>;

/// Who names the device above the results. Under MPI only the command knows which rank is to.
enum class heading : std::uint8_t { by_program, by_command };

/// A subcommand. Defining one at namespace scope adds it to the program.
struct command {
  /// \param own_options Adds the options beyond `--device`, `--rounds`, `--json` and `--html`.
  /// \param runs Gives its part of `all`, which should take about ten seconds on that device.
  command(const char* word, const char* help, void (*action)(const setting&),
          void (*own_options)(CLI::App&, options&), plan (*runs)(perch::device) = nullptr,
          heading printed = heading::by_program)
      : name(word),
        description(help),
        run(action),
        add_options(own_options),
        part_of_all(runs),
        headed(printed) {
    all().push_back(this);
  }

  static std::vector<const command*>& all() {
    static std::vector<const command*> defined;
    return defined;
  }

  const char* name;
  const char* description;
  void (*run)(const setting&);
  void (*add_options)(CLI::App&, options&);
  plan (*part_of_all)(perch::device);
  heading headed;
};

}  // namespace bench
