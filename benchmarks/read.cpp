// The subcommand read: the time and memory that a Matrix Market file takes to load.
#include <perch/backend/os/output_file.hpp>
#include <perch/backend/os/tools.hpp>
#include <perch/io.hpp>
#include <perch/sparse.hpp>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstddef>
#include <functional>
#include <future>
#include <numeric>
#include <random>
#include <stdexcept>
#include <string>
#include <vector>

#include "commands.hpp"
#include "peers/market.hpp"
#include "temporary_file.hpp"

namespace bench {
namespace {

/// In column order, as the public collections are, with ten entries in each column, at random rows
/// and with all of double's digits.
void generate_market_file(const std::string& path, std::size_t entries) {
  const std::size_t n = perch::detail::divide_up(entries, 10);
  std::mt19937_64 engine(1);
  perch::detail::output_file file(path);
  file.write(perch::detail::header_text({.rows = n, .cols = n, .entries = entries}, ""));
  std::string line;
  for (std::size_t k = 0; k < entries; ++k, line.clear()) {
    perch::detail::append_number(line, engine() % n + 1, ' ');
    perch::detail::append_number(line, k / 10 + 1, ' ');
    perch::detail::append_number(line, std::uniform_real_distribution(-1.0, 1.0)(engine), '\n');
    file.write(line);
  }
  file.finish();
}

/// The most that the process grows by during `action`, sampled every millisecond.
double peak_growth(const std::function<void()>& action) {
  using perch::detail::resident_bytes;
  perch::detail::trim_heap();
  const std::size_t before = resident_bytes();
  std::future<std::size_t> peak;
  {
    std::promise<void> running;  // Its end stops the sampling.
    peak = std::async(std::launch::async, [before, ended = running.get_future()] {
      std::size_t most = before;
      do {
        most = std::max(most, resident_bytes());
      } while (ended.wait_for(std::chrono::milliseconds(1)) == std::future_status::timeout);
      return most;
    });
    action();
  }
  return static_cast<double>(peak.get() - before);
}

void race_reading(const setting& bench, const std::string& path, const std::string& name) {
  const auto load = [&] {
    perch::compressed_matrix<double> a(bench.device);
    perch::io::read_matrix_market_file(a, path);
    bench.device.finish();
    return a;
  };
  perch::csr_arrays<double> host;
  perch::copy(load(), host);
  const auto bytes = static_cast<double>(12 * host.nnz() + 4 * host.row_starts.size());
  const perch::io::matrix_market_header header = perch::io::read_matrix_market_header(path);

  std::vector<contender> readers{{"Perch", load}};
  const market_loader load_with_eigen = bench.chosen.no_peers ? nullptr : eigen_loader();
  // Eigen takes every file for a general one with coordinates and real values.
  if (load_with_eigen != nullptr && header.format == perch::io::format::coordinate &&
      header.field != perch::io::field::pattern &&
      header.symmetry == perch::io::symmetry::general) {
    const auto add_size = [](double sum, double value) { return sum + std::abs(value); };
    if (std::abs(load_with_eigen(path)() - std::reduce(host.values.begin(), host.values.end())) >
        1e-9 * std::accumulate(host.values.begin(), host.values.end(), 0.0, add_size)) {
      throw std::runtime_error("Perch and Eigen read different values from " + path);
    }
    readers.push_back({"Eigen", [&] { load_with_eigen(path); }});
  }
  bench.results.add(
      race({"reading " + name, "million entries/s", 1e-6 * static_cast<double>(header.entries)},
           readers, bench.rules));

  comparison memory{"peak memory while reading " + name, "times the CSR matrix", false, {}};
  for (const contender& reader : readers) {
    bench.device.trim_memory();
    memory.contenders.push_back({reader.name, {peak_growth(reader.run) / bytes}});
  }
  bench.results.add(memory);
}

void run_read(const setting& bench) {
  if (!bench.chosen.file.empty()) {
    race_reading(bench, bench.chosen.file, bench.chosen.file);
    return;
  }
  for (const std::size_t entries : bench.chosen.sizes) {
    const temporary_file file;
    generate_market_file(file.path, entries);
    race_reading(bench, file.path,
                 "a Matrix Market file of " + std::to_string(entries) + " entries");
  }
}

void add_read_options(CLI::App& read, options& chosen) {
  chosen.sizes = {10'000'000};
  read.add_option("file", chosen.file, "A Matrix Market file of real values");
  read.add_option("--entries", chosen.sizes, "Those of a generated file, one or several")
      ->delimiter(',')
      ->check(CLI::Range(1, 1'000'000'000))
      ->capture_default_str()
      ->excludes("file");
  chosen.offer_no_peers(read);
}

const command read_command("read", "Loading a Matrix Market file", run_read, add_read_options,
                           [](perch::device device) {
                             return device.supports_double() ? plan{"--entries 1000000"} : plan();
                           });

}  // namespace
}  // namespace bench
