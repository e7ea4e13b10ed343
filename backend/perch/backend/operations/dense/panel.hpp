/// \file
/// What the panels of LU and QR share. `kernels/dense/panel.cl` has the method.
#pragma once

#include <perch/backend/operations/dense/program.hpp>
#include <perch/backend/operations/dense/steps.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <cstddef>

namespace perch::detail::dense {

// clang-format off
inline constexpr const char* panel_source =
#include <perch/kernels/dense/panel.cl>
;

inline constexpr const char* in_registers_source =
#include <perch/kernels/dense/in_registers.cl>
;
// clang-format on

/// Whether the rows of a panel fit the registers of groups that can all run.
inline bool fits_registers(const kernel_family& family, const resident& like, std::size_t rows) {
  const dense_kernels kernels(family, like);
  const std::size_t groups = divide_up(rows, kernels.shape.row_group);
  return kernels.shape.has_whole_warps() &&
         (groups == 1 || can_wait(kernels, like.device->link.can, groups));
}

/// The fewest rows that a group takes of a panel, if there are several.
inline constexpr std::size_t least_share = 64;

/// The groups, of `group` work-items, that hold a panel in registers. Once there are several, more
/// are quicker, up to `most`. The number never rises as the rows get fewer.
inline std::size_t panel_groups(std::size_t rows, std::size_t group, std::size_t share,
                                std::size_t most, const capabilities& can) {
  const std::size_t quickest = std::min({divide_up(rows, share), most, can.compute_units});
  return rows <= group ? 1 : std::max(divide_up(rows, group), quickest);
}

/// The stripes in the widest panel of QR.
inline constexpr std::size_t most_qr_stripes = 16;

/// The elements, all zeros at first, through which the groups of a panel of so many rows tell each
/// other of their progress. QR starts with its counters. A group has two messages, of twice a row's
/// size, and a stripe of QR has one pair more.
inline std::size_t mailbox_elements(const capabilities& can, std::size_t rows) {
  constexpr std::size_t for_counters = 1024;  // `COUNTER_WORDS` of 8 bytes, in floats.
  const std::size_t pairs = std::min(most_qr_stripes * (divide_up(rows, least_share) + 1),
                                     can.compute_units + most_qr_stripes);
  return 4 + (can.groups_may_wait ? for_counters + 4 * leaf * pairs : 0);
}

/// Launches the panels that do not fit registers, a tile of rows for each group.
class tiled_panels {
 public:
  /// \param arrivals As for `step_launcher`.
  explicit tiled_panels(const resident& arrivals) : steps_(arrivals) {}

  /// \param many_tiles Whether a group can take more than one.
  void run(const kernel_family& family, const resident& panel, std::size_t rows, bool many_tiles,
           parameter_list own) {
    const dense_kernels kernels(family, panel);
    const capabilities& can = panel.device->link.can;
    const std::size_t bytes = facts(panel.type).bytes;
    const std::size_t tile_rows =
        can.is_cpu ? cpu_tile_rows(rows, many_tiles) : kernels.shape.tile_rows;
    const std::size_t tiles = divide_up(rows, tile_rows);
    const std::size_t groups = many_tiles ? std::min(tiles, can.compute_units) : tiles;
    grow(partials_, *panel.device, 2 * (groups + 1) * (leaf * bytes + 16));
    grow(tiles_, *panel.device, can.is_cpu ? groups * leaf * (tile_rows + 8) * bytes : 0);

    steps_.run(kernels, family.kernels.front(), {groups, groups == tiles}, 0, panel.at.cols + 1,
               {tile_rows,
                {partials_, access::overwrite},
                {tiles_, access::overwrite},
                rows,
                panel.at.cols,
                parameter::each_of(own)});
  }

 private:
  static std::size_t cpu_tile_rows(std::size_t rows, bool many_tiles) {
    constexpr std::size_t cached_rows = 2048;  // They stay in a core's cache.
    return many_tiles && rows > 8 * cached_rows ? cached_rows : round_up(rows, 16);
  }

  static void grow(resident& memory, device_context& device, std::size_t bytes) {
    if (bytes > (memory.held ? memory.held->bytes : 0)) {
      memory = scratch_on(device, bytes);
    }
  }

  step_launcher steps_;
  resident partials_;
  resident tiles_;
};

}  // namespace perch::detail::dense
