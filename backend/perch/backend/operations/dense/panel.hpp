/// \file
/// Launches the panels of LU and QR. `kernels/dense/panel.cl` has the method.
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

inline constexpr const char* exchange_source =
#include <perch/kernels/dense/exchange.cl>
;

inline constexpr kernel_family lu_family{
    "dense_lu",
    {"lu_panel", "exchange_rows"},
    {common_source, exchange_source, steps_source, panel_source,
#include <perch/kernels/dense/lu.cl>
    }};

inline constexpr kernel_family lu_by_rows_family{
    "dense_lu_by_rows",
    {"lu_panel_by_rows", "exchange_rows"},
    {common_source, exchange_source, steps_source,
#include <perch/kernels/dense/lu_gpu.cl>
    }};

inline constexpr kernel_family qr_family{
    "dense_qr",
    {"qr_panel"},
    {common_source, steps_source, panel_source,
#include <perch/kernels/dense/qr.cl>
    }};
// clang-format on

/// Whether the rows of an LU factorization's panel fit the registers of groups that can all run.
inline bool goes_by_rows(const dense_kernels& kernels, const capabilities& can, std::size_t rows) {
  const std::size_t groups = divide_up(rows, kernels.shape.row_group);
  return kernels.shape.has_whole_warps() && (groups == 1 || can_wait(kernels, can, groups));
}

/// The elements, all zeros at first, through which the groups of a panel of so many rows tell each
/// other of their progress. Each group has two messages, of twice a row's size.
inline std::size_t mailbox_elements(const capabilities& can, std::size_t rows) {
  return 4 + (can.groups_may_wait ? 4 * leaf * divide_up(rows, group_on(can)) : 0);
}

/// Launches the panels of one factorization.
class panel_launcher {
 public:
  /// \param zeros Has the `mailbox_elements` of the longest panel for LU, and one for QR.
  explicit panel_launcher(const resident& zeros) : steps_(zeros), mailboxes_(zeros) {}

  void lu(const resident& panel, const resident& exchanges, bool pivoting) {
    const dense_kernels kernels(lu_by_rows_family, panel);
    if (!goes_by_rows(kernels, panel.device->link.can, panel.at.rows)) {
      run(lu_family, panel, panel.at.rows, false,
          {pivoting, {panel, access::update}, {exchanges, access::update}});
      return;
    }
    const std::size_t group = kernels.shape.row_group;
    kernels.enqueue("lu_panel_by_rows", {divide_up(panel.at.rows, group), true, group},
                    {panel.at.rows,
                     panel.at.cols,
                     pivoting,
                     sent_,
                     {mailboxes_, access::update},
                     {panel, access::update},
                     {exchanges, access::update}});
    sent_ += panel.at.cols;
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

    steps_.run(kernels, family.kernels.front(), {groups, groups == tiles}, 0, panel.at.cols + 1,
               {tile_rows,
                {partials_, access::overwrite},
                {tiles_, access::overwrite},
                rows,
                panel.at.cols,
                parameter::each_of(own)});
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

  step_launcher steps_;
  resident mailboxes_;
  resident partials_;
  resident tiles_;
  std::size_t sent_ = 0;  ///< Steps of `lu_panel_by_rows`.
};

/// Makes a panel's exchanges in the other columns.
/// \param rows All columns of the matrix, from the panel's first row on.
inline void launch_exchanges(const resident& rows, std::size_t panel_left,
                             const resident& exchanges) {
  const bool by_rows =
      goes_by_rows(dense_kernels(lu_by_rows_family, rows), rows.device->link.can, rows.at.rows);
  const dense_kernels kernels(by_rows ? lu_by_rows_family : lu_family,
                              rows);  // The panel's program.
  const std::size_t width = kernels.shape.group == 1 ? 512 : kernels.shape.warp;
  kernels.enqueue(
      "exchange_rows", {divide_up(rows.at.cols, width), true},
      {exchanges.at.rows, panel_left, rows.at.cols, width, {rows, access::update}, exchanges});
}

}  // namespace perch::detail::dense
