/// \file
/// Chooses how to find the first keys of each line in order, by the line's length and their number.
#pragma once

#include <perch/backend/operations/sort/kernels.hpp>
#include <perch/backend/operations/sort/passes.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>

namespace perch::detail {

/// The keys that remain of a line if each chunk leaves its first `wanted`.
constexpr std::size_t survivors(std::size_t length, std::size_t chunk_size, std::size_t wanted) {
  return length / chunk_size * wanted + std::min(length % chunk_size, wanted);
}

/// \param capacity How many keys a work-item collects before it sorts them.
inline void sort_chunks_on_cpu(const sort_kernels& kernels, const key_lines& from,
                               const key_lines& to, std::size_t chunk_size, std::size_t wanted,
                               std::size_t capacity) {
  constexpr std::size_t least_keys_each = 1 << 12;
  const std::size_t chunks = divide_up(from.length, chunk_size);
  const std::size_t workers = std::min({kernels.lines * chunks, 4 * kernels.out.can().compute_units,
                                        divide_up(kernels.lines * from.length, least_keys_each)});
  const std::size_t entry_bytes = kernels.request.positions
                                      ? 2 * std::max(kernels.key_bytes, kernels.position_bytes)
                                      : kernels.key_bytes;
  const std::size_t buffers = kernels.out.add_scratch(2 * workers * capacity * entry_bytes);
  kernels.add({families::sort_lines_cpu}, {}, workers,
              {chunk_size, chunks, wanted, capacity, kernels.request.bits,
               buffer_in{buffers, access::overwrite}},
              from, to);
}

inline void sort_on_cpu(const sort_kernels& kernels, const key_lines& from, const key_lines& to) {
  constexpr std::size_t cached_keys = 1 << 16;
  const std::size_t wanted = to.length;
  const std::size_t capacity =
      std::min(from.length, wanted <= 32 ? 64 : std::max<std::size_t>(4 * wanted, 512));
  if (capacity > std::max(cached_keys, from.length / 16)) {
    digit_passes(kernels, from).sort(to);
    return;
  }
  const std::size_t chunks = std::min(divide_up(kernels.out.can().compute_units, kernels.lines),
                                      from.length / std::max(4 * capacity, cached_keys));
  key_lines rest = from;
  if (chunks > 1) {
    const std::size_t chunk_size = divide_up(from.length, chunks);
    rest = kernels.in_scratch({survivors(from.length, chunk_size, wanted)});
    sort_chunks_on_cpu(kernels, from, rest, chunk_size, wanted, capacity);
  }
  sort_chunks_on_cpu(kernels, rest, to, rest.length, wanted, capacity);
}

/// Each tile leaves its first keys, until a line is one tile.
/// \param classes At least twice as many as are wanted.
inline void keep_few_on_gpu(const sort_kernels& kernels, key_lines from, const key_lines& to,
                            std::size_t classes) {
  const std::size_t most_items = kernels.has_ballots ? 32 / divide_up(kernels.key_bytes, 4) : 8;
  const std::size_t items = from.length <= 16 * classes ? 8 : most_items;
  const std::size_t group =
      std::clamp(std::bit_ceil(divide_up(from.length, items)), classes, kernels.group);
  for (std::size_t tiles = 0; tiles != 1;) {
    tiles = divide_up(from.length, group * items);
    const key_lines rest =
        tiles == 1 ? to : kernels.in_scratch({survivors(from.length, group * items, to.length)});
    kernels.add({families::sort_first_gpu, group, items}, {}, kernels.lines * tiles,
                {to.length, classes}, from, rest);
    from = rest;
  }
}

/// Whether lines of several tiles are sorted sooner by merging those than by passes. A merge
/// searches all other tiles for each key, but takes two launches where each pass takes three.
inline bool prefers_merging(const sort_kernels& kernels, std::size_t length) {
  if (kernels.is_serial || kernels.request.bits <= kernels.digit_bits) {
    return false;
  }
  constexpr std::size_t most_searches_each_unit = 1 << 15;
  const std::size_t other_tiles = (length - 1) / kernels.tile();
  return other_tiles <=
         most_searches_each_unit * kernels.out.can().compute_units / (kernels.lines * length);
}

inline void sort_in_tiles(const sort_kernels& kernels, const key_lines& from, const key_lines& to) {
  const sort_program program{families::sort_tiles_gpu, kernels.group, kernels.tile_items()};
  const std::size_t tiles = divide_up(from.length, kernels.tile());
  const std::size_t lines_each = tiles == 1 ? kernels.tile() / from.length : 1;
  const key_lines sorted = tiles == 1 ? to : kernels.in_scratch({from.length});
  kernels.add(program, "sort_tiles", divide_up(kernels.lines, lines_each) * tiles,
              {lines_each, round_up(kernels.request.bits, kernels.digit_bits)}, from, sorted);
  if (tiles > 1) {
    const std::size_t groups_each = divide_up(from.length, kernels.group);
    kernels.add(program, "merge_tiles", kernels.lines * groups_each, {groups_each}, sorted, to);
  }
}

inline void sort_on_gpu(const sort_kernels& kernels, const key_lines& from, const key_lines& to) {
  constexpr std::size_t short_line = 64;
  const std::size_t classes = std::max(2 * std::bit_ceil(to.length), sort_kernels::team);
  const bool keeps_little = 4 * to.length <= from.length;

  if (keeps_little && classes <= kernels.group && from.length > short_line) {
    keep_few_on_gpu(kernels, from, to, classes);
  } else if (from.length <= std::min(short_line, kernels.group)) {
    const std::size_t lines_each = kernels.group / from.length;
    kernels.add({families::sort_short_gpu, kernels.group}, {}, divide_up(kernels.lines, lines_each),
                {lines_each}, from, to);
  } else if (from.length <= kernels.tile() || prefers_merging(kernels, from.length)) {
    sort_in_tiles(kernels, from, to);
  } else if (keeps_little && kernels.request.bits > 2 * kernels.digit_bits) {
    const key_lines rest = kernels.in_scratch({to.length});
    digit_passes(kernels, from).keep_first(rest);
    sort_on_gpu(kernels, rest, to);
  } else {
    digit_passes(kernels, from).sort(to);
  }
}

/// Puts as many of the first keys of the body's lines as `to` has room for there, in order.
inline void launch_sort(const sort_kernels& kernels, const key_lines& to) {
  if (kernels.is_serial) {
    sort_on_cpu(kernels, kernels.body(), to);
  } else {
    sort_on_gpu(kernels, kernels.body(), to);
  }
}

}  // namespace perch::detail
