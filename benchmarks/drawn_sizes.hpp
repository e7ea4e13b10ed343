/// \file
/// Sizes that nobody chose.
#pragma once

#include <perch/backend/fingerprint.hpp>

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string_view>

namespace bench {

/// The sizes that follow from a seed. Those for one purpose do not depend on what else is drawn.
class drawn_sizes {
 public:
  drawn_sizes(std::uint64_t seed, std::string_view purpose)
      : generator_(perch::detail::mixed(perch::detail::fingerprint(purpose), seed)) {}

  /// Its logarithm is uniform. The standard distributions would differ between systems.
  std::size_t between(std::size_t least, std::size_t most) {
    const double fraction = std::ldexp(static_cast<double>(generator_() >> 11), -53);
    const auto low = static_cast<double>(least);
    return static_cast<std::size_t>(low * std::pow(static_cast<double>(most + 1) / low, fraction));
  }

  std::size_t below(std::size_t count) { return generator_() % count; }

 private:
  std::mt19937_64 generator_;
};

}  // namespace bench
