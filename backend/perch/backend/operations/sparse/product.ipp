/// \file
/// Launches the products of a sparse matrix and a dense vector or matrix.
#pragma once

#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/job.hpp>
#include <perch/backend/operations/map/sums.hpp>
#include <perch/backend/operations/sparse/operation.hpp>
#include <perch/backend/operations/sparse/slices.hpp>
#include <perch/backend/operations/sparse/tiles.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace perch::detail {
namespace sources {

// clang-format off
inline constexpr const char* sparse_common =
#include <perch/kernels/sparse/common.cl>
;
inline constexpr const char* sparse_rows_cpu =
#include <perch/kernels/sparse/rows_cpu.cl>
;
inline constexpr const char* sparse_rows_gpu =
#include <perch/kernels/sparse/rows_gpu.cl>
;
inline constexpr const char* sparse_rows_precise =
#include <perch/kernels/sparse/rows_precise.cl>
;
inline constexpr const char* sparse_slices =
#include <perch/kernels/sparse/slices.cl>
;
inline constexpr const char* sparse_matrix =
#include <perch/kernels/sparse/matrix.cl>
;
inline constexpr const char* sparse_blocks =
#include <perch/kernels/sparse/blocks.cl>
;
// clang-format on

}  // namespace sources

namespace families {

inline constexpr kernel_family sparse_rows_cpu{
    "sparse_rows_cpu",
    {"sparse_rows", "finish_rows"},
    {sources::totals, sources::sums, sources::sparse_common, sources::sparse_rows_cpu}};
inline constexpr kernel_family sparse_rows_gpu{
    "sparse_rows_gpu",
    {"sparse_rows", "finish_rows"},
    {sources::totals, sources::sums, sources::sparse_common, sources::sparse_rows_gpu}};
inline constexpr kernel_family sparse_rows_precise{
    "sparse_rows_precise",
    {"sparse_rows", "finish_rows"},
    {sources::totals, sources::sums, sources::sparse_common, sources::sparse_rows_precise}};
inline constexpr kernel_family sparse_slices{
    "sparse_slices",
    {"sparse_slices", "finish_rows"},
    {sources::totals, sources::sums, sources::sparse_common, sources::sparse_slices}};
inline constexpr kernel_family sparse_blocks{
    "sparse_blocks",
    {"sparse_blocks", "finish_rows"},
    {sources::totals, sources::sums, sources::sparse_common, sources::sparse_blocks}};
inline constexpr kernel_family sparse_matrix{
    "sparse_matrix",
    {"sparse_times_matrix"},
    {sources::totals, sources::sums, sources::sparse_common, sources::sparse_matrix}};

}  // namespace families

/// One way to run a sparse product.
struct sparse_launch {
  /// A longer row is summed in runs. Only a matrix that has one gets kernels with the code for it.
  static constexpr std::size_t plain_terms = 128;

  const kernel_family& family;
  std::size_t lanes;
  std::size_t group;
  bool unit_stride;       ///< Of the dense factor, in the direction in which the kernel walks it.
  std::size_t block = 1;  ///< The rows of the result for each one of the pattern.
  std::size_t products_each = 1;  ///< That a work-item takes of blocks at a time.

  /// NVIDIA's streaming loads came with PTX 7.4, so their build is a trial.
  void add(command_list& out, const job& work, std::size_t groups, std::size_t pieces,
           parameter_list sizes) const {
    const auto add_with = [&](bool streaming) {
      add_kernels(out, work, groups, pieces, sizes, streaming);
    };
    out.trial(
        out.can().has_warp_ptx(), out.device().streaming_loads_failed, [&] { add_with(true); },
        [&] { add_with(false); });
  }

  /// Adds the family's kernel, and a second one if that leaves pieces or partial sums.
  void add_kernels(command_list& out, const job& work, std::size_t groups, std::size_t pieces,
                   parameter_list sizes, bool streams) const {
    using limits = row_tiles<std::uint32_t>;
    const element_type type = work.body.type();
    const bool merges = work.result.sums != 0 && pieces == 0 && last_group_merges(out.can());
    const term& entries = work.body.terms.front();
    const bool stored = work.body.terms.size() == 1 && entries.kind == term_kind::load &&
                        entries.source.walked().across == 1;
    const recipe how{family,
                     work,
                     lanes,
                     {{"GROUP", group},
                      {"BLOCK", block},
                      {"PRODUCTS_EACH", products_each},
                      {"WIDE_INDEX", work.arrays.front().type == element_type::u64},
                      {"UNIT_STRIDE", unit_stride},
                      {"STORED_ENTRIES", stored},
                      {"STREAMING_LOADS", streams},
                      {"LAST_GROUP_MERGES", merges},
                      {"TILE_ENTRIES", limits::most_entries},
                      {"TILE_ROWS", limits::most_rows},
                      {"PLAIN_TERMS", plain_terms},
                      {"PRECISE", &family == &families::sparse_rows_precise},
                      {"LONG_ROWS", sparse_shape_of(work).longest_row > plain_terms},
                      {"PIECE_ENTRIES", limits::piece_entries}}};
    const bool is_short = work.body.cols * work.result.rows <= 1 << 22 &&
                          work.result.rows * work.result.cols <= 1 << 20 &&
                          !work.result.is_costly();
    const std::size_t dense_cols = work.rank == 2 ? work.result.cols : 0;
    const std::size_t left_over =
        pieces * block + (pieces != 0 || groups > 1 ? groups * work.result.sums : 0);
    std::optional<std::size_t> scratch;
    if (left_over != 0) {
      scratch = out.add_scratch(left_over * facts(type).bytes);
    }
    out.add(how, {.groups = groups,
                  .group_size = group,
                  .parameters = {parameter::each_of(sizes), buffer_in{scratch, access::overwrite}},
                  .is_short = is_short,
                  .effort = effort::of_formula(work.body) * static_cast<double>(dense_cols)});
    if (scratch && !merges) {
      out.add(how, {.kernel = "finish_rows",
                    .groups = work.result.sums != 0
                                  ? 1
                                  : divide_up(pieces * block, std::max<std::size_t>(group, 64)),
                    .group_size = group,
                    .parameters = {pieces, groups, buffer_in{scratch, access::read}},
                    .is_short = is_short});
    }
  }
};

/// A group for each tile, unless there are sums to merge: then fewer take the tiles in turns.
inline std::size_t gpu_groups(std::size_t tiles, const job& work, const command_list& out) {
  const std::size_t filling = out.can().compute_units * out.tuned().reduce_groups_each;
  return work.result.sums == 0 ? tiles : divide_up(tiles, divide_up(tiles, filling));
}

inline std::size_t tile_count(const job& work) { return work.arrays.front().at.rows / 4; }

inline void launch_tiles_of_rows(const kernel_family& family, command_list& out, job& work) {
  constexpr std::size_t cpu_tiles_each = 32;
  constexpr std::size_t gpu_group = 64;
  const bool cpu = out.can().is_cpu;
  const std::size_t tiles = tile_count(work);
  const sparse_launch how{family, 1, cpu ? 1 : std::min(gpu_group, out.tuned().group),
                          work.arrays.back().at.down == 1};
  how.add(out, work, cpu ? divide_up(tiles, cpu_tiles_each) : gpu_groups(tiles, work, out),
          sparse_shape_of(work).pieces, {tiles, sparse_shape_of(work).pieces});
}

PERCH_DECL void launch_rows_times_vector(command_list& out, job& work) {
  launch_tiles_of_rows(out.can().is_cpu ? families::sparse_rows_cpu : families::sparse_rows_gpu,
                       out, work);
}

PERCH_DECL void launch_rows_times_vector_precisely(command_list& out, job& work) {
  launch_tiles_of_rows(families::sparse_rows_precise, out, work);
}

PERCH_DECL void launch_slices_times_vector(command_list& out, job& work) {
  const bool cpu = out.can().is_cpu;
  const std::size_t rows = sparse_shape_of(work).rows;
  const sparse_launch how{families::sparse_slices, lanes_for(work, out.can()),
                          cpu ? 1 : out.tuned().group, work.arrays.back().at.down == 1};
  const std::size_t share = cpu ? share_with_sums(rows, slice_rows, out) : how.group;
  const std::size_t shares = divide_up(rows, share);
  how.add(out, work, cpu ? shares : gpu_groups(shares, work, out), 0, {rows, share});
}

PERCH_DECL void launch_blocks(command_list& out, job& work, std::size_t size) {
  constexpr std::size_t cpu_tiles_each = 4;
  constexpr std::size_t gpu_group = 256;
  constexpr std::size_t bytes_in_flight = 48;  // For each work-item of a GPU.
  const bool cpu = out.can().is_cpu;
  const std::size_t tiles = tile_count(work);
  const std::size_t pieces = sparse_shape_of(work).pieces;
  const std::size_t group = cpu ? 1 : std::min(gpu_group, out.tuned().group);
  const std::size_t each =
      std::max(divide_up(size, group), bytes_in_flight / (size * facts(work.body.type()).bytes));
  const sparse_launch how{families::sparse_blocks,         1,    group,
                          work.arrays.back().at.down == 1, size, each};
  how.add(out, work, cpu ? divide_up(tiles, cpu_tiles_each) : gpu_groups(tiles, work, out), pieces,
          {tiles, pieces, work.body.cols / size});
}

PERCH_DECL void launch_rows_times_matrix(command_list& out, job& work) {
  constexpr std::size_t widest = 32;
  if (work.turned) {
    work.result.transpose();
  }
  const std::size_t cols = work.result.cols;
  const sparse_launch how{families::sparse_matrix, lanes_for(work, out.can()),
                          out.can().is_cpu ? 1 : out.tuned().group,
                          work.arrays.back().at.across == 1};
  const std::size_t width = std::min({std::bit_ceil(cols), widest, how.group});
  const std::size_t strips = divide_up(cols, width * how.lanes);
  how.add(out, work, tile_count(work) * strips, 0, {cols, strips, exponent(width)});
}

}  // namespace perch::detail
