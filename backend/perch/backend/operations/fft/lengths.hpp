/// \file
/// The arithmetic of transforms' lengths.
#pragma once

#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>

namespace perch::detail {

/// Every device has butterflies for the primes up to this one.
inline constexpr std::size_t largest_gpu_prime = 31;

/// The factors of a number of at most 32 bits, in ascending order.
struct factor_list {
  std::array<std::size_t, 32> values{};
  std::size_t count = 0;

  [[nodiscard]] std::size_t largest() const { return values[count - 1]; }
};

/// The prime factors up to `largest`, and then what remains, if anything does.
inline factor_list small_factors(std::size_t number, std::size_t largest) {
  factor_list found;
  for (std::size_t divisor = 2; divisor <= largest && number > 1; ++divisor) {
    for (; number % divisor == 0; number /= divisor) {
      found.values[found.count++] = divisor;
    }
  }
  if (number > 1 || found.count == 0) {
    found.values[found.count++] = number;
  }
  return found;
}

inline bool is_smooth(std::size_t number, std::size_t largest_prime) {
  return small_factors(number, largest_prime).largest() <= largest_prime;
}

/// Few factors of about one size, each of which is a prime or at most `most`. Each prime, from the
/// largest down, joins the factor that is least so far.
inline factor_list balanced_factors(std::size_t number, std::size_t most) {
  const factor_list primes = small_factors(number, number);
  for (std::size_t count = 1;; ++count) {
    factor_list made{{}, count};
    std::fill_n(made.values.begin(), count, 1);
    bool fits = true;
    for (std::size_t next = primes.count; next-- > 0;) {
      const bool is_alone = made.values[0] == 1;
      made.values[0] *= primes.values[next];
      fits = fits && (is_alone || made.values[0] <= most);
      for (std::size_t at = 1; at < count && made.values[at - 1] > made.values[at]; ++at) {
        std::swap(made.values[at - 1], made.values[at]);
      }
    }
    if (fits) {
      return made;
    }
  }
}

/// An even length from `least` on that is quick to transform. There are five between two powers of
/// two: enough to waste little, and few enough that their programs are used again.
inline std::size_t padded_length(std::size_t least) {
  const std::size_t eighth = std::max<std::size_t>(std::bit_floor(least) / 8, 1);
  const std::size_t eighths = divide_up(least, eighth);
  return eighth * (eighths == 9 && eighth > 1 ? 9 : round_up(eighths, 2));
}

}  // namespace perch::detail
