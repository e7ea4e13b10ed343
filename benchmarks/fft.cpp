// The subcommand fft: complex transforms of rows, in two dimensions, and with a filter.
#include <perch/backend/operations/fft/lengths.hpp>
#include <perch/signal.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <limits>
#include <memory>
#include <numbers>
#include <optional>
#include <random>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "compete.hpp"
#include "peers/fourier.hpp"

namespace bench {
namespace {

/// The filter delays each row by so many elements, which makes its result easy to check.
constexpr std::size_t filter_delay = 3;

std::complex<double> root_of_unity(std::size_t k, std::size_t n) {
  return std::polar(1.0,
                    -2 * std::numbers::pi * static_cast<double>(k % n) / static_cast<double>(n));
}

/// One frequency of a row, by its definition. Each root is the product of two.
template <class Complex>
std::complex<double> frequency_of(std::span<const Complex> row, std::size_t k) {
  const std::size_t n = row.size();
  std::vector<std::complex<double>> fine(static_cast<std::size_t>(std::sqrt(n)));
  for (std::size_t j = 0; j < fine.size(); ++j) {
    fine[j] = root_of_unity(j * k, n);
  }
  std::complex<double> sum;
  for (std::size_t first = 0; first < n; first += fine.size()) {
    std::complex<double> part;
    for (std::size_t j = 0; j < std::min(fine.size(), n - first); ++j) {
      part += fine[j] * std::complex<double>(row[first + j]);
    }
    sum += part * root_of_unity(first * k, n);
  }
  return sum;
}

template <class Complex>
std::complex<double> expected_element(const fourier_problem& posed, std::span<const Complex> signal,
                                      std::size_t index) {
  const std::size_t n = posed.cols;
  const auto row = [&](std::size_t i) { return signal.subspan(i * n, n); };
  if (posed.kind == fourier_task::filter) {
    return row(index / n)[(index + filter_delay * (n - 1)) % n];
  }
  if (posed.kind == fourier_task::rows) {
    return frequency_of(row(index / n), index % n);
  }
  std::vector<std::complex<double>> column(posed.rows);
  for (std::size_t i = 0; i < posed.rows; ++i) {
    column[i] = frequency_of(row(i), index % n);
  }
  return frequency_of<std::complex<double>>(column, index / n);
}

template <class Complex>
transformer perch_transformer(perch::device device, const fourier_problem& posed,
                              std::span<const Complex> signal, std::span<const Complex> spectrum) {
  const auto a = std::make_shared<perch::matrix<Complex>>(posed.rows, posed.cols, device);
  const auto b = std::make_shared<perch::matrix<Complex>>(posed.rows, posed.cols, device);
  const auto h = std::make_shared<perch::vector<Complex>>(spectrum.size(), device);
  perch::copy(signal, *a);
  perch::copy(spectrum, *h);
  const auto run = [=] {
    if (posed.kind == fourier_task::rows) {
      *b = fft(*a);
    } else if (posed.kind == fourier_task::plane) {
      *b = fft2(*a);
    } else {
      *b = ifft(element_prod(fft(*a), as_rows(*h)));
    }
  };
  return {{"Perch", run, [device] { device.finish(); }}, [=](std::size_t index, void* to) {
            *static_cast<Complex*>(to) = (*b)(index / posed.cols, index % posed.cols);
          }};
}

/// Each contender is checked at elements drawn at random, of which a long transform has few.
template <class T>
void race_transform(const setting& bench, const std::string& name, fourier_problem posed,
                    std::span<const std::complex<T>> numbers) {
  using Complex = std::complex<T>;
  const std::span<const Complex> signal = numbers.first(posed.rows * posed.cols);
  std::vector<Complex> spectrum(posed.kind == fourier_task::filter ? posed.cols : 1);
  for (std::size_t k = 0; k < spectrum.size(); ++k) {
    spectrum[k] = Complex(root_of_unity(filter_delay * k, posed.cols));
  }
  std::vector<transformer> entrants{
      perch_transformer<Complex>(bench.device, posed, signal, spectrum)};
  for (Complex& value : spectrum) {
    value /= static_cast<T>(posed.cols);
  }
  posed.signal = std::as_bytes(signal);
  posed.spectrum = std::as_bytes(std::span(spectrum));
  if (!bench.chosen.no_peers) {
    std::ranges::copy(fourier_peers(bench.raw, posed), std::back_inserter(entrants));
  }

  const std::size_t points = posed.kind == fourier_task::plane ? signal.size() : posed.cols;
  std::vector<std::size_t> probes(std::clamp<std::size_t>((1U << 24) / points, 2, 64));
  std::vector<std::complex<double>> expected;
  std::mt19937_64 generator(points);
  for (std::size_t& index : probes) {
    index = generator() % signal.size();
    expected.push_back(expected_element(posed, signal, index));
  }
  const double typical = posed.kind == fourier_task::filter ? 1 : std::sqrt(points);
  std::vector<contender> runners;
  for (const transformer& entrant : entrants) {
    entrant.runner.run();
    entrant.runner.finish();
    double squares = 0;
    for (std::size_t n = 0; n < probes.size(); ++n) {
      Complex actual;
      entrant.fetch(probes[n], &actual);
      squares += std::norm(std::complex<double>(actual) - expected[n]);
    }
    admit(runners, entrant.runner, runners.empty(),
          std::sqrt(squares / static_cast<double>(probes.size())) / typical,
          256 * static_cast<double>(std::numeric_limits<T>::epsilon()), name);
  }
  const double gigabytes = 2e-9 * static_cast<double>(signal.size_bytes());
  bench.results.add(race({name, "GB/s", gigabytes}, runners, bench.rules));
}

/// A length from half of `most` up to it, whose factors are at most 13, or else a prime.
std::size_t drawn_length(std::mt19937_64& generator, std::size_t most, bool is_prime) {
  for (;;) {
    const std::size_t length = most - generator() % (most / 2);
    if (is_prime ? perch::detail::small_factors(length, length).count == 1
                 : perch::detail::is_smooth(length, 13)) {
      return length;
    }
  }
}

const std::vector<std::string> fourier_works{"rows", "primes", "long", "plane", "filter"};

std::vector<std::string> chosen_fourier_works = fourier_works;

/// The lengths of the rows for one kind of work on `points` numbers.
std::vector<std::size_t> lengths_for(const std::string& work, std::size_t points,
                                     std::uint64_t seed) {
  std::mt19937_64 generator(seed);
  const auto smooth = [&](std::size_t most) { return drawn_length(generator, most, false); };
  const std::size_t side = std::bit_floor(static_cast<std::size_t>(std::sqrt(points)));
  if (work == "rows") {
    return {smooth(128), smooth(1024), 1024, smooth(4096), smooth(8192), 8192};
  }
  if (work == "primes") {
    return {drawn_length(generator, 1024, true), drawn_length(generator, 8192, true)};
  }
  if (work == "long") {
    return {smooth(points / 64), std::bit_floor(points)};
  }
  return work == "plane" ? std::vector{smooth(side), side} : std::vector<std::size_t>{4096};
}

template <class T>
void race_transforms(const setting& bench, const std::string& type) {
  std::vector<std::complex<T>> numbers(bench.bytes(bench.device.is_gpu() ? 1024 : 64) /
                                       sizeof(std::complex<T>));
  const auto part = [&](std::uint64_t seed) {
    return perch::element_cast<std::complex<T>>(2 * perch::random_uniform<T>(numbers.size(), seed) -
                                                1);
  };
  perch::copy(
      perch::vector<std::complex<T>>(part(1) + std::complex<T>(0, 1) * part(2), bench.device),
      numbers);

  for (const std::string& work : chosen_fourier_works) {
    const fourier_task kind = work == "plane"    ? fourier_task::plane
                              : work == "filter" ? fourier_task::filter
                                                 : fourier_task::rows;
    const char* const what = kind == fourier_task::plane    ? " FFT in two dimensions, "
                             : kind == fourier_task::filter ? " filter of rows, "
                                                            : " FFT of rows, ";
    for (const std::size_t cols : bench.chosen.sizes.empty()
                                      ? lengths_for(work, numbers.size(), bench.chosen.seed)
                                      : bench.chosen.sizes) {
      const std::size_t rows = kind == fourier_task::plane ? cols : numbers.size() / cols;
      if (rows == 0 || rows > numbers.size() / cols) {
        throw std::runtime_error("a size of " + std::to_string(cols) + " needs a larger --mib");
      }
      race_transform<T>(bench, type + what + std::to_string(rows) + "x" + std::to_string(cols),
                        {kind, sizeof(T) == sizeof(double), rows, cols}, numbers);
    }
  }
}

void run_fft(const setting& bench) {
  for (const std::string& type : bench.types()) {
    (type == "float" ? race_transforms<float> : race_transforms<double>)(bench, type);
  }
}

void add_fft_options(CLI::App& fft, options& chosen) {
  fft.add_option("--only", chosen_fourier_works, "The kinds of work, one or several")
      ->delimiter(',')
      ->check(CLI::IsMember(fourier_works));
  fft.add_option("--size", chosen.sizes, "The lengths of the rows, in place of those from the seed")
      ->delimiter(',')
      ->check(CLI::Range(1, 1 << 30));
  chosen.offer_seed(fft);
  chosen.offer_types(fft, {"float", "double"});
  chosen.offer_mib(fft);
  chosen.offer_no_peers(fft);
}

const command fft_command("fft", "Fourier transforms and filters", run_fft, add_fft_options,
                          [](perch::device device) -> plan {
                            return {device.is_gpu()
                                        ? "--type float --only rows --size 1000,4096 --mib 256"
                                        : "--type float --only rows --size 1000,4096 --mib 16"};
                          });

}  // namespace
}  // namespace bench
