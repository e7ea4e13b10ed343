// The subcommand split: one product over several devices.
#include <perch/perch.hpp>

#include <cmath>
#include <cstdio>
#include <string>
#include <vector>

#include "commands.hpp"
#include "compete.hpp"

namespace bench {
namespace {

/// `C = prod(A, B)` with `A` and `C` partitioned. `B` has reached every device before it is timed.
class split_product {
 public:
  split_product(std::size_t n, const perch::partition& shares)
      : a_(perch::random_uniform<float>(n, n, 1), shares),
        b_(perch::random_uniform<float>(n, n, 2), shares.devices().front()),
        c_(n, n, shares) {
    c_ = prod(a_, b_);
    const perch::vector<float> probe(perch::random_uniform<float>(n, 3), b_.device());
    const perch::vector<float> expected = prod(a_, perch::vector<float>(prod(b_, probe)));
    const float error = norm_2(prod(c_, probe) - expected) / norm_2(expected);
    require_right_product("split", n, error);
  }

  contender together(const char* name) {
    return {name, [this] { c_ = prod(a_, b_); },
            [this] {
              for (std::size_t index = 0; index < c_.part_count(); ++index) {
                c_.part(index).device().finish();
              }
            }};
  }

  /// One device's part, while the others rest.
  contender alone(std::size_t index) {
    return {"", [this, index] { c_.part(index) = prod(a_.part(index), b_); },
            [place = c_.part(index).device()] { place.finish(); }, nullptr,
            static_cast<double>(c_.part(index).size()) / static_cast<double>(c_.size())};
  }

 private:
  perch::partitioned_matrix<float> a_;
  perch::matrix<float> b_;
  perch::partitioned_matrix<float> c_;
};

workload split_work(std::size_t n, const std::string& over) {
  return {"C = prod(A, B), float " + std::to_string(n) + "^3, over " + over, "GFLOP/s",
          2e-9 * std::pow(n, 3)};
}

void race_sub_devices(const setting& bench, std::size_t n, std::size_t count) {
  split_product product(n, sub_devices(bench.device, count));
  std::vector<contender> runners{product.together("Perch")};
  for (std::size_t index = 0; index < count; ++index) {
    runners.push_back(product.alone(index));
  }
  split_product unsplit(n, {bench.device});
  runners.push_back(unsplit.together("the whole device"));
  comparison result =
      race(split_work(n, std::to_string(count) + " sub-devices"), runners, bench.rules);
  series& sum = result.contenders[1];
  sum.name = "the sum of each alone";
  for (const series& other : std::span(result.contenders).subspan(2, count - 1)) {
    for (std::size_t round = 0; round < sum.samples.size(); ++round) {
      sum.samples[round] += other.samples[round];
    }
  }
  result.contenders.erase(result.contenders.begin() + 2, result.contenders.end() - 1);
  bench.results.add(result);
}

void race_by_speed(const setting& bench, std::size_t n) {
  const perch::partition shares = perch::partition_by_speed<float>(perch::devices());
  std::printf("\nRows of %zu, by speed:\n", n);
  const perch::partitioned_vector<float> rows(n, shares);
  for (std::size_t index = 0; index < rows.part_count(); ++index) {
    std::printf("  %6zu on %s\n", rows.part(index).size(),
                rows.part(index).device().name().c_str());
  }
  split_product everywhere(n, shares);
  split_product here(n, {bench.device});
  contender single = here.alone(0);
  single.name = "this device alone";
  bench.results.add(race(split_work(n, "all devices, by speed"),
                         {everywhere.together("Perch"), single}, bench.rules));
}

void run_split(const setting& bench) {
  const std::size_t cores = context_of(bench.device).link.can.compute_units;
  const std::size_t suitable = bench.device.is_gpu() ? 8192 : cores >= 8 ? 4096 : 1536;
  for (const std::size_t n : bench.sizes(suitable)) {
    if (bench.device.is_gpu() || cores < 2) {
      race_by_speed(bench, n);
    }
    for (std::size_t count = 2; !bench.device.is_gpu() && count <= std::min<std::size_t>(cores, 4);
         count *= 2) {
      race_sub_devices(bench, n, count);
    }
  }
}

const command split_command("split", "One product over a CPU's sub-devices, or over all devices",
                            run_split, [](CLI::App& app, options& chosen) {
                              app.add_option("-n,--size", chosen.sizes,
                                             "Rows and columns, one or several")
                                  ->delimiter(',')
                                  ->check(CLI::Range(16, 46340));
                            });

}  // namespace
}  // namespace bench
