// The subcommand out-of-core: a stream and a product that exceed the device's budget.
#include <perch/perch.hpp>

#include <algorithm>
#include <cmath>
#include <future>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "commands.hpp"
#include "compete.hpp"
#include "temporary_file.hpp"

namespace bench {
namespace {

using float_source = perch::row_source<float>;
using float_sink = perch::row_sink<float>;
using pinned_floats = std::vector<float, perch::pinned_allocator<float>>;

/// Lowers a device's budget for a scope.
class limited_budget {
 public:
  limited_budget(perch::device device, std::size_t bytes)
      : device_(device), before_(device.memory_budget()) {
    device.set_memory_budget(bytes);
  }
  limited_budget(const limited_budget&) = delete;
  limited_budget& operator=(const limited_budget&) = delete;
  ~limited_budget() { device_.set_memory_budget(before_); }

 private:
  perch::device device_;
  std::size_t before_;
};

std::string in_mib(std::size_t bytes) { return std::to_string(bytes >> 20) + " MiB"; }

void scale_and_shift(const perch::matrix_view<const float>& in,
                     const perch::matrix_view<float>& out) {
  out = 2 * in + 1;
}

/// Each stage by itself, on as many bytes as the stream has, in chunks as large as its own.
std::vector<contender> stages_alone(perch::device device, std::span<const float> in,
                                    std::span<float> out, std::size_t chunk) {
  const perch::matrix_view<float> from = perch::matrix<float>(1, chunk, device);
  const perch::matrix_view<float> to = perch::matrix<float>(1, chunk, device);
  const auto stage = [&](const char* name, const auto& on_chunk) {
    const std::size_t chunks = in.size() / chunk;
    return contender{name,
                     [=] {
                       for (std::size_t index = 0; index < chunks; ++index) {
                         on_chunk(index * chunk);
                       }
                     },
                     [device] { device.finish(); }, nullptr,
                     static_cast<double>(chunks * chunk) / static_cast<double>(in.size())};
  };
  const contender uploads =
      stage("uploads alone", [=](std::size_t at) { perch::copy(in.subspan(at, chunk), from); });
  const contender downloads =
      stage("downloads alone", [=](std::size_t at) { perch::copy(to, out.subspan(at, chunk)); });
  contender both = uploads;
  both.name = "both ways at once";
  both.run = [uploads, downloads] {
    std::future<void> other = std::async(std::launch::async, downloads.run);
    uploads.run();
    other.get();
  };
  return {uploads, stage("kernels alone", [=](std::size_t) { scale_and_shift(from, to); }),
          downloads, both};
}

void race_stream(const setting& bench) {
  constexpr std::size_t cols = 256;
  const std::size_t bytes = bench.bytes(bench.device.is_gpu() ? 5120 : 1280);
  const limited_budget limit(bench.device, bytes / 5);
  const perch::stream_options on_device{{bench.device}};
  pinned_floats in(bytes / sizeof(float), bench.device);
  pinned_floats out(in.size(), bench.device);
  for (std::size_t index = 0; index < in.size(); ++index) {
    in[index] = static_cast<float>(index % 1000003);
  }
  const std::vector<float> pageable(in.begin(), in.end());
  const temporary_file file;
  transform_chunks(
      float_source::memory(in, cols), float_sink::file(file.path, cols),
      [](const auto& chunk, const auto& copy) { copy = chunk; }, on_device);

  const auto streaming = [&](const char* name, const float_source& source) {
    const auto run = [&, source] {
      transform_chunks(source, float_sink::memory(out, cols), scale_and_shift, on_device);
    };
    std::fill(out.begin(), out.end(), 0.F);
    run();
    if (!std::equal(in.begin(), in.end(), out.begin(),
                    [](float x, float y) { return y == 2 * x + 1; })) {
      throw std::runtime_error(std::string("a wrong result from ") + name);
    }
    return contender{name, run};
  };
  std::vector runners{streaming("Perch", float_source::memory(in, cols)),
                      streaming("Perch, pageable input", float_source::memory(pageable, cols)),
                      streaming("Perch, file input", float_source::file(file.path, cols))};
  for (contender& stage : stages_alone(bench.device, in, out, in.size() / 64)) {
    runners.push_back(std::move(stage));
  }
  bench.results.add(race(
      {"out = 2 * in + 1 on " + in_mib(bytes) + ", pinned, in a budget of " + in_mib(bytes / 5),
       "GB/s", 1e-9 * static_cast<double>(bytes)},
      runners, bench.rules));
}

void race_streamed_product(const setting& bench, std::size_t n) {
  const perch::matrix<float> a(perch::random_uniform<float>(n, n, 1), bench.device);
  const perch::matrix<float> b(perch::random_uniform<float>(n, n, 2), bench.device);
  perch::matrix<float> c = prod(a, b);
  std::vector<std::vector<float>> host(3, std::vector<float>(n * n));
  perch::copy(a, host[0]);
  perch::copy(b, host[1]);

  // The same hardware again, with a budget of its own.
  const perch::device limited = perch::open_in_shared_context({bench.device}).front();
  limited.set_memory_budget(std::max<std::size_t>(n * n * sizeof(float), 16 << 20));
  const auto streamed = [&] {
    streamed_prod(float_source::memory(host[0], n), float_source::memory(host[1], n),
                  float_sink::memory(host[2], n), {{limited}});
  };
  streamed();
  perch::matrix<float> result(n, n, bench.device);
  perch::copy(host[2], result);
  const float error = norm_frobenius(result - c) / norm_frobenius(c);
  require_right_product("streamed", n, error);
  bench.results.add(race(
      {"streamed_prod, float " + std::to_string(n) + "^3, pageable, in a budget of " +
           in_mib(limited.memory_budget()),
       "GFLOP/s", 2e-9 * std::pow(n, 3)},
      {{"Perch", streamed}, {"resident", [&] { c = prod(a, b); }, [&] { bench.device.finish(); }}},
      bench.rules));
  limited.trim_memory();
}

void run_out_of_core(const setting& bench) {
  race_stream(bench);
  bench.device.trim_memory();
  const bool roomy = bench.device.memory_budget() >= std::size_t{32} << 30;
  const std::size_t suitable = !bench.device.is_gpu() ? 4096 : roomy ? 32768 : 8192;
  race_streamed_product(bench, bench.sizes(suitable).front());
}

const command out_of_core_command("out-of-core",
                                  "A stream and a product that exceed the device's budget",
                                  run_out_of_core, [](CLI::App& app, options& chosen) {
                                    app.add_option("--mib", chosen.mib,
                                                   "The size of the stream, in MiB")
                                        ->check(CLI::Range(1, 16384));
                                    app.add_option("-n,--size", chosen.sizes,
                                                   "Rows and columns of the product")
                                        ->expected(1)
                                        ->check(CLI::Range(16, 65536));
                                  });

}  // namespace
}  // namespace bench
