// The subcommands that measure the runtime: transfer, latency and threads.
#include <perch/perch.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <ctime>
#include <functional>
#include <future>
#include <numeric>
#include <optional>
#include <random>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "commands.hpp"
#include "peers/raw.hpp"

namespace bench {
namespace {

using namespace std::chrono_literals;

std::optional<perch::device> another_device(perch::device first) {
  const perch::device other =
      perch::devices().back() != first ? perch::devices().back() : perch::devices().front();
  return other != first ? std::optional(other) : std::nullopt;
}

/// `a = b + c` on 256 floats.
contender perch_launch(perch::device device) {
  perch::vector<float> a(256, device);
  const perch::vector<float> b(256, device);
  const perch::vector<float> c(256, device);
  return {"Perch", [a = std::move(a), b, c]() mutable { a = b + c; },
          [device] { device.finish(); }};
}

contender round_trip(const contender& launcher) {
  return {launcher.name, [launcher] {
            launcher.run();
            launcher.finish();
          }};
}

/// Keeps a device busy with products.
class load {
 public:
  explicit load(perch::device device)
      : size_(device.is_gpu() ? 4096 : 1536),
        a_(size_, size_, device),
        b_(perch::random_uniform<float>(size_, size_, 1), device) {
    enqueue(1);
    device.finish();
    seconds_each_ = seconds_of([&] {
      enqueue(1);
      device.finish();
    });
  }

  void enqueue_for(double seconds) { enqueue(count_for(seconds)); }

  /// In GFLOP/s.
  double rate_over(double seconds) {
    const int count = count_for(seconds);
    return 2e-9 * std::pow(size_, 3) * count / seconds_of([&] {
             enqueue(count);
             a_.device().finish();
           });
  }

 private:
  [[nodiscard]] int count_for(double seconds) const {
    return static_cast<int>(seconds / seconds_each_) + 1;
  }

  void enqueue(int count) {
    for (int time = 0; time < count; ++time) {
      a_ = prod(b_, b_);
    }
  }

  std::size_t size_;
  perch::matrix<float> a_;
  perch::matrix<float> b_;
  double seconds_each_ = 0;
};

template <class Wait>
double percent_of_a_core(const Wait& wait) {
  const std::clock_t before = std::clock();
  const double seconds = seconds_of(wait);
  return 100 * static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC / seconds;
}

/// The 99th percentile of the microseconds that an enqueue takes, while `disturb` runs again and
/// again on another thread. The launches are paced, so that no backlog builds up.
double slow_enqueue(const contender& launcher, const std::function<void()>& disturb) {
  std::future<void> other = std::async(std::launch::async, [&] {
    const auto end = std::chrono::steady_clock::now() + 300ms;
    while (std::chrono::steady_clock::now() < end) {
      disturb();
    }
  });
  std::vector<double> times;
  do {
    times.push_back(1e6 * seconds_of(launcher.run));
  } while (other.wait_for(100us) != std::future_status::ready);
  other.get();
  launcher.finish();
  return quantile(times, 0.99);
}

/// Two devices that do not share their cores: this one and a CPU, or the halves of this one.
std::vector<perch::device> independent_devices(const setting& bench) {
  const std::optional<perch::device> other = another_device(bench.device);
  if (other && (bench.device.is_gpu() || other->is_gpu())) {
    return {bench.device, *other};
  }
  try {
    return perch::sub_devices(bench.device, 2);
  } catch (const perch::device_error&) {
    return {};
  }
}

/// The devices' rates while each has a thread, against the sum of their rates alone.
void race_thread_per_device(const setting& bench) {
  const std::vector<perch::device> devices = independent_devices(bench);
  if (devices.size() < 2) {
    std::printf("\nA thread for each device needs a second device, or one that can be split.\n");
    return;
  }
  std::vector<load> loads(devices.begin(), devices.end());
  comparison result{"products on " + devices[0].name() + " and " + devices[1].name(),
                    "GFLOP/s",
                    true,
                    {{"Perch, a thread for each", {}}, {"the sum of each alone", {}}}};
  for (int round = 0; round < bench.rules.rounds; ++round) {
    std::vector<std::future<double>> threads;
    threads.reserve(loads.size());
    for (load& each : loads) {
      threads.push_back(std::async(std::launch::async, [&each] { return each.rate_over(0.5); }));
    }
    double together = 0;
    for (std::future<double>& thread : threads) {
      together += thread.get();
    }
    double alone = 0;
    for (load& each : loads) {
      alone += each.rate_over(0.5);
    }
    result.contenders[0].samples.push_back(together);
    result.contenders[1].samples.push_back(alone);
  }
  bench.results.add(result);
}

void run_transfer(const setting& bench) {
  const std::size_t bytes = bench.bytes(256);
  std::vector<float> pageable(bytes / sizeof(float));
  std::iota(pageable.begin(), pageable.end(), 0.F);
  std::vector<float, perch::pinned_allocator<float>> pinned(pageable.size(), bench.device);
  perch::vector<float> x(pageable.size(), bench.device);
  const auto check = [&] {
    std::fill(pinned.begin(), pinned.end(), -1.F);
    perch::copy(x, pinned);
    if (!std::equal(pinned.begin(), pinned.end(), pageable.begin())) {
      throw std::runtime_error("a transfer changed the data");
    }
  };
  perch::copy(pageable, x);
  check();

  const auto compete = [&](const std::string& name, const contender& ours, bool upload,
                           bool is_pinned) {
    const workload work{name + ", " + std::to_string(bytes >> 20) + " MiB", "GB/s",
                        1e-9 * static_cast<double>(bytes)};
    const comparison result =
        race(work, {ours, raw_copy(bench.raw, bytes, upload, is_pinned)}, bench.rules);
    check();
    bench.results.add(result);
  };
  compete("upload, pinned", {"Perch", [&] { perch::copy(pinned, x); }}, true, true);
  compete("download, pinned", {"Perch", [&] { perch::copy(x, pinned); }}, false, true);
  compete("upload, pageable", {"Perch", [&] { perch::copy(pageable, x); }}, true, false);
  compete("download, pageable", {"Perch", [&] { perch::copy(x, pageable); }}, false, false);
  if (const std::optional<perch::device> other = another_device(bench.device)) {
    const auto here = [&] { x.migrate(bench.device); };
    const auto there = [&] { x.migrate(*other); };
    compete("migration from " + other->name(), {.name = "Perch", .run = here, .prepare = there},
            true, false);
    compete("migration to " + other->name(), {.name = "Perch", .run = there, .prepare = here},
            false, false);
  }
}

void run_latency(const setting& bench) {
  const contender ours = perch_launch(bench.device);
  const contender raw = raw_launch(bench.raw);
  bench.results.add(race({"a cached a = b + c of 256 floats"}, {ours, raw}, bench.rules));
  bench.results.add(
      race({"the same, and a wait for it"}, {round_trip(ours), round_trip(raw)}, bench.rules));

  if (bench.device.is_gpu()) {
    load products(bench.device);
    comparison result{"CPU used during a wait of 250 ms",
                      "% of a core",
                      false,
                      {{"Perch", {}}, {"clFinish", {}}}};
    for (int round = 0; round < bench.rules.rounds; ++round) {
      products.enqueue_for(0.25);
      result.contenders[0].samples.push_back(percent_of_a_core([&] { bench.device.finish(); }));
      products.enqueue_for(0.25);
      result.contenders[1].samples.push_back(
          percent_of_a_core([&] { bench.device.queue().finish(); }));
    }
    bench.results.add(result);
  }
}

void run_threads(const setting& bench) {
  const std::vector launchers{perch_launch(bench.device), raw_launch(bench.raw)};
  const auto compete = [&](const std::string& meanwhile, const std::function<void()>& disturb) {
    comparison result{"99th-percentile enqueue while another thread " + meanwhile, "us", false, {}};
    disturb();
    for (const contender& launcher : launchers) {
      round_trip(launcher).run();
      result.contenders.push_back({launcher.name, {}});
    }
    for (int round = 0; round < bench.rules.rounds; ++round) {
      for (std::size_t index = 0; index < launchers.size(); ++index) {
        result.contenders[index].samples.push_back(slow_enqueue(launchers[index], disturb));
      }
    }
    bench.results.add(result);
  };
  compete("sleeps", [] { std::this_thread::sleep_for(10ms); });

  if (const std::optional<perch::device> other = another_device(bench.device)) {
    const std::size_t bytes = bench.bytes(1024);
    perch::vector<float> x(bytes / sizeof(float), bench.device);
    compete("migrates " + std::to_string(bytes >> 20) + " MiB", [&] {
      x.migrate(*other);
      x.migrate(bench.device);
    });
  }

  // A constant that no driver's cache has seen makes each program a first compile.
  perch::vector<float> y(256, bench.device);
  compete("compiles", [&] {
    const std::string source =
        "float f(float x) { return sin(x) + " + std::to_string(std::random_device()()) + ".f; }";
    y = perch::element_function<float(float)>("f", source)(y);
  });
  race_thread_per_device(bench);
}

void add_array_size(CLI::App& app, options& chosen) { chosen.offer_mib(app); }

const command transfer_command("transfer", "Copies to and from the host, and migrations",
                               run_transfer, add_array_size,
                               [](perch::device /*device*/) { return plan{"--mib 64"}; });
const command latency_command(
    "latency", "The cost of a launch, a round trip and a wait", run_latency,
    [](CLI::App& /*app*/, options& /*chosen*/) {},
    [](perch::device /*device*/) { return plan{""}; });
const command threads_command("threads",
                              "Enqueueing beside other threads, and a thread for each device",
                              run_threads, add_array_size);

}  // namespace
}  // namespace bench
