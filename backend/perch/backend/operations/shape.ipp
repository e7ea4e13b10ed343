/// \file
/// The bodies of `shape.hpp`.
#pragma once

#include <perch/backend/operations/shape.hpp>

#include <cstddef>
#include <string>

namespace perch::detail {

std::string describe_shape(int rank, std::size_t rows, std::size_t cols) {
  const auto extent = [](std::size_t size) { return size == any_extent ? "N" : join({size}); };
  return rank == 0   ? "a scalar"
         : rank == 1 ? join({"a vector of size ", extent(rows)})
                     : join({"a ", extent(rows), "x", extent(cols), " matrix"});
}

bool unify(window& a, const window& b) {
  const auto fits = [](std::size_t x, std::size_t y) {
    return x == y || x == any_extent || y == any_extent;
  };
  if (!fits(a.rows, b.rows) || !fits(a.cols, b.cols)) {
    return false;
  }
  a.rows = a.rows == any_extent ? b.rows : a.rows;
  a.cols = a.cols == any_extent ? b.cols : a.cols;
  return true;
}

}  // namespace perch::detail
