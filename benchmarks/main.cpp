#include <perch/device.hpp>

#include <CLI/CLI.hpp>

#include <chrono>
#include <cstdio>
#include <exception>

#include "commands.hpp"

namespace bench {
namespace {

const cl::Device& hardware_of(perch::device device) { return context_of(device).link.device(); }

void list_devices() {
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

void run(const options& chosen, void (*command)(const setting&)) {
  const perch::device device = chosen.device.empty()
                                   ? perch::default_device()
                                   : perch::detail::select_device(perch::devices(), chosen.device);
  report results(device.name(), hardware_of(device).getInfo<CL_DRIVER_VERSION>(), chosen.json);
  const race_rules rules{chosen.rounds, std::chrono::milliseconds(device.is_gpu() ? 0 : 100)};
  command({chosen, device, {device.context(), hardware_of(device)}, rules, results});
}

int parse_and_run(int argc, char** argv) {
  CLI::App app("Times Perch on this machine, beside the other libraries that it was built with.",
               "perch-bench");
  app.require_subcommand(1);
  app.set_version_flag("--version", PERCH_VERSION);
  app.add_subcommand("devices", "List the OpenCL devices")->callback(list_devices);

  options chosen;
  const auto add = [&](const char* name, const char* description, void (*command)(const setting&)) {
    CLI::App* const added = app.add_subcommand(name, description);
    added->add_option("-d,--device", chosen.device, "A device's index, or part of its name");
    added->add_option("--rounds", chosen.rounds, "Samples of each contender")
        ->check(CLI::Range(1, 1000))
        ->capture_default_str();
    added->add_option("--json", chosen.json, "Also save the results to this file");
    return added->callback([&chosen, command] { run(chosen, command); });
  };
  CLI::App* const gemm = add("gemm", "Products of matrices", run_gemm);
  CLI::App* const gemv = add("gemv", "Matrix-vector products, and row and column sums", run_gemv);
  CLI::App* const stream = add("stream", "Element-wise statements and reductions", run_stream);
  CLI::App* const transfer =
      add("transfer", "Copies to and from the host, and migrations", run_transfer);
  add("latency", "The cost of a launch, a round trip and a wait", run_latency);
  CLI::App* const threads =
      add("threads", "Enqueueing beside other threads, and a thread for each device", run_threads);

  gemm->add_option("-n,--size", chosen.sizes, "Rows and columns, one or several")
      ->delimiter(',')
      ->check(CLI::Range(1, 46340));
  gemm->add_flag("--suite", chosen.suite,
                 "22 fixed shapes: small, thin, deep, transposed and batched")
      ->excludes("--size");
  gemm->add_flag("--activation", chosen.activation,
                 "Also time Perch with a bias and tanh fused in");
  gemm->add_option("--data", chosen.data, "How the factors are distributed")
      ->check(CLI::IsMember({"uniform", "positive", "scaled"}));
  for (CLI::App* const command : {gemm, gemv, stream}) {
    std::vector<std::string> types{"float", "double"};
    if (command == gemm) {
      types.insert(types.end(), {"split", "tf32", "half", "bfloat16", "complex"});
    }
    command->add_option("--type", chosen.types, "The arithmetic, one or several")
        ->delimiter(',')
        ->check(CLI::IsMember(types));
    command->add_flag("--no-peers", chosen.no_peers, "Leave the other libraries out");
  }
  CLI::App* const tune = add(
      "tune", "Find the device's best product kernels, and save them for Perch to use", run_tune);
  tune->remove_option(tune->get_option("--json"));
  tune->add_option("-n,--size", chosen.sizes, "Rows and columns of the product that is timed")
      ->expected(1)
      ->check(CLI::Range(64, 16384));
  for (CLI::App* const command : {gemv, stream, transfer, threads}) {
    command->add_option("--mib", chosen.mib, "The size of each array, in MiB")
        ->check(CLI::Range(1, 4095));
  }
  for (const command* const listed : command::all()) {
    listed->add_options(*add(listed->name, listed->description, listed->run), chosen);
  }
  CLI11_PARSE(app, argc, argv);
  return 0;
}

}  // namespace
}  // namespace bench

int main(int argc, char** argv) {
  try {
    return bench::parse_and_run(argc, argv);
  } catch (const std::exception& failure) {
    std::fprintf(stderr, "perch-bench: %s\n", failure.what());
    return 1;
  }
}
