/// \file
/// One launch of a transform. `kernels/fft/pass.cl` explains the words.
#pragma once

#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/fft/lengths.hpp>
#include <perch/backend/operations/fft/tiles.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>

namespace perch::detail {
namespace sources {

// clang-format off
inline constexpr const char* fft_roots =
#include <perch/kernels/fft/roots.cl>
;
inline constexpr const char* fft_butterflies =
#include <perch/kernels/fft/butterflies.cl>
;
inline constexpr const char* fft_pass =
#include <perch/kernels/fft/pass.cl>
;
inline constexpr const char* fft_cpu =
#include <perch/kernels/fft/cpu.cl>
;
inline constexpr const char* fft_gpu =
#include <perch/kernels/fft/gpu.cl>
;
// clang-format on

}  // namespace sources

namespace families {

inline constexpr kernel_family fft_cpu{
    "fft_cpu",
    {"fourier"},
    {sources::fft_roots, sources::fft_butterflies, sources::fft_pass, sources::fft_cpu}};
inline constexpr kernel_family fft_gpu{
    "fft_gpu",
    {"fourier"},
    {sources::fft_roots, sources::fft_butterflies, sources::fft_pass, sources::fft_gpu}};

}  // namespace families

enum class filter_place : std::uint8_t { none, body, memory };

/// What the kernels have compiled in, apart from their tiles.
struct pass_flags {
  bool outermost = true;
  bool innermost = true;
  bool returning = false;
  filter_place filter = filter_place::none;
  bool tiles_of_rows = true;
  bool load_across = false;
  bool store_across = false;
  bool filter_across = false;
  bool real_result = false;

  // Only a pass that has the job's formulas needs the rest.
  bool paired = false;
  bool chirped = false;
  bool half_operand = false;
  bool padded = false;
  bool cropped = false;
  bool blocked = false;
  bool turned = false;
};

struct fourier_pass {
  const job* work = nullptr;  ///< Null if the pass needs no formula.
  element_type type = element_type::c32;
  pass_flags is = {};
  bool stores_result = false;

  // As the kernels' structures.
  struct {
    std::uint64_t first, count, blocks;
  } rows{0, 1, 1};
  struct {
    std::uint64_t outer_lengths;
    std::uint32_t length, stride, parts, size;
  } digit{};
  struct {
    std::uint64_t inputs, outputs, lead;
  } extents{};
  std::size_t discard = 0;
  float entry_sign = 1;
  std::array<double, 2> exit_scale{1, 1};

  std::optional<std::size_t> source = {}, sink = {}, chirp = {}, filter = {};  ///< Slots.
  window scratch_at = {};
  window filter_at = {};

  /// How many lines the tiles are cut from, and how many times.
  [[nodiscard]] std::size_t neighbours() const {
    return is.tiles_of_rows ? rows.count : digit.parts;
  }
  [[nodiscard]] std::size_t lines() const { return rows.count * digit.parts; }
  [[nodiscard]] std::size_t tiles(std::size_t lines_each) const {
    return divide_up(neighbours(), lines_each) * (lines() / neighbours());
  }
};

template <class Value>
argument by_value(const Value& value) {
  static_assert(sizeof value <= sizeof argument::bytes);
  argument made{sizeof value};
  std::memcpy(made.bytes.data(), &value, sizeof value);
  return made;
}

/// What tells the two families' launches apart.
struct pass_grid {
  std::size_t groups;
  std::size_t wide_lines = 1;
  std::size_t most_radix;
  gpu_tile tile = {};  ///< Empty on a CPU.
  std::span<const parameter> further = {};
};

inline void add_pass(command_list& out, const fourier_pass& pass, const pass_grid& grid) {
  const pass_flags& is = pass.is;
  const gpu_tile& tile = grid.tile;
  const bool in_double = needs_double(pass.type);
  const recipe how{out.can().is_cpu ? families::fft_cpu : families::fft_gpu,
                   pass.work != nullptr ? program_subject(*pass.work) : program_subject(pass.type),
                   1,
                   {{"IN_DOUBLE", in_double},
                    {"OUTERMOST", is.outermost},
                    {"INNERMOST", is.innermost},
                    {"RETURNING", is.returning},
                    {"FILTER", static_cast<std::size_t>(is.filter)},
                    {"TILES_OF_ROWS", is.tiles_of_rows},
                    {"LOAD_ACROSS", is.load_across},
                    {"STORE_ACROSS", is.store_across},
                    {"FILTER_ACROSS", is.filter_across},
                    {"REAL_RESULT", is.real_result},
                    {"PAIRED", is.paired},
                    {"CHIRPED", is.chirped},
                    {"HALF_OPERAND", is.half_operand},
                    {"PADDED", is.padded},
                    {"CROPPED", is.cropped},
                    {"BLOCKED", is.blocked},
                    {"TURNED", is.turned},
                    {"WIDE_LINES", grid.wide_lines},
                    {"MOST_RADIX", grid.most_radix},
                    {"MOST_LENGTH", cpu_tile::most_length},
                    {"MOST_LINES", cpu_tile::most_lines},
                    {"FIXED_LENGTH", tile.length},
                    {"GROUP", tile.group},
                    {"LINES", tile.lines},
                    {"PADDING", tile.padding},
                    {"PITCH", tile.pitch},
                    {"STAGED_LOAD", tile.staged_load},
                    {"STAGED_STORE", tile.staged_store},
                    {"RADIX_1", tile.radices[0]},
                    {"RADIX_2", tile.radices[1]},
                    {"RADIX_3", tile.radices[2]},
                    {"RADIX_4", tile.radices[3]},
                    {"RADIX_5", tile.radices[4]},
                    {"RADIX_6", tile.radices[5]}}};

  const auto strides = [](const window& at) {
    return by_value(std::array<std::uint64_t, 3>{at.offset, at.down, at.across});
  };
  const std::array in_float{static_cast<float>(pass.exit_scale[0]),
                            static_cast<float>(pass.exit_scale[1])};
  const access writes = pass.sink == pass.source ? access::update : access::overwrite;
  out.add(how, {.groups = grid.groups,
                .group_size = tile.group,
                .parameters = {by_value(pass.rows), by_value(pass.digit), by_value(pass.extents),
                               pass.discard, pass.entry_sign,
                               in_double ? by_value(pass.exit_scale) : by_value(in_float),
                               buffer_in{pass.source, access::read}, buffer_in{pass.sink, writes},
                               strides(pass.scratch_at), buffer_in{pass.chirp, access::read},
                               buffer_in{pass.filter, access::read}, strides(pass.filter_at),
                               parameter::each_of(grid.further)},
                .is_short = !out.can().is_cpu && pass.lines() * pass.digit.length <= 1 << 16,
                .stores = pass.stores_result});
}

/// How many of `wanted` pieces of scratch memory to take: at least one, and otherwise so few that
/// half of the free budget remains.
inline std::size_t affordable(command_list& out, std::size_t wanted, std::size_t bytes_each) {
  constexpr std::size_t negligible = 64 << 10;
  if (wanted > 1 && wanted * bytes_each > negligible) {
    wanted = std::min(wanted, out.free_bytes() / 2 / bytes_each);
  }
  return std::max<std::size_t>(wanted, 1);
}

/// Launches passes, which on a CPU share the memory for their tiles.
class pass_launcher {
 public:
  pass_launcher(command_list& out, const fourier_limits& limits) : out_(out), limits_(limits) {}

  void launch(const fourier_pass& pass) {
    if (out_.can().is_cpu) {
      launch_on_cpu(pass);
    } else {
      launch_on_gpu(pass);
    }
  }

 private:
  void launch_on_gpu(const fourier_pass& pass) {
    const pass_flags& is = pass.is;
    const bool filters = is.filter != filter_place::none;
    const gpu_tile tile = gpu_tile_for({.length = pass.digit.length,
                                        .load_across = is.load_across,
                                        .store_across = is.store_across,
                                        .filter_across = is.filter_across,
                                        .filters = filters,
                                        .untangles = is.paired && !is.half_operand && !filters},
                                       limits_);
    add_pass(out_, pass,
             {.groups = pass.tiles(tile.lines), .most_radix = tile.radices[0], .tile = tile});
  }

  /// Each worker has a tile, and a line of roots. Several together take no more than the lines do.
  void launch_on_cpu(const fourier_pass& pass) {
    const cpu_tile tile = cpu_tile_for(pass.digit.length, pass.neighbours(),
                                       pass.is.load_across || pass.is.store_across, limits_);
    const std::size_t tile_bytes = (tile.lines + 1) * pass.digit.length * limits_.point_bytes;
    const std::size_t wanted =
        std::clamp<std::size_t>(pass.lines() / (tile.lines + 1), 1, 4 * out_.can().compute_units);
    if (wanted * tile_bytes > tiles_bytes_) {
      const std::size_t bytes = affordable(out_, wanted, tile_bytes) * tile_bytes;
      if (bytes > tiles_bytes_) {
        tiles_slot_ = out_.add_scratch(bytes);
        tiles_bytes_ = bytes;
      }
    }
    const std::size_t workers = std::min(wanted, tiles_bytes_ / tile_bytes);
    const std::array<parameter, 3> further{pass.tiles(tile.lines), tile.lines,
                                           buffer_in{tiles_slot_, access::overwrite}};
    add_pass(
        out_, pass,
        {.groups = workers, .wide_lines = tile.wide_lines, .most_radix = 8, .further = further});
  }

  command_list& out_;
  fourier_limits limits_;
  std::size_t tiles_slot_ = 0;
  std::size_t tiles_bytes_ = 0;
};

}  // namespace perch::detail
