// Matching samples of 128 bytes against 1023 reference rows, on a device and on the host.
#pragma once

#include <perch/perch.hpp>

#include <cstddef>
#include <cstdint>
#include <limits>
#include <random>
#include <span>
#include <vector>

namespace best_fit {

inline constexpr std::size_t sample_size = 128;
inline constexpr std::size_t reference_count = 1023;

using matcher = perch::ingest<std::uint8_t, std::uint16_t>;
using matches = perch::ingest_batch<std::uint8_t, std::uint16_t>;

inline std::vector<std::uint8_t> random_rows(std::size_t count, unsigned seed) {
  std::mt19937 engine(seed);
  std::vector<std::uint8_t> bytes(count * sample_size);
  for (std::uint8_t& byte : bytes) {
    byte = static_cast<std::uint8_t>(engine());
  }
  return bytes;
}

/// The nearest reference r to a sample s has the least |r|^2 - 2 s.r, so a batch is one product.
/// Every sum is a whole number under 2^24, which float holds exactly.
inline matcher::computation nearest_on(perch::device device,
                                       std::span<const std::uint8_t> references) {
  perch::matrix<std::uint8_t> bytes(reference_count, sample_size, device);
  perch::copy(references, bytes);
  const perch::matrix<float> R = trans(perch::element_cast<float>(bytes));
  const perch::vector<float> squares = inner_prod(R, R, perch::each_column);
  return [R, squares](const auto& samples, const auto& nearest) {
    const auto distances = as_rows(squares) - 2 * prod(perch::element_cast<float>(samples), R);
    column(nearest, 0) = perch::element_cast<std::uint16_t>(index_min(distances, perch::each_row));
  };
}

inline std::size_t nearest_on_host(std::span<const std::uint8_t> sample,
                                   std::span<const std::uint8_t> references) {
  std::size_t best = 0;
  int least = std::numeric_limits<int>::max();
  for (std::size_t row = 0; row < reference_count; ++row) {
    int distance = 0;
    for (std::size_t n = 0; n < sample_size; ++n) {
      const int difference = sample[n] - references[row * sample_size + n];
      distance += difference * difference;
    }
    if (distance < least) {
      least = distance;
      best = row;
    }
  }
  return best;
}

}  // namespace best_fit
