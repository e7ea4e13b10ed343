/// \file
/// The transforms that `fft` poses.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "peers/peers.hpp"
#include "race.hpp"

namespace bench {

enum class fourier_task : std::uint8_t {
  rows,    ///< The transform of each row.
  plane,   ///< The transform in two dimensions.
  filter,  ///< The transform of each row, times a spectrum, and transformed back without scaling.
};

/// The matrix is complex and row-major, and the result goes to another.
struct fourier_problem {
  fourier_task kind;
  bool in_double;
  std::size_t rows;
  std::size_t cols;
  std::span<const std::byte> signal = {};
  std::span<const std::byte> spectrum = {};

  [[nodiscard]] std::size_t element_bytes() const { return in_double ? 16 : 8; }
};

/// A contender, and a way to copy one element of its result to the host.
struct transformer {
  contender runner;
  std::function<void(std::size_t index, void* to)> fetch;
};

/// Each gives nothing for a task that it lacks, or for hardware that is not its own.
std::optional<transformer> cufft_transformer(const hardware& place, const fourier_problem& posed);
std::optional<transformer> fftw_transformer(const hardware& place, const fourier_problem& posed);
std::optional<transformer> vkfft_transformer(const hardware& place, const fourier_problem& posed);

std::vector<transformer> fourier_peers(const hardware& place, const fourier_problem& posed);

}  // namespace bench
