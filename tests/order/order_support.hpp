#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <numeric>
#include <vector>

#include "support.hpp"

namespace test {

using perch::descending;
using perch::each_column;
using perch::each_row;
using index_list = std::vector<std::uint64_t>;

template <class T>
bool comes_before(T a, T b) {
  if constexpr (perch::real_element<T>) {
    return a < b || (std::isnan(static_cast<double>(b)) && !std::isnan(static_cast<double>(a)));
  } else {
    return a < b;
  }
}

/// Elements of all sizes and signs. A quarter are the type's extremes and zeros, which repeat.
template <class T>
std::vector<T> varied(size_t size) {
  std::vector<T> special{T(0), T(1), T(-1)};
  if constexpr (perch::real_element<T>) {
    constexpr float infinity = std::numeric_limits<float>::infinity();
    special.insert(special.end(), {T(-0.F), T(infinity), T(-infinity), T(not_a_number<float>),
                                   T(-not_a_number<float>)});
  } else {
    special.insert(special.end(), {std::numeric_limits<T>::min(), std::numeric_limits<T>::max()});
  }
  std::vector<T> values(size);
  for (T& value : values) {
    const std::uint64_t bits = generator()();
    std::memcpy(static_cast<void*>(&value), &bits, sizeof value);
    value = generator()() % 4 == 0 ? special[bits % special.size()] : value;
  }
  return values;
}

/// The indices of the first `kept` elements of each line of `length`, in order.
template <class T>
index_list order_of(const std::vector<T>& values, size_t length, size_t kept, bool falling) {
  index_list all;
  index_list line(length);
  for (const T* first = values.data(); first != values.data() + values.size(); first += length) {
    std::iota(line.begin(), line.end(), 0);
    const auto precedes = [&](size_t a, size_t b) {
      return falling ? comes_before(first[b], first[a]) : comes_before(first[a], first[b]);
    };
    std::sort(line.data(), line.data() + length,
              [&](size_t a, size_t b) { return a < b ? !precedes(b, a) : precedes(a, b); });
    all.insert(all.end(), line.data(), line.data() + kept);
  }
  return all;
}

/// Whether `found` has the elements of `values` at those indices, with their signs.
template <class T>
bool are_at(const std::vector<T>& found, const std::vector<T>& values, const index_list& indices,
            size_t lines = 1) {
  bool all = found.size() == indices.size();
  for (size_t k = 0; all && k < found.size(); ++k) {
    const T wanted = values[k / (found.size() / lines) * (values.size() / lines) + indices[k]];
    all = !comes_before(found[k], wanted) && !comes_before(wanted, found[k]) &&
          (wanted != 0 || std::signbit(static_cast<double>(wanted)) ==
                              std::signbit(static_cast<double>(found[k])));
  }
  return all;
}

template <class T>
matrix<T> matrix_of(const std::vector<T>& values, size_t rows, device place) {
  matrix<T> made(rows, values.size() / rows, place);
  perch::copy(values, made);
  return made;
}

/// Checks the values and indices of the first `kept` elements of each of `lines` rows.
template <class T>
void check_first(device place, const std::vector<T>& values, size_t lines, size_t kept,
                 bool falling) {
  const size_t length = values.size() / lines;
  INFO("on a CPU: ", is_cpu(place), "; ", kept, " of ", lines, " x ", length, "; ", falling);
  const matrix<T> a = matrix_of(values, lines, place);
  matrix<T> sorted;
  matrix<std::uint64_t> indices;
  if (kept == length) {
    falling ? sort(a, sorted, indices, each_row, descending) : sort(a, sorted, indices, each_row);
  } else {
    falling ? top_k(a, kept, sorted, indices, each_row)
            : bottom_k(a, kept, sorted, indices, each_row);
  }
  const index_list expected = order_of(values, length, kept, falling);
  CHECK((values_of(indices) == expected));
  CHECK(are_at(values_of(sorted), values, expected, lines));
}

/// The same for `varied` elements, in a direction that is drawn.
template <class T>
void check_first(device place, size_t lines, size_t length, size_t kept) {
  check_first(place, varied<T>(lines * length), lines, kept, between(0, 1) == 1);
}

}  // namespace test
