/// \file
/// The programs that order elements, and the parameters that all their kernels share.
#pragma once

#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/job.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

namespace perch::detail {
namespace sources {

// clang-format off
inline constexpr const char* sort_keys =
#include <perch/kernels/sort/keys.cl>
;
inline constexpr const char* sort_tile =
#include <perch/kernels/sort/tile.cl>
;
inline constexpr const char* sort_passes =
#include <perch/kernels/sort/passes.cl>
;
inline constexpr const char* sort_passes_cpu =
#include <perch/kernels/sort/passes_cpu.cl>
;
inline constexpr const char* sort_passes_gpu =
#include <perch/kernels/sort/passes_gpu.cl>
;
inline constexpr const char* sort_lines_cpu =
#include <perch/kernels/sort/lines_cpu.cl>
;
inline constexpr const char* sort_tiles_gpu =
#include <perch/kernels/sort/tiles_gpu.cl>
;
inline constexpr const char* sort_short_gpu =
#include <perch/kernels/sort/short_gpu.cl>
;
inline constexpr const char* sort_first_gpu =
#include <perch/kernels/sort/first_gpu.cl>
;
inline constexpr const char* sort_quantile =
#include <perch/kernels/sort/quantile.cl>
;
// clang-format on

}  // namespace sources

namespace families {

inline constexpr kernel_family sort_passes_cpu{
    "sort_passes_cpu",
    {"count_digits", "sum_counts", "act_on_counts"},
    {sources::sort_keys, sources::sort_passes, sources::sort_passes_cpu}};
inline constexpr kernel_family sort_passes_gpu{
    "sort_passes_gpu",
    {"count_digits", "sum_counts", "act_on_counts"},
    {sources::sort_keys, sources::sort_tile, sources::sort_passes, sources::sort_passes_gpu}};
inline constexpr kernel_family sort_lines_cpu{
    "sort_lines_cpu", {"sort_lines"}, {sources::sort_keys, sources::sort_lines_cpu}};
inline constexpr kernel_family sort_tiles_gpu{
    "sort_tiles_gpu",
    {"sort_tiles", "merge_tiles"},
    {sources::sort_keys, sources::sort_tile, sources::sort_tiles_gpu}};
inline constexpr kernel_family sort_short_gpu{
    "sort_short_gpu", {"sort_short_lines"}, {sources::sort_keys, sources::sort_short_gpu}};
inline constexpr kernel_family sort_first_gpu{
    "sort_first_gpu", {"keep_first"}, {sources::sort_keys, sources::sort_first_gpu}};
inline constexpr kernel_family sort_quantile{
    "sort_quantile", {"interpolate"}, {sources::sort_keys, sources::sort_quantile}};

}  // namespace families

/// Lines of keys in scratch memory. Without keys they are the job's body where they are read, and
/// its result where they are written.
struct key_lines {
  std::size_t length = 0;
  std::optional<std::size_t> keys = {};
  std::optional<std::size_t> positions = {};
};

struct sort_request {
  bool descending = false;
  bool values = false;     ///< The job's result takes the elements,
  bool positions = false;  ///< and where they were.
  std::size_t bits = 64;   ///< No key has a higher bit set.
};

/// `PURPOSE` in `kernels/sort/passes.cl`.
enum class pass_purpose : std::uint8_t { sorting, seeking, splitting };

/// One of a job's programs.
struct sort_program {
  const kernel_family& family;
  std::size_t group = 1;
  std::size_t items = 1;  ///< The keys of a tile that each work-item holds.
  pass_purpose purpose = pass_purpose::sorting;
  std::size_t queries = 1;
};

/// Launches kernels on the rows of a job's body.
class sort_kernels {
 public:
  /// \param folded The body's rows are all one line.
  sort_kernels(command_list& list, const job& work, const sort_request& wanted, bool folded = false)
      : out(list),
        request(wanted),
        lines(folded ? 1 : work.body.rows),
        key_bytes(facts(work.body.type()).bytes),
        position_bytes(work.body.rows * work.body.cols / lines > most_short_line ? 8 : 4),
        is_serial(list.can().is_cpu || list.tuned().group < team),
        has_ballots(list.can().has_warp_ptx()),
        group(is_serial ? 1 : list.tuned().group),
        digit_bits(is_serial ? 8 : exponent(group)),
        work_(work),
        folded_(folded) {
    request.bits = std::min(request.bits, 8 * key_bytes);
  }

  /// The work-items that rank keys together, as in `kernels/sort/tile.cl`.
  static constexpr std::size_t team = 32;

  command_list& out;
  sort_request request;
  std::size_t lines;
  std::size_t key_bytes;
  std::size_t position_bytes;
  bool is_serial;  ///< Each group is one work-item.
  bool has_ballots;
  std::size_t group;
  std::size_t digit_bits;

  [[nodiscard]] key_lines body() const { return {work_.body.rows * work_.body.cols / lines}; }

  /// As many as let the `workspace` of `tile.cl` fit local memory, and the keys fit registers.
  [[nodiscard]] std::size_t tile_items() const {
    const std::size_t local_bytes = out.can().local_bytes;
    const std::size_t for_each_digit = group / team * (has_ballots ? 2 : 6) + 3 * position_bytes;
    const std::size_t room = (local_bytes / group - for_each_digit) / (key_bytes + position_bytes);
    return is_serial ? 1 : std::min<std::size_t>(room, has_ballots ? 16 : out.tuned().sort_items);
  }

  [[nodiscard]] std::size_t tile() const { return group * tile_items(); }

  /// Adds what memory the lines lack.
  [[nodiscard]] key_lines in_scratch(key_lines wanted, bool with_positions = true) const {
    if (!wanted.keys) {
      wanted.keys = out.add_scratch(lines * wanted.length * key_bytes);
    }
    if (!wanted.positions && request.positions && with_positions) {
      wanted.positions = out.add_scratch(lines * wanted.length * position_bytes);
    }
    return wanted;
  }

  /// \param to Of length 0 for a kernel that puts no keys anywhere.
  void add(const sort_program& program, std::string_view kernel, std::size_t groups,
           parameter_list own, const key_lines& from, const key_lines& to) const {
    const element_type type = work_.body.type();
    const std::uint64_t flip = request.descending ? UINT64_MAX >> (64 - 8 * key_bytes) : 0;
    out.add({program.family,
             work_,
             1,
             {{"GROUP", program.group},
              {"ITEMS", program.items},
              {"PURPOSE", static_cast<std::size_t>(program.purpose)},
              {"QUERIES", program.queries},
              {"DIGIT_BITS", digit_bits},
              {"BALLOTS", has_ballots},
              {"KEY_BITS", 8 * key_bytes},
              {"FRACTION_BITS", fraction_bits(type)},
              {"SIGNED", facts(type).name.starts_with('i')},
              {"LONG_LINES", position_bytes == 8},
              {"FOLDED", folded_},
              {"VALUES", request.values},
              {"POSITIONS", request.positions}}},
            {.kernel = kernel,
             .groups = groups,
             .group_size = program.group,
             .parameters = {parameter::each_of(own), lines, from.length, to.length, work_.body.cols,
                            flip, buffer_in{from.keys, access::read},
                            buffer_in{from.positions, access::read},
                            buffer_in{to.keys, access::overwrite},
                            buffer_in{to.positions, access::overwrite}},
             .stores = to.length != 0 && !to.keys});
  }

 private:
  /// Positions of 32 bits must also hold those of a tile's padding.
  static constexpr std::size_t most_short_line = UINT32_MAX - (1 << 16);

  static std::size_t fraction_bits(element_type type) {
    switch (type) {
      case element_type::bf16:
        return 7;
      case element_type::f16:
        return 10;
      case element_type::f32:
        return 23;
      case element_type::f64:
        return 52;
      default:
        return 0;
    }
  }

  const job& work_;
  bool folded_;
};

}  // namespace perch::detail
