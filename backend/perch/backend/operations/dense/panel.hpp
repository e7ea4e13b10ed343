/// \file
/// Launches the panels of LU and QR. `kernels/dense/panel.cl` has the method.
#pragma once

#include <perch/backend/operations/dense/factor.hpp>
#include <perch/backend/operations/dense/program.hpp>
#include <perch/backend/operations/dense/steps.hpp>
#include <perch/backend/operations/kernel_sources.hpp>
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

inline constexpr const char* in_registers_source =
#include <perch/kernels/dense/in_registers.cl>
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
    {common_source, exchange_source, steps_source, sources::messages, in_registers_source,
#include <perch/kernels/dense/lu_gpu.cl>
    }};

inline constexpr kernel_family qr_family{
    "dense_qr",
    {"qr_panel"},
    {common_source, steps_source, panel_source,
#include <perch/kernels/dense/qr.cl>
    }};

inline constexpr kernel_family qr_in_registers_family{
    "dense_qr_in_registers",
    {"qr_panel_in_registers"},
    {common_source, steps_source, counts_source, sources::messages, in_registers_source,
#include <perch/kernels/dense/qr_gpu.cl>
    }};
// clang-format on

/// Whether the rows of a panel fit the registers of groups that can all run.
inline bool fits_registers(const kernel_family& family, const resident& like, std::size_t rows) {
  const dense_kernels kernels(family, like);
  const std::size_t groups = divide_up(rows, kernels.shape.row_group);
  return kernels.shape.has_whole_warps() &&
         (groups == 1 || can_wait(kernels, like.device->link.can, groups));
}

inline bool suits_lu_by_rows(const resident& panel) {
  return fits_registers(lu_by_rows_family, panel, panel.at.rows);
}

/// Whether a group can update a stripe of the square `rest` in about the time of a panel.
inline bool suits_lu_look_ahead(const resident& rest) {
  const bool has_room =
      geometry(rest.device->link.can, rest.type).nvidia != 0 || facts(rest.type).bytes <= 8;
  return rest.at.rows <= 2048 && has_room && suits_lu_by_rows(rest);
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
  constexpr std::size_t for_counters = 1024;
  const std::size_t pairs = std::min(most_qr_stripes * (divide_up(rows, least_share) + 1),
                                     can.compute_units + most_qr_stripes);
  return 4 + (can.groups_may_wait ? for_counters + 4 * leaf * pairs : 0);
}

/// The rows that a group takes of a panel of QR in registers.
inline std::size_t qr_share(const resident& like, std::size_t rows) {
  const std::size_t group = dense_kernels(qr_in_registers_family, like).shape.row_group;
  // Each warp waits for one message, and one of those has the heads.
  const std::size_t groups =
      panel_groups(rows, group, least_share, group / leaf - 1, like.device->link.can);
  return round_up(divide_up(rows, groups), leaf);
}

/// The most columns in a panel of QR. All groups of its stripes must run at once.
inline std::size_t qr_panel_width(const resident& panel) {
  const capabilities& can = panel.device->link.can;
  const std::size_t rows = panel.at.rows;
  if (!can.groups_may_wait || !fits_registers(qr_in_registers_family, panel, rows)) {
    return leaf;
  }
  const std::size_t stripes = can.compute_units / divide_up(rows, qr_share(panel, rows));
  return leaf * std::min(stripes, most_qr_stripes);
}

/// The reflectors in a block, out of so many. A small matrix is one panel, where that can look
/// ahead.
inline std::size_t reflector_block_for(const capabilities& can, std::size_t count) {
  constexpr std::size_t few = 4 * leaf;
  return can.groups_may_wait && !can.is_cpu && count <= few ? few : block_for(can, count);
}

/// Launches the panels of one factorization.
class panel_launcher {
 public:
  /// \param zeros Has the `mailbox_elements` of the longest panel.
  explicit panel_launcher(const resident& zeros) : steps_(zeros), mailboxes_(zeros) {}

  void lu(const resident& panel, const resident& exchanges, bool pivoting) {
    if (!suits_lu_by_rows(panel)) {
      run(lu_family, panel, panel.at.rows, false,
          {pivoting, {panel, access::update}, {exchanges, access::update}});
      return;
    }
    lu_by_rows(panel, 0, 0, exchanges, pivoting);
  }

  /// Factorizes the panel at column `left`. Beside that, it makes the exchanges and the update of
  /// the panel before in all other columns, if that has `before` rows.
  /// \param rows All columns of the matrix, from the earlier panel's first row on. So too
  /// `exchanges`.
  void lu_by_rows(const resident& rows, std::size_t left, std::size_t before,
                  const resident& exchanges, bool pivoting) {
    const dense_kernels kernels(lu_by_rows_family, rows);
    const std::size_t group = kernels.shape.row_group;
    const std::size_t height = rows.at.rows - before;
    // Each warp waits for one message. If the groups could grow in number, an old message could
    // pass for a new one.
    const std::size_t groups =
        panel_groups(height, group, 2 * least_share, group / leaf, rows.device->link.can);
    const std::size_t stripes = before == 0 ? 0 : divide_up(rows.at.cols, leaf) - 2;
    kernels.enqueue("lu_panel_by_rows", {groups + stripes, true, group},
                    {height,
                     rows.at.cols,
                     left,
                     before,
                     groups,
                     pivoting,
                     sent_,
                     {mailboxes_, access::update},
                     {rows, access::update},
                     {exchanges, access::update}});
    sent_ += std::min(rows.at.cols - left, leaf);
  }

  /// \param columns The panel, of up to its `qr_panel_width`, and `above` rows over it.
  /// \param r Gets what R has in those columns.
  /// \param scratch Has a row for each of them.
  void qr(const resident& columns, std::size_t above, const resident& r, const resident& scratch) {
    const std::size_t rows = columns.at.rows - above;
    if (!fits_registers(qr_in_registers_family, columns, rows)) {
      run(qr_family, columns, rows, true, {above, {columns, access::update}, {r, access::update}});
      return;
    }
    const dense_kernels kernels(qr_in_registers_family, columns);
    const std::size_t share = qr_share(columns, rows);
    const std::size_t groups = divide_up(rows, share) * divide_up(columns.at.cols, leaf);
    kernels.enqueue("qr_panel_in_registers", {groups, true, kernels.shape.row_group},
                    {rows,
                     columns.at.cols,
                     share,
                     above,
                     sent_,
                     {mailboxes_, access::update},
                     {columns, access::update},
                     {r, access::update},
                     {scratch, access::update}});
    sent_ += columns.at.cols;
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
  std::size_t sent_ = 0;  ///< Steps of the panels in registers.
};

/// Makes a panel's exchanges in the other columns.
/// \param rows All columns of the matrix, from the panel's first row on.
inline void launch_exchanges(const resident& rows, std::size_t panel_left,
                             const resident& exchanges) {
  // The panel's program has this kernel too.
  const dense_kernels kernels(suits_lu_by_rows(rows) ? lu_by_rows_family : lu_family, rows);
  const std::size_t width = kernels.shape.group == 1 ? 512 : kernels.shape.warp;
  kernels.enqueue(
      "exchange_rows", {divide_up(rows.at.cols, width), true},
      {exchanges.at.rows, panel_left, rows.at.cols, width, {rows, access::update}, exchanges});
}

}  // namespace perch::detail::dense
