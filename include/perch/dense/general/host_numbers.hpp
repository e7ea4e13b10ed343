/// \file
/// Moves the elements of a matrix to and from the host, where they are in double precision.
#pragma once

#include <perch/container/arrays.hpp>
#include <perch/dense/general/similarity.hpp>
#include <perch/dense/numbers.hpp>

#include <concepts>
#include <cstddef>
#include <type_traits>
#include <vector>

namespace perch::detail::dense::general {

template <host_number S>
using narrow_of = std::conditional_t<std::same_as<S, double>, float, std::complex<float>>;

/// In the matrix's own order. It waits.
template <host_number S>
std::vector<S> fetched(const tensor& from) {
  if (needs_double(from.type.element)) {
    return downloaded<S>(from);
  }
  const std::vector<narrow_of<S>> narrow = downloaded<narrow_of<S>>(from);
  std::vector<S> made(narrow.begin(), narrow.end());
  for (std::size_t i = 0; i < made.size(); ++i) {
    // The user's `-ffast-math` makes the plain conversion drop subnormals.
    made[i] = made[i] == S(0) ? shifted<S>(narrow[i], 0) : made[i];
  }
  return made;
}

/// A new column-major matrix of so many `rows`, with the type and device of `other`.
template <host_number S>
tensor sent_like(const tensor& other, const std::vector<S>& columns, std::size_t rows) {
  tensor made =
      allocate_tensor(other.device(), {other.type.element, 2, true}, rows, columns.size() / rows);
  if (needs_double(other.type.element)) {
    copy_from_host(columns.data(), made);
  } else {
    copy_from_host(std::vector<narrow_of<S>>(columns.begin(), columns.end()).data(), made);
  }
  return made;
}

}  // namespace perch::detail::dense::general
