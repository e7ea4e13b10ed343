/// \file
/// Whether two windows of one storage can share an element.
#pragma once

#include <perch/backend/operations/window.hpp>

#include <cstddef>

namespace perch::detail {

/// Whether the windows keep to separate columns when memory is read as lines of `pitch` elements.
constexpr bool in_separate_columns(const window& a, const window& b, std::size_t pitch) {
  if (pitch < 2) {
    return false;
  }
  const auto columns = [pitch](const window& at) {
    return window{at.offset % pitch, at.rows, at.cols, at.down % pitch, at.across % pitch};
  };
  const window x = columns(a);
  const window y = columns(b);
  return x.last() < pitch && y.last() < pitch && (x.last() < y.offset || y.last() < x.offset);
}

/// Errs towards yes, which costs a temporary. Blocks of one matrix, and interleaved slices, are
/// told apart exactly.
constexpr bool may_overlap(const window& a, const window& b) {
  if (a.empty() || b.empty() || a.last() < b.offset || b.last() < a.offset) {
    return false;
  }
  return !in_separate_columns(a, b, a.down) && !in_separate_columns(a, b, a.across) &&
         !in_separate_columns(a, b, b.down) && !in_separate_columns(a, b, b.across);
}

}  // namespace perch::detail
