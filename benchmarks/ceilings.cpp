// The subcommand ceilings: what plain OpenCL gets from the device's arithmetic and memory.
#include <cstddef>
#include <string>
#include <vector>

#include "commands.hpp"
#include "peers/raw.hpp"

namespace bench {
namespace {

/// Twelve independent chains hide the latency of a multiply-add, and fit any device's registers.
constexpr const char* chains_source = R"(
  #define CHAINS(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7) F(8) F(9) F(10) F(11)
  #define START(k) V x##k = (V)(get_global_id(0) + k);
  #define STEP(k) x##k = x##k * factor + (V)(1);
  #define PLUS(k) + x##k
  kernel void chains(global V* out, float given, uint steps) {
    const V factor = (V)(given);
    CHAINS(START)
    for (uint step = 0; step < steps; step += 8) {
      CHAINS(STEP) CHAINS(STEP) CHAINS(STEP) CHAINS(STEP)
      CHAINS(STEP) CHAINS(STEP) CHAINS(STEP) CHAINS(STEP)
    }
    out[get_global_id(0)] = CHAINS(PLUS);
  })";

double best_rate(const setting& bench, const contender& runner, double amount) {
  return quantile(race({"", "", amount}, {runner}, bench.rules).contenders[0].samples, 1);
}

double multiply_add_rate(const setting& bench, const std::string& type) {
  constexpr cl_uint steps = 8192;
  const perch::detail::capabilities& can = context_of(bench.device).link.can;
  const std::size_t bytes = type == "float" ? 4 : 8;
  const std::size_t lanes = can.is_cpu ? can.vector_bytes / bytes : 1;
  const std::size_t group = can.is_cpu ? 1 : 256;
  const std::size_t items = can.compute_units * 64 * group;
  const cl::Program program(bench.raw.context, chains_source);
  const std::string vector_type = "-DV=" + type + (lanes > 1 ? std::to_string(lanes) : "");
  require(program.build({bench.raw.device}, vector_type.c_str()), "building a raw kernel");
  const cl::Buffer out = make_buffer(bench.raw, items * lanes * bytes);
  cl::Kernel chains(program, "chains");
  chains.setArg(0, out);
  chains.setArg(1, 0.7F);
  chains.setArg(2, steps);
  const cl::CommandQueue queue(bench.raw.context, bench.raw.device);
  const contender runner{
      "",
      [&] { require(queue.enqueueNDRangeKernel(chains, cl::NullRange, items, group), "a launch"); },
      [&] { queue.finish(); }};
  return best_rate(bench, runner, 2e-9 * 12 * steps * static_cast<double>(items * lanes));
}

void run_ceilings(const setting& bench) {
  for (const std::string& type : bench.types()) {
    bench.results.add_ceiling({type + " multiply-add", "GFLOP/s", multiply_add_rate(bench, type)});
  }
  const std::size_t bytes = bench.bytes(256);
  const std::vector<float> contents(bytes / sizeof(float), 0.7F);
  bench.results.add_ceiling({"float triad", "GB/s",
                             best_rate(bench, raw_triad(bench.raw, bytes, contents.data()),
                                       3e-9 * static_cast<double>(bytes))});
}

const command ceilings_command(
    "ceilings", "What plain OpenCL gets from the device's arithmetic and memory", run_ceilings,
    [](CLI::App& app, options& chosen) { chosen.offer_mib(app); },
    [](perch::device /*device*/) { return plan{""}; });

}  // namespace
}  // namespace bench
