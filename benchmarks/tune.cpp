// The subcommand tune: times every shape of the product kernels, and saves the best.
#include <perch/backend/operations/tuning_file.hpp>
#include <perch/perch.hpp>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

#include "commands.hpp"
#include "gemm.hpp"
#include "paths.hpp"
#include "saved.hpp"

namespace bench {
namespace {

using perch::detail::capabilities;
using perch::detail::packed_shape;
using perch::detail::tile_shape;
using perch::detail::tuning;

std::vector<tile_shape> tile_candidates(bool for_double, const capabilities& can) {
  using size = std::pair<std::size_t, std::size_t>;
  const bool tensor = for_double && can.nvidia_sm >= 90;
  std::vector<tile_shape> all;
  for (const auto& [rows, cols] :
       {size{256, 128}, {128, 128}, {128, 64}, {64, 64}, {128, 32}, {32, 128}, {32, 32}}) {
    for (const auto& [part_rows, part_cols] :
         tensor ? std::vector<size>{{64, 32}, {32, 32}, {32, 16}, {16, 32}, {16, 16}}
                : std::vector<size>{{16, 8}, {8, 8}, {8, 4}, {4, 4}}) {
      for (const std::size_t scale : {1U, 2U}) {
        tile_shape shape{rows, cols, (tensor ? 16 : 8) * scale, part_rows, part_cols,
                         100,  0,    tensor ? 5 - scale : 0};
        shape.registers = can.nvidia_sm != 0 && !for_double ? (part_rows == 16 ? 255 : 128) : 0;
        if (is_valid(shape, for_double, can) && shape.group() >= 64) {
          all.push_back(shape);
        }
      }
    }
  }
  return all;
}

std::vector<packed_shape> packed_candidates(const capabilities& can) {
  using block = std::pair<std::size_t, std::size_t>;
  std::vector<packed_shape> all;
  for (const auto& [rows, vectors] : can.vector_bytes == 64
                                         ? std::vector<block>{{12, 2}, {14, 2}, {6, 4}}
                                         : std::vector<block>{{6, 2}, {4, 2}}) {
    for (const std::size_t depth : {192U, 256U, 384U}) {
      for (const std::size_t kib : {192U, 384U, 768U}) {
        all.push_back({rows, vectors, depth, kib << 10, 1024});
      }
    }
  }
  return all;
}

void show_progress(const char* type, std::size_t done, std::size_t total) {
  std::fprintf(stderr, "\r%-6s %s%s", type, progress_bar(done, total).c_str(),
               done == total ? "\n" : "");
}

/// Tries tunings on one large product, and on a small one that has edges and the other layouts.
template <class T>
class trial {
 public:
  explicit trial(const setting& bench)
      : bench_(bench),
        size_(bench.chosen.sizes.empty() ? (bench.device.is_gpu() ? 4096 : 1536)
                                         : bench.chosen.sizes.front()),
        large_(bench.device, {size_, size_, size_}),
        awkward_(bench.device, {301, 277, 413, {true, true}}),
        timed_(plain_product(bench.device, large_.posed)),
        checked_(plain_product(bench.device, awkward_.posed)) {}

  /// In GFLOP/s, or 0 if the tuning does not build, does not run, or gives a wrong result.
  double rate_with(const tuning& candidate) {
    perch::detail::device_context& device = context_of(bench_.device);
    const tuning* const before = device.tuned.exchange(&candidate);
    device.plans.clear();
    double rate = 0;
    try {
      // Each result starts as the last candidate's, so it must be spoiled before it is checked.
      timed_.spoil();
      checked_.spoil();
      if (checked_run(checked_, awkward_.posed) <= tolerance_of(awkward_.posed) &&
          checked_run(timed_, large_.posed) <= tolerance_of(large_.posed) &&
          !device.large_tiles_failed) {
        const workload work{"", "", product_shape{size_, size_, size_}.gigaflops()};
        rate = quantile(
            race(work, {timed_.runner}, {std::min(bench_.rules.rounds, 3)}).contenders[0].samples,
            0.5);
      }
    } catch (const perch::device_error&) {
      rate = 0;
    }
    device.large_tiles_failed = false;
    device.tuned = before;
    device.plans.clear();
    return rate;
  }

 private:
  const setting& bench_;
  std::size_t size_;
  product_data<T> large_;
  product_data<T> awkward_;
  solver timed_;
  solver checked_;
};

/// Keeps the fastest shape of each tile size, since the library chooses among sizes by their
/// speeds.
template <class T>
void tune_tiles(const setting& bench, const char* type, std::ostream& out) {
  const capabilities& can = context_of(bench.device).link.can;
  const std::vector<tile_shape> candidates = tile_candidates(sizeof(T) == 8, can);
  trial<T> attempt(bench);
  std::map<std::pair<std::size_t, std::size_t>, std::pair<double, tile_shape>, std::greater<>> best;
  double fastest = 0;
  for (std::size_t done = 0; const tile_shape& shape : candidates) {
    tuning tried = tuning_for(can);
    tried.float_tiles = tried.double_tiles = {&shape, 1};
    const double rate = attempt.rate_with(tried);
    auto& kept = best[{shape.rows, shape.cols}];
    kept = rate > kept.first ? std::pair(rate, shape) : kept;
    fastest = std::max(fastest, rate);
    show_progress(type, ++done, candidates.size());
  }
  std::printf("%s: %.0f GFLOP/s at best\n", type, fastest);
  for (const auto& [size, kept] : best) {
    const tile_shape& shape = kept.second;
    if (kept.first > 0) {
      out << type << ' ' << shape.rows << ' ' << shape.cols << ' ' << shape.depth << ' '
          << shape.part_rows << ' ' << shape.part_cols << ' '
          << std::ceil(100 * (kept.first / fastest)) << ' ' << shape.registers << ' '
          << shape.stages << '\n';
    }
  }
}

void tune_packing(const setting& bench, std::ostream& out) {
  const capabilities& can = context_of(bench.device).link.can;
  const std::vector<packed_shape> candidates = packed_candidates(can);
  trial<float> attempt(bench);
  tuning tried = tuning_for(can);
  packed_shape best = tried.packed;
  const double untuned = attempt.rate_with(tried);
  double fastest = untuned;
  for (std::size_t done = 0; const packed_shape& shape : candidates) {
    tried.packed = shape;
    if (const double rate = attempt.rate_with(tried); rate > fastest) {
      fastest = rate;
      best = shape;
    }
    show_progress("float", ++done, candidates.size());
  }
  std::printf("float: %.0f GFLOP/s at best, and %.0f untuned\n", fastest, untuned);
  out << "cpu " << best.block_rows << ' ' << best.block_vectors << ' ' << best.depth << ' '
      << best.panel_bytes << ' ' << best.tile << '\n';
}

void run_tune(const setting& bench) {
  const capabilities& can = context_of(bench.device).link.can;
  const std::string path = perch::detail::tuning_path(can);
  std::filesystem::create_directories(path_of(path).parent_path());

  std::ostringstream text;
  text << "perch-tuning " << perch::detail::tuning_format_version << "\ndevice " << tuning_name(can)
       << '\n';
  if (can.is_cpu) {
    tune_packing(bench, text);
  } else {
    tune_tiles<float>(bench, "float", text);
    if (can.has_double) {
      tune_tiles<double>(bench, "double", text);
    }
  }

  write_text(path, text.str() + "end\n");
  std::printf("Saved %s\n", path.c_str());
}

void add_tune_options(CLI::App& tune, options& chosen) {
  tune.remove_option(tune.get_option("--json"));
  tune.remove_option(tune.get_option("--html"));
  tune.add_option("-n,--size", chosen.sizes, "Rows and columns of the product that is timed")
      ->expected(1)
      ->check(CLI::Range(64, 16384));
}

const command tune_command("tune",
                           "Find the device's best product kernels, and save them for Perch to use",
                           run_tune, add_tune_options);

}  // namespace
}  // namespace bench
