/// \file
/// Launches the panels of LU and QR. `kernels/dense/panel.cl` has the method.
#pragma once

#include <perch/backend/operations/dense/program.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <cstddef>
#include <utility>

namespace perch::detail::dense {

// clang-format off
inline constexpr const char* panel_source =
#include <perch/kernels/dense/panel.cl>
;

inline constexpr kernel_family lu_family{
    "dense_lu",
    {"lu_panel", "exchange_rows"},
    {common_source, panel_source,
#include <perch/kernels/dense/lu.cl>
    }};

inline constexpr kernel_family qr_family{
    "dense_qr",
    {"qr_panel"},
    {common_source, panel_source,
#include <perch/kernels/dense/qr.cl>
    }};
// clang-format on

/// Launches the panels of one factorization.
class panel_launcher {
 public:
  /// \param arrivals Memory that starts with a 32-bit zero, with which groups count each other.
  explicit panel_launcher(resident arrivals) : arrivals_(std::move(arrivals)) {}

  void lu(const resident& panel, const resident& exchanges, bool pivoting) {
    run(lu_family, panel, panel.at.rows, false,
        {pivoting, {panel, access::update}, {exchanges, access::update}});
  }

  /// \param columns The panel, and `above` rows over it.
  /// \param r Gets what R has in those columns.
  void qr(const resident& columns, std::size_t above, const resident& r) {
    run(qr_family, columns, columns.at.rows - above, true,
        {above, {columns, access::update}, {r, access::update}});
  }

 private:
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

    // Groups can wait for each other only if all are sure to be running.
    const bool synchronizes =
        kernels.shape.nvidia && can.groups_may_wait && groups > 1 && groups <= can.compute_units;
    const std::size_t steps = panel.at.cols + 1;
    const std::size_t steps_each = synchronizes || groups == 1 ? steps : 1;
    for (std::size_t step = 0; step < steps; step += steps_each) {
      kernels.enqueue(family.kernels.front(), {groups, steps_each == 1 && groups == tiles},
                      {step,
                       step + steps_each,
                       arrived_,
                       tile_rows,
                       {arrivals_, access::update},
                       {partials_, access::overwrite},
                       {tiles_, access::overwrite},
                       rows,
                       panel.at.cols},
                      own);
    }
    arrived_ += synchronizes ? groups * (steps - 1) : 0;
  }

  static std::size_t cpu_tile_rows(std::size_t rows, bool many_tiles) {
    constexpr std::size_t cached_rows = 2048;  // They stay in a core's cache.
    return many_tiles && rows > 8 * cached_rows ? cached_rows : round_up(rows, 16);
  }

  static void grow(resident& memory, device_context& device, std::size_t bytes) {
    if (bytes > (memory.held ? memory.held->bytes : 0)) {
      memory = scratch_on(device, bytes);
    }
  }

  resident arrivals_;
  resident partials_;
  resident tiles_;
  std::size_t arrived_ = 0;
};

/// Makes a panel's exchanges in the other columns.
/// \param rows All columns of the matrix, from the panel's first row on.
inline void launch_exchanges(const resident& rows, std::size_t panel_left,
                             const resident& exchanges) {
  const dense_kernels kernels(lu_family, rows);
  const std::size_t width = kernels.shape.group == 1 ? 512 : kernels.shape.warp;
  kernels.enqueue(
      "exchange_rows", {divide_up(rows.at.cols, width), true},
      {exchanges.at.rows, panel_left, rows.at.cols, width, {rows, access::update}, exchanges});
}

}  // namespace perch::detail::dense
