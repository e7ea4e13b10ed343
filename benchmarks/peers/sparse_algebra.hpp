/// \file
/// The sums and products of sparse matrices that Perch and its peers are given.
#pragma once

#include <perch/sparse/csr_arrays.hpp>

#include <cstdint>
#include <functional>
#include <vector>

#include "peers/peers.hpp"

namespace bench {

/// `left + 0.5 * right`, or their product. Each run finds the pattern, and allocates the result.
enum class algebra_task : std::uint8_t { sum, product };

/// The matrices are square.
struct algebra_problem {
  algebra_task kind;
  const perch::csr_arrays<double>& left;
  const perch::csr_arrays<double>& right;
};

struct algebra_peer {
  contender runner;
  std::function<perch::csr_arrays<double>()> result;  ///< Of the last run.
};

/// Gives none for hardware that is not its own.
std::vector<algebra_peer> cusparse_algebra(const hardware& place, const algebra_problem& posed);

std::vector<algebra_peer> algebra_peers(const hardware& place, const algebra_problem& posed);

}  // namespace bench
