/// \file
/// Shares that follow from measuring the devices.
#pragma once

#include <perch/distributed/partitioned/partition.hpp>
#include <perch/generators.hpp>
#include <perch/matrix.hpp>
#include <perch/streaming/stream_options.hpp>

#include <algorithm>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <utility>
#include <vector>

namespace perch {
namespace detail {

/// The least of a few times that `work` takes, after a run that compiles its kernels.
template <std::invocable Work>
double best_seconds(device place, const Work& work) {
  std::chrono::duration<double> best = std::chrono::hours(1);
  for (int run = 0; run < 4; ++run) {
    place.finish();
    const auto start = std::chrono::steady_clock::now();
    work();
    place.finish();
    best = std::min<std::chrono::duration<double>>(best, std::chrono::steady_clock::now() - start);
  }
  return best.count();
}

/// A device far slower than the best gets no share. It could add little, and all would wait for it
/// whenever it ran late.
template <std::invocable<device> Rate>
partition by_rate(const std::vector<device>& members, const Rate& rate_of) {
  constexpr double least_fraction = 0.05;
  std::vector<double> rates(members.size());
  std::transform(members.begin(), members.end(), rates.begin(), rate_of);
  const double fastest = rates.empty() ? 0 : *std::max_element(rates.begin(), rates.end());
  for (double& rate : rates) {
    rate = rate < least_fraction * fastest ? 0 : rate;
  }
  return {members, std::move(rates)};
}

}  // namespace detail

/// Shares in proportion to how fast each device does the same sample of your work. A device with
/// less than a twentieth of the best speed gets none.
/// \param sample Is called four times with each device, and enqueues the work there.
template <std::invocable<device> Sample>
[[nodiscard]] partition partition_by_speed(const std::vector<device>& members,
                                           const Sample& sample) {
  return detail::by_rate(members, [&](device place) {
    return 1 / detail::best_seconds(place, [&] { sample(place); });
  });
}

/// The same for products of matrices of `T`, which are grown until each device is well filled.
template <real_element T = float>
[[nodiscard]] partition partition_by_speed(const std::vector<device>& members) {
  return detail::by_rate(members, [](device place) {
    for (std::size_t n = 256;; n *= 2) {
      const matrix<T> factor(random_uniform<T>(n, n, 1), place);
      matrix<T> result(n, n, place);
      const double seconds = detail::best_seconds(place, [&] { result = prod(factor, factor); });
      if (seconds > 0.01 || n == 4096 || 16 * n * n * sizeof(T) > detail::budget_left(place)) {
        return static_cast<double>(n * n * n) / seconds;
      }
    }
  });
}

}  // namespace perch
