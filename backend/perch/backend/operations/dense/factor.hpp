/// \file
/// Launches the parts of factorizations and solves that are not products.
#pragma once

#include <perch/backend/operations/dense/product.hpp>
#include <perch/backend/operations/dense/program.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <utility>

namespace perch::detail::dense {

// clang-format off
inline constexpr kernel_family factor_family{
    "dense_factor",
    {"copy_part", "small_product", "substitute_wide", "substitute_tall", "lu_panel", "exchange_rows",
     "cholesky_leaf", "qr_panel"},
    {common_source,
#include <perch/kernels/dense/copy.cl>
,
#include <perch/kernels/dense/product.cl>
,
#include <perch/kernels/dense/triangular.cl>
,
#include <perch/kernels/dense/panel.cl>
,
#include <perch/kernels/dense/lu.cl>
,
#include <perch/kernels/dense/cholesky.cl>
,
#include <perch/kernels/dense/qr.cl>
    }};
// clang-format on

/// The columns that a factorization finishes before it updates the rest of the matrix, by a product
/// of that depth.
inline std::size_t block_for(const capabilities& can, std::size_t size) {
  return std::clamp<std::size_t>(std::bit_floor(size / 16), 2 * leaf, can.is_cpu ? cpu_depth : 512);
}

/// What a copy takes of a matrix. The rest is zero, but a Hermitian matrix mirrors its lower
/// triangle.
enum class part : std::uint8_t { whole, lower, upper, unit_lower, hermitian, identity, nothing };

/// What a copy does to each row, or to each column. Either list may be absent.
struct line_scaling {
  resident factors;
  resident exponents;
};

inline void launch_copy(const resident& to, const resident& from, part taken, const resident& order,
                        const line_scaling& rows, const line_scaling& cols) {
  const bool all = to.at.size() * facts(to.type).bytes == to.held->bytes;
  dense_kernels(factor_family, to)
      .enqueue("copy_part",
               {divide_up(to.at.rows, leaf) * divide_up(to.at.cols, leaf), to.at.size() <= 1 << 16},
               {to.at.rows,
                to.at.cols,
                static_cast<std::size_t>(taken),
                {to, all ? access::overwrite : access::update},
                from,
                order,
                rows.factors,
                cols.factors,
                rows.exponents,
                cols.exponents});
}

inline bool is_small_product(const window& c, std::size_t depth) {
  return depth <= 4 * leaf && c.size() <= (std::size_t{1} << 15) / std::max<std::size_t>(depth, 1);
}

inline void launch_small_product(const resident& c, bool subtracts, const resident& a,
                                 bool a_conjugated, const resident& b, bool b_conjugated) {
  const dense_kernels kernels(factor_family, c);
  kernels.enqueue("small_product",
                  {divide_up(c.at.size(), std::max(kernels.shape.group, leaf)), true},
                  {c.at.rows,
                   c.at.cols,
                   a.at.cols,
                   subtracts,
                   a_conjugated,
                   b_conjugated,
                   {c, access::update},
                   a,
                   b});
}

enum class diagonal_kind : std::uint8_t { stored, unit, halved };

/// How a square block is read as a triangle.
struct triangle_form {
  bool upper = false;
  diagonal_kind diagonal = diagonal_kind::stored;
  bool conjugated = false;
};

/// The most rows that one launch can substitute for so many right sides.
inline std::size_t most_substituted(const capabilities& can, element_type type, std::size_t sides) {
  const bool few = sides <= (can.is_cpu ? 2 : can.compute_units);
  return few ? std::max(geometry(can, type).tall_rows, leaf) : leaf;
}

inline void launch_substitution(const resident& t, const triangle_form& form, const resident& b) {
  const dense_kernels kernels(factor_family, b);
  const std::size_t sides = b.at.cols;
  const parameter_list common{b.at.rows,
                              sides,
                              form.upper,
                              form.conjugated,
                              static_cast<std::size_t>(form.diagonal),
                              t,
                              {b, access::update}};
  if (b.at.rows > leaf) {
    kernels.enqueue("substitute_tall", {sides, true}, common);
    return;
  }
  // A GPU's work-items compete for local memory, so a group takes few until all units are busy.
  const capabilities& can = b.device->link.can;
  const std::size_t share =
      can.is_cpu ? 128
                 : std::min(round_up(divide_up(sides, can.compute_units), kernels.shape.team),
                            kernels.shape.group);
  kernels.enqueue("substitute_wide", {divide_up(sides, share), sides <= 1 << 16}, common, {share});
}

inline void launch_cholesky_leaf(const resident& a) {
  dense_kernels(factor_family, a)
      .enqueue("cholesky_leaf", {1, true}, {a.at.rows, {a, access::update}});
}

/// Launches the panels of one factorization. `kernels/dense/panel.cl` has the method.
class panel_launcher {
 public:
  /// \param arrivals Memory that starts with a 32-bit zero, with which groups count each other.
  explicit panel_launcher(resident arrivals) : arrivals_(std::move(arrivals)) {}

  void lu(const resident& panel, const resident& pivots, bool pivoting) {
    run("lu_panel", panel, panel.at.rows, false,
        {pivoting, {panel, access::update}, {pivots, access::update}});
  }

  /// \param columns The panel, and `above` rows over it.
  /// \param r Gets what R has in those columns.
  void qr(const resident& columns, std::size_t above, const resident& r) {
    run("qr_panel", columns, columns.at.rows - above, true,
        {above, {columns, access::update}, {r, access::update}});
  }

 private:
  /// \param many_tiles Whether a group can take more than one.
  void run(std::string_view name, const resident& panel, std::size_t rows, bool many_tiles,
           parameter_list own) {
    constexpr std::size_t cpu_tile_rows = 2048;  // They stay in a core's cache.
    const dense_kernels kernels(factor_family, panel);
    const capabilities& can = panel.device->link.can;
    const std::size_t bytes = facts(panel.type).bytes;
    const std::size_t tile_rows = !can.is_cpu                              ? kernels.shape.tile_rows
                                  : many_tiles && rows > 8 * cpu_tile_rows ? cpu_tile_rows
                                                                           : round_up(rows, 16);
    const std::size_t tiles = divide_up(rows, tile_rows);
    const std::size_t groups = many_tiles ? std::min(tiles, can.compute_units) : tiles;
    grow(board_, *panel.device, 2 * (groups + 1) * (leaf * bytes + 16));
    grow(tiles_, *panel.device, can.is_cpu ? groups * leaf * (tile_rows + 8) * bytes : 0);

    // Groups can wait for each other only if all are sure to be running.
    const bool meet = kernels.shape.nvidia && groups > 1 && groups <= can.compute_units;
    const std::size_t steps = panel.at.cols + 1;
    const std::size_t each = meet || groups == 1 ? steps : 1;
    for (std::size_t step = 0; step < steps; step += each) {
      kernels.enqueue(name, {groups, each == 1 && groups == tiles},
                      {step,
                       step + each,
                       arrived_,
                       tile_rows,
                       {arrivals_, access::update},
                       {board_, access::overwrite},
                       {tiles_, access::overwrite},
                       rows,
                       panel.at.cols},
                      own);
    }
    arrived_ += meet ? groups * (steps - 1) : 0;
  }

  static void grow(resident& memory, device_context& device, std::size_t bytes) {
    if (bytes > (memory.held ? memory.held->bytes : 0)) {
      memory = scratch_on(device, bytes);
    }
  }

  resident arrivals_;
  resident board_;
  resident tiles_;
  std::size_t arrived_ = 0;
};

/// Makes a panel's exchanges in the other columns.
/// \param rows All columns of the matrix, from the panel's first row on.
inline void launch_exchanges(const resident& rows, std::size_t panel_left, const resident& pivots) {
  const dense_kernels kernels(factor_family, rows);
  const std::size_t width = kernels.shape.group == 1 ? 512 : kernels.shape.team;
  kernels.enqueue(
      "exchange_rows", {divide_up(rows.at.cols, width), true},
      {pivots.at.rows, panel_left, rows.at.cols, width, {rows, access::update}, pivots});
}

}  // namespace perch::detail::dense
