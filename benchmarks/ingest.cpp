// The subcommand ingest: the best-fit example, in bulk and at a steady pace.
#include <perch/perch.hpp>

#include <algorithm>
#include <chrono>
#include <future>
#include <stdexcept>
#include <string>
#include <vector>

#include "../examples/best_fit.hpp"
#include "commands.hpp"

namespace bench {
namespace {

using best_fit::sample_size;

/// A matcher that is sent the same samples again and again, and checks every result.
class checked_matcher {
 public:
  using clock = std::chrono::steady_clock;
  static constexpr std::size_t distinct = 1024;

  checked_matcher(perch::device device, std::size_t batch_size)
      : stream_({.record_size = sample_size, .batch_size = batch_size, .device = device},
                compiled(device, batch_size),
                [this](const best_fit::matches& batch) { receive(batch); }) {
    for (std::size_t n = 0; n < distinct; ++n) {
      expected_.push_back(best_fit::nearest_on_host(samples(n, 1), references_));
    }
  }

  /// Each producer sends runs of `run` samples.
  void send_in_bulk(std::size_t producers, std::size_t count, std::size_t run) {
    std::vector<std::future<void>> threads;
    threads.reserve(producers);
    for (std::size_t producer = 0; producer < producers; ++producer) {
      threads.push_back(std::async(std::launch::async, [&] {
        for (std::size_t sent = 0; sent < count / producers; sent += run) {
          send(run);
        }
      }));
    }
    for (std::future<void>& thread : threads) {
      thread.get();
    }
    stream_.flush();
  }

  /// The microseconds from the moment at which each sample is due to that of its result.
  std::vector<double> send_steadily(std::size_t count, clock::duration interval) {
    returned_.assign(count, {});
    timed_from_ = received_;
    const clock::time_point start = clock::now();
    const auto due = [&](std::size_t n) { return start + static_cast<clock::rep>(n) * interval; };
    for (std::size_t n = 0; n < count; ++n) {
      while (clock::now() < due(n)) {
        std::this_thread::yield();
      }
      send(1);
    }
    stream_.flush();
    std::vector<double> latencies(count);
    for (std::size_t n = 0; n < count; ++n) {
      latencies[n] = std::chrono::duration<double, std::micro>(returned_[n] - due(n)).count();
    }
    returned_.clear();
    return latencies;
  }

 private:
  /// The choice of kernels depends on a batch's size, so a range of sizes is tried beforehand.
  [[nodiscard]] best_fit::matcher::computation compiled(perch::device device,
                                                        std::size_t batch_size) const {
    best_fit::matcher::computation nearest = best_fit::nearest_on(device, references_);
    for (std::size_t rows = 1; rows <= batch_size; rows += 1 + rows / 8) {
      perch::matrix<std::uint16_t> out(rows, 1, device);
      nearest(perch::matrix<std::uint8_t>(rows, sample_size, device), out);
    }
    device.finish();
    return nearest;
  }

  [[nodiscard]] std::span<const std::uint8_t> samples(std::size_t first, std::size_t count) const {
    return std::span(samples_).subspan(first * sample_size, count * sample_size);
  }

  void send(std::size_t count) {
    const best_fit::matcher::reservation room = stream_.reserve(count);
    for (std::size_t n = 0; n < count; ++n) {
      std::copy_n(samples((room.first_number() + n) % distinct, 1).data(), sample_size,
                  &room.elements()[n * sample_size]);
    }
  }

  void receive(const best_fit::matches& batch) {
    for (std::size_t n = 0; n < batch.count; ++n) {
      if (batch.results[n] != expected_[(received_ + n) % distinct]) {
        throw std::runtime_error("sample " + std::to_string(received_ + n) + " got a wrong match");
      }
    }
    if (!returned_.empty()) {
      std::fill_n(&returned_[received_ - timed_from_], batch.count, clock::now());
    }
    received_ += batch.count;
  }

  std::vector<std::uint8_t> references_ = best_fit::random_rows(best_fit::reference_count, 0);
  std::vector<std::uint8_t> samples_ = best_fit::random_rows(distinct, 1);
  std::vector<std::size_t> expected_;
  std::vector<clock::time_point> returned_;
  std::size_t received_ = 0;
  std::size_t timed_from_ = 0;
  best_fit::matcher stream_;
};

void run_ingest(const setting& bench) {
  const bool gpu = bench.device.is_gpu();
  const std::size_t count = gpu ? 1 << 22 : 1 << 16;
  const std::size_t producers = gpu ? 4 : 1;
  checked_matcher matcher(bench.device, gpu ? 16384 : 1024);
  bench.results.add(
      race({"best fit in bulk, from " + std::to_string(producers) + " producers in runs of 64",
            "1000 samples/s", 1e-3 * static_cast<double>(count)},
           {{"Perch", [&] { matcher.send_in_bulk(producers, count, 64); }},
            {"Perch, one at a time", [&] { matcher.send_in_bulk(producers, count / 8, 1); }, [] {},
             nullptr, 1.0 / 8}},
           bench.rules));

  comparison steady{"best fit at 100,000 samples a second, 99th-percentile latency",
                    "us",
                    false,
                    {{"Perch", {}}, {"Perch's median", {}}}};
  for (int round = 0; round < bench.rules.rounds; ++round) {
    const std::vector<double> latencies =
        matcher.send_steadily(50000, std::chrono::microseconds(10));
    steady.contenders[0].samples.push_back(quantile(latencies, 0.99));
    steady.contenders[1].samples.push_back(quantile(latencies, 0.5));
  }
  bench.results.add(steady);
}

const command ingest_command(
    "ingest", "Small samples from many threads, matched in batches", run_ingest,
    [](CLI::App&, options&) {}, [](perch::device) { return plan{""}; });

}  // namespace
}  // namespace bench
