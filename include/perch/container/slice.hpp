/// \file
/// Ranges and slices of indices, and the parts of a tensor that they select.
#pragma once

#include <perch/backend/sizes.hpp>
#include <perch/error.hpp>
#include <perch/evaluation/tensor.hpp>

#include <algorithm>
#include <cstddef>
#include <utility>

namespace perch {

/// The indices from `start` up to, but without, `stop`.
class range {
 public:
  range() = default;

  range(std::size_t start, std::size_t stop) : start_(start), size_(stop - start) {
    if (detail::is_negative(start) || detail::is_negative(stop)) {
      detail::fail<shape_error>(
          {"range(", start, ", ", stop, ") has a negative index; indices count from the start"});
    }
    if (stop < start) {
      detail::fail<shape_error>({"range(", start, ", ", stop, ") stops before it starts"});
    }
  }

  [[nodiscard]] std::size_t start() const noexcept { return start_; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }

 private:
  std::size_t start_ = 0;
  std::size_t size_ = 0;
};

/// `size` indices from `start` on, `stride` apart.
class slice {
 public:
  slice() = default;
  slice(const range& indices) noexcept : start_(indices.start()), size_(indices.size()) {}

  slice(std::size_t start, std::size_t stride, std::size_t size)
      : start_(start), stride_(stride), size_(size) {
    const auto refuse = [&](const char* cause) {
      detail::fail<shape_error>({"slice(", start, ", ", stride, ", ", size, "): ", cause});
    };
    if (detail::is_negative(start) || detail::is_negative(size)) {
      refuse("the start and the size of a slice cannot be negative");
    }
    if (stride == 0 || (detail::is_negative(stride) && size > 1)) {
      refuse("the stride of a slice must be at least 1; to go backwards, use reverse");
    }
  }

  [[nodiscard]] std::size_t start() const noexcept { return start_; }
  [[nodiscard]] std::size_t stride() const noexcept { return stride_; }
  [[nodiscard]] std::size_t size() const noexcept { return size_; }

 private:
  std::size_t start_ = 0;
  std::size_t stride_ = 1;
  std::size_t size_ = 0;
};

namespace detail {

inline void check_inside(const slice& part, std::size_t extent, const char* what,
                         const tensor& whole) {
  const bool inside =
      part.size() == 0
          ? part.start() <= extent
          : part.start() < extent && part.size() - 1 <= (extent - 1 - part.start()) / part.stride();
  if (!inside) {
    fail<shape_error>({"a view of ", part.size(), " ", what, " from ", part.start(),
                       " in steps of ", part.stride(), " is out of range for ", whole.shape()});
  }
}

inline tensor part_of(tensor whole, const slice& rows, const slice& cols) {
  const window at = whole.at;
  check_inside(rows, at.rows, whole.type.rank == 2 ? "rows" : "elements", whole);
  check_inside(cols, at.cols, "columns", whole);
  const auto step = [](const slice& part) { return part.size() > 1 ? part.stride() : 1; };
  whole.at = {at.offset + rows.start() * at.down + cols.start() * at.across, rows.size(),
              cols.size(), at.down * step(rows), at.across * step(cols)};
  return whole;
}

/// `size` elements of a matrix from (i, j) on, `stride` apart.
inline tensor line_of(const tensor& whole, std::size_t i, std::size_t j, std::size_t size,
                      std::size_t stride) {
  const window& at = whole.at;
  return {whole.data,
          {at.offset + i * at.down + j * at.across, size, 1, stride, 1},
          {whole.type.element, 1}};
}

inline void check_line(const char* what, std::size_t index, std::size_t extent,
                       const tensor& whole) {
  if (index >= extent) {
    fail<shape_error>({what, " ", index, " is out of range for ", whole.shape()});
  }
}

/// Where diagonal `k` starts: (0, k) above the main one, and (-k, 0) below it.
inline std::pair<std::size_t, std::size_t> diagonal_start(std::ptrdiff_t k) {
  const auto bits = static_cast<std::size_t>(k);
  return {k < 0 ? 0 - bits : 0, k < 0 ? 0 : bits};
}

inline tensor diagonal_of(const tensor& whole, std::ptrdiff_t k) {
  const auto [i, j] = diagonal_start(k);
  const window& at = whole.at;
  if (k != 0 && (i >= at.rows || j >= at.cols)) {
    fail<shape_error>(
        {"diagonal ", k < 0 ? "-" : "", i + j, " is out of range for ", whole.shape()});
  }
  return line_of(whole, i, j, std::min(at.rows - i, at.cols - j), at.down + at.across);
}

}  // namespace detail
}  // namespace perch
