/// \file
/// The bodies of `stream_options.hpp`.
#pragma once

#include <perch/streaming/stream_options.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace perch {

namespace detail {

std::size_t budget_left(device place) {
  const std::size_t budget = place.memory_budget();
  return budget - std::min<std::size_t>(place.stats().bytes_in_use, budget);
}

streaming::streaming(const stream_options& options)
    : options_(options),
      devices_(options.devices.empty() ? std::vector{default_device()} : options.devices) {}

std::size_t streaming::room_on(device place) const {
  return budget_left(place) /
         static_cast<std::size_t>(std::count(devices_.begin(), devices_.end(), place));
}

void streaming::advance(std::size_t amount) {
  report_.done += amount;
  if (options_.progress) {
    options_.progress(report_);
  }
}

}  // namespace detail

}  // namespace perch
