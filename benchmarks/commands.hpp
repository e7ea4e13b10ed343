/// \file
/// The subcommands of perch-bench.
#pragma once

#include <perch/device.hpp>

#include <CLI/CLI.hpp>

#include <cstddef>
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
  int rounds = 7;
  bool no_peers = false;
  bool suite = false;
  bool activation = false;
  std::string data = "uniform";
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

  /// The bytes of each array.
  [[nodiscard]] std::size_t bytes(std::size_t default_mib) const {
    return (chosen.mib != 0 ? chosen.mib : default_mib) << 20;
  }
};

/// A subcommand. Defining one at namespace scope adds it to the program.
struct command {
  /// \param own_options Adds the options beyond `--device`, `--rounds` and `--json`.
  command(const char* word, const char* help, void (*action)(const setting&),
          void (*own_options)(CLI::App&, options&))
      : name(word), description(help), run(action), add_options(own_options) {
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
};

void run_gemm(const setting& bench);
void run_tune(const setting& bench);
void run_gemv(const setting& bench);
void run_stream(const setting& bench);
void run_transfer(const setting& bench);
void run_latency(const setting& bench);
void run_threads(const setting& bench);

}  // namespace bench
