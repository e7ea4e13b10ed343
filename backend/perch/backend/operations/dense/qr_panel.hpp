/// \file
/// Launches the panels of QR.
#pragma once

#include <perch/backend/operations/dense/factor.hpp>
#include <perch/backend/operations/dense/panel.hpp>
#include <perch/backend/operations/kernel_sources.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <cstddef>

namespace perch::detail::dense {

// clang-format off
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
class qr_panel_launcher {
 public:
  /// \param zeros Has the `mailbox_elements` of the longest panel.
  explicit qr_panel_launcher(const resident& zeros) : tiled_(zeros), mailboxes_(zeros) {}

  /// \param columns The panel, of up to its `qr_panel_width`, and `above` rows over it.
  /// \param r Gets what R has in those columns.
  /// \param scratch Has a row for each of them.
  void factorize(const resident& columns, std::size_t above, const resident& r,
                 const resident& scratch) {
    const std::size_t rows = columns.at.rows - above;
    if (!fits_registers(qr_in_registers_family, columns, rows)) {
      tiled_.run(qr_family, columns, rows, true,
                 {above, {columns, access::update}, {r, access::update}});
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
  tiled_panels tiled_;
  resident mailboxes_;
  std::size_t sent_ = 0;  ///< Steps of the panels in registers.
};

}  // namespace perch::detail::dense
