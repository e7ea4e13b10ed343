/// \file
/// The eigenvalues of a real tridiagonal matrix, or the singular values of a bidiagonal one, and
/// their vectors, by Cuppen's divide and conquer.
#pragma once

#include <perch/dense/blocks.hpp>
#include <perch/dense/deflation.hpp>
#include <perch/dense/measures.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace perch::detail::dense {

/// The matrix is torn into single positions, and all the blocks of a level are merged at once. A
/// bidiagonal matrix gets a last column of zeros, so that each block has one column more than rows.
class divide_and_conquer {
 public:
  /// \param type Gives the precision.
  /// \param band Each element of the diagonal, followed by its neighbour off it, which is not
  /// negative.
  /// \param with_left Whether to find the left singular vectors too.
  divide_and_conquer(device_context& device, element_type type, std::vector<double> band,
                     bool singular, bool with_left)
      : right(square(device, type, band.size() / 2 + (singular ? 1 : 0))),
        left(square(device, type, with_left ? right.at.rows : 0)),
        band_(std::move(band)),
        singular_(singular),
        size_(right.at.rows),
        spare_(square(device, type, size_)),
        mixture_(
            workspace_like(right, size_, size_, merge_level::wants_column_major_mixture(device))),
        values_(size_),
        scales_(size_),
        plan_(size_),
        roots_(size_, {.offset = 0, .weight = 0, .top = 1, .bottom = 1, .origin = 0}) {
    for (std::size_t i = 0; i < size_ && !singular; ++i) {
      values_[i] = band_[2 * i] - band_[2 * i + 1] - (i > 0 ? band_[2 * i - 1] : 0);
    }
    set_identity(right);
    set_identity(left);
    for (std::size_t blocks = std::bit_ceil(size_) / 2; blocks > 0; blocks /= 2) {
      merge_blocks(blocks);
    }
  }

  tensor right;  ///< Eigenvectors, or right singular vectors, in no order.
  tensor left;

  /// The columns by rising eigenvalue, or by falling singular value.
  [[nodiscard]] std::vector<std::uint32_t> order() const {
    std::vector<double> keys(band_.size() / 2);
    for (std::size_t column = 0; column < keys.size(); ++column) {
      keys[column] = singular_ ? -values_[column] : values_[column];
    }
    return rising_order(keys);
  }

  /// In `order()`.
  [[nodiscard]] std::vector<double> values() const {
    std::vector<double> sorted;
    for (const std::uint32_t column : order()) {
      sorted.push_back(values_[column]);
    }
    return sorted;
  }

 private:
  static tensor square(device_context& device, element_type type, std::size_t size) {
    return workspace(device, real_type_of(type), size, size, true);
  }

  [[nodiscard]] bool is_double() const { return needs_double(right.type.element); }

  /// For a record at each position.
  [[nodiscard]] tensor room_for(std::size_t record_bytes) const {
    return allocate_tensor(right.device(), {element_type::u8, 1}, size_ * record_bytes, 1);
  }

  /// Rounds the plan to the device's precision, since the roots will refer to the poles that it
  /// saw.
  tensor sent_plan() {
    tensor sent = room_for(is_double() ? sizeof(merge_entry<double>) : sizeof(merge_entry<float>));
    if (is_double()) {
      copy_from_host(plan_.data(), sent);
      return sent;
    }
    std::vector<merge_entry<float>> narrow(size_);
    for (std::size_t at = 0; at < size_; ++at) {
      narrow[at] = plan_[at].as<float>();
      plan_[at].pole = narrow[at].pole;
    }
    copy_from_host(narrow.data(), sent);
    return sent;
  }

  void fetch_roots(const tensor& roots) {
    if (is_double()) {
      copy_to_host(roots, roots_.data());
      return;
    }
    std::vector<merge_root<float>> narrow(size_);
    copy_to_host(roots, narrow.data());
    for (std::size_t at = 0; at < size_; ++at) {
      roots_[at] = narrow[at].widened();
    }
  }

  void merge_blocks(std::size_t blocks) {
    const auto border = [&](std::size_t half) {
      return static_cast<std::uint32_t>(half * size_ / (2 * blocks));
    };
    for (std::size_t block = 0; block < blocks; ++block) {
      plan_block(border(2 * block), border(2 * block + 1), border(2 * block + 2));
    }
    const tensor plan = sent_plan();
    const tensor roots =
        room_for(is_double() ? sizeof(merge_root<double>) : sizeof(merge_root<float>));

    const merge_level level(plan, roots, mixture_, singular_);
    const bool small = size_ / blocks < 256;
    level.find_roots();
    merge_vectors(level, right, false, small);
    level.read_ends(right);
    if (!left.at.empty()) {
      merge_vectors(level, left, true, small);
    }

    fetch_roots(roots);
    for (std::size_t at = 0; at < size_; ++at) {
      if (at < plan_[at].poles_end) {
        const double origin = plan_[roots_[at].origin].pole;
        const double offset = roots_[at].offset;
        const double root = singular_ ? std::sqrt(origin * origin + offset) : origin + offset;
        values_[at] = scales_[at] * root;
      }
    }
  }

  void plan_block(std::uint32_t first, std::uint32_t middle, std::uint32_t end) {
    for (std::uint32_t at = first; at < end; ++at) {
      plan_[at] = {.pole = 0,
                   .weight = 0,
                   .cosine = 1,
                   .sine = 0,
                   .first = first,
                   .middle = middle,
                   .end = end,
                   .poles_end = first,
                   .source = at,
                   .partner = at};
    }
    if (end - first < 2) {
      return;
    }
    const double beside = band_[2 * middle - 1];
    const double above = singular_ ? band_[2 * middle - 2] : std::sqrt(beside);
    const double below = singular_ ? beside : above;
    std::vector<pole> poles;
    for (std::uint32_t at = first; at < end; ++at) {
      const double weight = at < middle ? above * roots_[at].bottom : below * roots_[at].top;
      poles.push_back({values_[at], weight, at});
    }
    const double scale = deflation(std::span(plan_).subspan(first, end - first),
                                   std::span(values_).subspan(first, end - first),
                                   exponent_marks(right.type.element).epsilon)
                             .run(std::move(poles), singular_);
    std::fill(scales_.begin() + first, scales_.begin() + end, scale);
  }

  void merge_vectors(const merge_level& level, tensor& vectors, bool is_left, bool small) {
    level.mix_vectors(is_left);
    if (small) {
      level.combine_vectors(spare_, vectors);
    }
    for (std::size_t at = 0; at < size_ && !small; at = plan_[at].end) {
      const span block{at, plan_[at].end};
      for (const span half : {span{at, plan_[at].middle}, span{plan_[at].middle, block.end}}) {
        assign_product(block_of(spare_, half, block), block_of(vectors, half, half),
                       block_of(mixture_, half, block));
      }
    }
    std::swap(vectors, spare_);
  }

  std::vector<double> band_;
  bool singular_;
  std::size_t size_;
  tensor spare_, mixture_;
  std::vector<double> values_, scales_;
  std::vector<merge_entry<double>> plan_;
  std::vector<merge_root<double>> roots_;
};

/// The `values` of a matrix as it was before it was multiplied by 2^`scale`.
inline tensor unscaled_values(const std::vector<double>& values, int scale, element_type type,
                              device_context& device) {
  numbers unscaled(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) {
    unscaled[i] = shifted<double>(values[i], -scale);
  }
  return uploaded_numbers(unscaled, real_type_of(type), device);
}

}  // namespace perch::detail::dense
