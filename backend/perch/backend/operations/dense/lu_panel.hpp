/// \file
/// Launches the panels of LU, and their exchanges of rows.
#pragma once

#include <perch/backend/operations/dense/panel.hpp>
#include <perch/backend/operations/kernel_sources.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <cstddef>

namespace perch::detail::dense {

// clang-format off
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
    {common_source, exchange_source, steps_source, sources::messages, in_registers_source,
#include <perch/kernels/dense/lu_gpu.cl>
    }};
// clang-format on

inline bool suits_lu_by_rows(const resident& panel) {
  return fits_registers(lu_by_rows_family, panel, panel.at.rows);
}

/// Whether a group can update a stripe of the square `rest` in about the time of a panel.
inline bool suits_lu_look_ahead(const resident& rest) {
  const bool has_room =
      geometry(rest.device->link.can, rest.type).nvidia != 0 || facts(rest.type).bytes <= 8;
  return rest.at.rows <= 2048 && has_room && suits_lu_by_rows(rest);
}

/// Launches the panels of one factorization.
class lu_panel_launcher {
 public:
  /// \param zeros Has the `mailbox_elements` of the longest panel.
  explicit lu_panel_launcher(const resident& zeros) : tiled_(zeros), mailboxes_(zeros) {}

  void factorize(const resident& panel, const resident& exchanges, bool pivoting) {
    if (!suits_lu_by_rows(panel)) {
      tiled_.run(lu_family, panel, panel.at.rows, false,
                 {pivoting, {panel, access::update}, {exchanges, access::update}});
      return;
    }
    by_rows(panel, 0, 0, exchanges, pivoting);
  }

  /// Factorizes the panel at column `left`. Beside that, it makes the exchanges and the update of
  /// the panel before in all other columns, if that has `before` rows.
  /// \param rows All columns of the matrix, from the earlier panel's first row on. So too
  /// `exchanges`.
  void by_rows(const resident& rows, std::size_t left, std::size_t before,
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

 private:
  tiled_panels tiled_;
  resident mailboxes_;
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
