/// \file
/// A product of matrices that exceed the devices' budgets.
///
/// A device takes one tile of the result at a time. The tile stays there while strips of both
/// factors stream past and add to it, and it leaves while the next is being summed.
#pragma once

#include <perch/backend/sizes.hpp>
#include <perch/evaluation/divided/division.hpp>
#include <perch/evaluation/rectangles.hpp>
#include <perch/matrix.hpp>
#include <perch/streaming/host_rows.hpp>
#include <perch/streaming/pipeline.hpp>
#include <perch/streaming/stream_options.hpp>
#include <perch/view.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace perch {
namespace detail {

/// One extent of a product, cut into equal steps.
struct stepping {
  std::size_t total;
  std::size_t count = 1;

  /// A multiple of the kernels' tiles, where that makes little difference.
  [[nodiscard]] std::size_t size() const {
    const std::size_t least = divide_up(total, count);
    return count > 1 && least > 2048 ? round_up(least, 128) : least;
  }
  [[nodiscard]] std::size_t steps() const { return total == 0 ? 0 : divide_up(total, size()); }
  [[nodiscard]] stretch at(std::size_t step) const {
    return {step * size(), std::min(size(), total - step * size())};
  }
  void shrink() { count += divide_up(count, 16); }
};

template <element T>
class product_stream : public streaming {
  /// Where a device is in its tile.
  struct device_turn {
    std::size_t tile = 0;
    std::size_t step = 0;
    std::size_t tiles_begun = 0;
    std::array<matrix<T>, 2> sums;
  };

 public:
  product_stream(const host_rows<const T>& a, const host_rows<const T>& b, const host_rows<T>& c,
                 precision arithmetic, const stream_options& options)
      : streaming(options),
        a_(a),
        b_(b),
        c_(c),
        arithmetic_(arithmetic),
        rows_{a.rows.value_or(0)},
        cols_{b.cols},
        depth_{a.cols},
        turns_(devices_.size()) {
    choose_tiles();
    expect(tile_count() * depth_.steps());
  }

  class slot {
   public:
    slot(product_stream& work, std::size_t device_index)
        : work_(work), turn_(work.turns_[device_index]), place_(work.devices_[device_index]) {}

    bool claim() {
      const bool begins = turn_.step == 0;
      if ((begins && work_.next_tile_ == work_.tile_count()) || work_.is_cancelled()) {
        return false;
      }
      if (begins) {
        turn_.tile = work_.next_tile_++;
        ++turn_.tiles_begun;
      }
      rows_ = work_.rows_.at(turn_.tile / work_.cols_.steps());
      cols_ = work_.cols_.at(turn_.tile % work_.cols_.steps());
      depth_ = work_.depth_.at(turn_.step);
      sums_ = &turn_.sums[turn_.tiles_begun % 2];
      turn_.step = (turn_.step + 1) % work_.depth_.steps();
      return true;
    }

    void upload() {
      reserve(left_, work_.rows_, work_.depth_);
      reserve(right_, work_.depth_, work_.cols_);
      upload_part(work_.a_, {rows_, depth_}, left_);
      upload_part(work_.b_, {depth_, cols_}, right_);
    }

    void compute() {
      reserve(*sums_, work_.rows_, work_.cols_);
      const matrix_view<T> sums = packed(*sums_, {rows_, cols_});
      const auto product =
          prod(packed(left_, {rows_, depth_}), packed(right_, {depth_, cols_}), work_.arithmetic_);
      if (depth_.first == 0) {
        sums = product;
      } else {
        sums += product;
      }
      // From here on, the tile after the next waits for this one to leave.
      if (depth_.first + depth_.count == work_.depth_.total) {
        leaving_ = hold_for_download(tensor_of(sums));
      }
    }

    void download() {
      if (leaving_) {
        leaving_(work_.c_.at(rows_.first, rows_.count).get(),
                 in_rows(work_.c_.cols, {rows_, cols_}));
        leaving_ = nullptr;
      }
      wait_until_unused(tensor_of(left_));
    }

    void deliver() { work_.advance(1); }

   private:
    void reserve(matrix<T>& buffer, const stepping& rows, const stepping& cols) const {
      if (buffer.empty()) {
        buffer = matrix<T>(rows.size(), cols.size(), place_);
      }
    }

    /// The start of a buffer, as a matrix without gaps in the shape of `part`.
    static matrix_view<T> packed(matrix<T>& buffer, const index_ranges& part) {
      const tensor& whole = tensor_of(buffer);
      return matrix_view<T>(
          {whole.data, dense_window(part.rows.count, part.cols.count, false), whole.type});
    }

    /// The bytes of `part`, counted from the start of its first row.
    static byte_runs in_rows(std::size_t cols, const index_ranges& part) {
      return {part.cols.first * sizeof(T), part.cols.count * sizeof(T), part.rows.count,
              cols * sizeof(T)};
    }

    static void upload_part(const host_rows<const T>& from, const index_ranges& part,
                            matrix<T>& buffer) {
      upload_to_start(from.at(part.rows.first, part.rows.count).get(), in_rows(from.cols, part),
                      tensor_of(buffer));
    }

    product_stream& work_;
    device_turn& turn_;
    device place_;
    stretch rows_, cols_, depth_;
    matrix<T> left_, right_;
    matrix<T>* sums_ = nullptr;
    departure leaving_;
  };

  slot make_slot(std::size_t device_index) { return {*this, device_index}; }
  [[nodiscard]] static std::size_t uploads_at_once() { return 1; }
  [[nodiscard]] static bool delivers_in_order() { return false; }

 private:
  [[nodiscard]] std::size_t tile_count() const { return rows_.steps() * cols_.steps(); }

  [[nodiscard]] bool fits(device place) const {
    const capabilities& can = capabilities_of(context_of(place));
    const std::size_t rows = rows_.size();
    const std::size_t cols = cols_.size();
    const std::size_t tile = rows * cols;
    const std::size_t strips = depth_.size() * (rows + cols);
    const std::size_t repacked =
        arithmetic_ != precision::ieee || complex_element<T> ? 2 * strips : 0;
    const std::size_t scratch = can.is_cpu ? tile + 2 * packed_depth(context_of(place)) *
                                                        (rows + cols + 64) * can.compute_units
                                : tile < can.compute_units << 16
                                    ? std::min(depth_.size() / 64 * tile, can.compute_units << 17)
                                    : 0;
    const std::size_t needed = 2 * tile + slots_per_device * strips + repacked + scratch;
    return needed * sizeof(T) <= room_on(place) / 10 * 9 &&
           std::max({tile, strips, repacked}) * sizeof(T) <= can.buffer_bytes;
  }

  /// Uploads shrink as a tile grows, so tiles are as large as fit. Strips are shallow, which costs
  /// nothing on the bus, and lets the first kernel start early.
  void choose_tiles() {
    constexpr std::size_t ample_depth = 4096;
    const std::size_t most = options_.chunk_rows != 0 ? options_.chunk_rows : SIZE_MAX;
    const std::size_t least_tiles = devices_.size() == 1 ? 1 : 4 * devices_.size();
    for (stepping* extent : {&rows_, &cols_, &depth_}) {
      while (extent->size() > std::min(most, extent == &depth_ ? ample_depth : SIZE_MAX)) {
        extent->shrink();
      }
    }
    while (rows_.total != 0 &&
           (tile_count() < least_tiles || !std::all_of(devices_.begin(), devices_.end(),
                                                       [&](device each) { return fits(each); }))) {
      stepping& side = rows_.size() >= cols_.size() ? rows_ : cols_;
      stepping& largest = 4 * depth_.size() > side.size() && depth_.size() > 16 ? depth_ : side;
      if (largest.size() <= 16) {
        return;  // If these do not fit, their allocation says so.
      }
      largest.shrink();
    }
  }

  const host_rows<const T>& a_;
  const host_rows<const T>& b_;
  const host_rows<T>& c_;
  precision arithmetic_;
  stepping rows_, cols_, depth_;
  std::vector<device_turn> turns_;
  std::size_t next_tile_ = 0;
};

}  // namespace detail

/// Writes the product of `a` and `b` to `c`, tile by tile, within the devices' budgets. Each is in
/// memory or in a file. Progress and errors are as for `transform_chunks`. A cancellation leaves
/// only some tiles in memory, and a file as it was.
template <solver_element T>
stream_report streamed_prod(const row_source<T>& a, const row_source<T>& b, const row_sink<T>& c,
                            const stream_options& options = {},
                            precision arithmetic = precision::ieee) {
  if (callback_of(a) || callback_of(b) || callback_of(c)) {
    detail::fail<error>(
        {"streamed_prod goes over its matrices repeatedly, so none can be a callback"});
  }
  const detail::host_rows<const T> left = opened(a);
  const detail::host_rows<const T> right = opened(b);
  const std::size_t rows = left.rows.value_or(0);
  const auto shape = [](std::size_t m, std::size_t n) { return detail::describe_shape(2, m, n); };
  if (right.rows != a.size2()) {
    detail::fail<shape_error>({"cannot multiply ", shape(rows, a.size2()), " by ",
                               shape(right.rows.value_or(0), b.size2())});
  }
  const detail::host_rows<T> result = opened(c);
  if (result.rows.value_or(rows) != rows || result.cols != b.size2()) {
    detail::fail<shape_error>({"cannot assign ", shape(rows, b.size2()), " to ",
                               shape(result.rows.value_or(rows), result.cols)});
  }
  detail::refuse_overlap(left, result);
  detail::refuse_overlap(right, result);

  detail::product_stream<T> work(left, right, result, arithmetic, options);
  detail::pipeline<detail::product_stream<T>>::run(work);
  if (result.file && !work.report().cancelled) {
    result.file->commit();
  }
  return work.report();
}

}  // namespace perch
