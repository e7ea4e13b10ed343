/// \file
/// Launches the passes over long lines, which sort them or seek the keys of some ranks.
#pragma once

#include <perch/backend/operations/sort/kernels.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <utility>

namespace perch::detail {

class digit_passes {
 public:
  /// \param queries How many ranks are sought in each line.
  digit_passes(const sort_kernels& kernels, const key_lines& from, std::size_t queries = 1)
      : kernels_(kernels),
        current_(from),
        queries_(queries),
        chunk_size_(chunk_size_for(kernels, from.length)),
        chunks_(divide_up(from.length, chunk_size_)),
        totals_(kernels.out.add_scratch(table_bytes())) {
    if (chunks_ > 1) {
      counts_ = kernels.out.add_scratch(chunks_ * table_bytes());
    }
  }

  void sort(const key_lines& to) {
    key_lines spare{current_.length};
    std::size_t shift = 0;
    for (; shift + kernels_.digit_bits < kernels_.request.bits; shift += kernels_.digit_bits) {
      spare = kernels_.in_scratch(spare);
      place(pass_purpose::sorting, shift, spare);
      std::swap(current_, spare);
    }
    place(pass_purpose::sorting, shift, to);
  }

  /// Finds the keys of the ranks `lower` and `upper` and the last key, as far as there are queries.
  /// \param to Takes those keys, if they are in ascending order.
  void seek(std::size_t lower, std::size_t upper, const key_lines& to = {}) {
    constexpr std::size_t query_bytes = 16;
    found_ = kernels_.out.add_scratch(tables() * query_bytes);
    for (std::size_t left = divide_up(8 * kernels_.key_bytes, kernels_.digit_bits); left-- > 0;) {
      const std::size_t shift = left * kernels_.digit_bits;
      count(pass_purpose::seeking, shift);
      add(pass_purpose::seeking, "act_on_counts", divide_up(tables(), kernels_.group), shift,
          {lower, upper}, left == 0 ? to : key_lines{});
    }
  }

  /// Keeps as many of each line's first keys as `to` has room for. Equal ones stay in their order.
  void keep_first(const key_lines& to) {
    seek(to.length - 1, 0);
    place(pass_purpose::splitting, 0, to);
  }

 private:
  /// Enough chunks to keep the device busy to the end, and no more, since each has its counts.
  static std::size_t chunk_size_for(const sort_kernels& kernels, std::size_t length) {
    const std::size_t step = kernels.is_serial ? 1 << 14 : kernels.tile();
    const std::size_t groups = kernels.out.can().compute_units * (kernels.is_serial ? 4 : 8);
    const std::size_t even = divide_up(length, divide_up(groups, kernels.lines));
    return round_up(std::min<std::size_t>(even, 1 << 30), step);
  }

  [[nodiscard]] std::size_t tables() const { return kernels_.lines * queries_; }
  [[nodiscard]] std::size_t digits() const { return std::size_t{1} << kernels_.digit_bits; }
  [[nodiscard]] std::size_t table_bytes() const {
    return tables() * digits() * kernels_.position_bytes;
  }

  void count(pass_purpose purpose, std::size_t shift) {
    const key_lines stored = kernels_.in_scratch(current_, false);
    add(purpose, "count_digits", kernels_.lines * chunks_, shift, {},
        current_.keys ? key_lines{} : stored);
    current_ = stored;
    if (chunks_ > 1) {
      constexpr std::size_t chunks_each = 16;
      const std::size_t parts =
          std::min(std::bit_ceil(divide_up(chunks_, chunks_each)), kernels_.group);
      add(purpose, "sum_counts", tables() * parts, shift, {digits() / parts}, {});
    }
  }

  void place(pass_purpose purpose, std::size_t shift, const key_lines& to) {
    const std::size_t parts =
        kernels_.is_serial ? chunks_ : divide_up(current_.length, kernels_.tile());
    if (!kernels_.is_serial && chunk_size_ > kernels_.tile() && !in_earlier_tiles_) {
      in_earlier_tiles_ =
          kernels_.out.add_scratch(kernels_.lines * parts * digits() * sizeof(std::uint32_t));
    }
    count(purpose, shift);
    add(purpose, "act_on_counts", kernels_.lines * parts, shift, {}, to);
  }

  void add(pass_purpose purpose, std::string_view kernel, std::size_t groups, std::size_t shift,
           parameter_list own, const key_lines& to) const {
    kernels_.add({kernels_.is_serial ? families::sort_passes_cpu : families::sort_passes_gpu,
                  kernels_.group, kernels_.tile_items(), purpose, queries_},
                 kernel, groups,
                 {parameter::each_of(own), chunk_size_, chunks_, shift,
                  buffer_in{found_, access::update}, buffer_in{counts_, access::update},
                  buffer_in{totals_, access::update}, buffer_in{in_earlier_tiles_, access::update}},
                 current_, to);
  }

  const sort_kernels& kernels_;
  key_lines current_;
  std::size_t queries_;
  std::size_t chunk_size_;
  std::size_t chunks_;
  std::size_t totals_;
  std::optional<std::size_t> counts_;
  std::optional<std::size_t> in_earlier_tiles_;
  std::optional<std::size_t> found_;
};

}  // namespace perch::detail
