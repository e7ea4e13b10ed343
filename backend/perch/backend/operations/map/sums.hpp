/// \file
/// Launches element-wise work that also takes totals, such as an update and its norm, or a softmax.
#pragma once

#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/job.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <optional>
#include <vector>

namespace perch::detail {
namespace sources {

// clang-format off
inline constexpr const char* totals =
#include <perch/kernels/map/totals.cl>
;
inline constexpr const char* sums =
#include <perch/kernels/map/sums.cl>
;
inline constexpr const char* map_rows =
#include <perch/kernels/map/by_rows.cl>
;
inline constexpr const char* map_sums =
#include <perch/kernels/map/with_sums.cl>
;
// clang-format on

}  // namespace sources

namespace families {

inline constexpr kernel_family map_sums{"map_sums",
                                        {"map_and_sum", "finish_sums"},
                                        {sources::totals, sources::sums, sources::map_sums}};
inline constexpr kernel_family map_rows{
    "map_rows", {"map_by_rows"}, {sources::totals, sources::map_rows}};

}  // namespace families

/// The elements for each group of a kernel with sums: enough groups to fill the device, few enough
/// for one to merge, and on a CPU no more terms in a row than a float can count.
/// \param step What a group takes at once.
inline std::size_t share_with_sums(std::size_t size, std::size_t step, const command_list& out) {
  const std::size_t units = out.can().compute_units;
  return round_up(out.can().is_cpu
                      ? std::clamp<std::size_t>(divide_up(size, 2 * units), 1 << 13, 1 << 16)
                      : divide_up(size, units * out.tuned().reduce_groups_each),
                  step);
}

/// Whether a kernel can merge its groups' sums itself, which saves a launch. It counts them, so no
/// other launch may come between two slices of it.
inline bool last_group_merges(const capabilities& can) {
  return can.has_warp_ptx() && !can.has_watchdog;
}

/// Where the groups of a kernel leave their shares of its totals, if there are several.
class partial_sums {
 public:
  /// \param least_room For so many groups, even if there is only one.
  partial_sums(command_list& out, const job& work, std::size_t groups, std::size_t least_room = 0)
      : groups_(groups), is_needed_(work.result.sums != 0 && groups > 1) {
    if (const std::size_t room = std::max(groups, least_room); work.result.sums != 0 && room > 1) {
      slot_ = out.add_scratch(room * work.result.sums * facts(work.result.type()).working_bytes);
    }
  }

  [[nodiscard]] buffer_in buffer() const {
    return {is_needed_ ? std::optional(slot_) : std::nullopt, access::overwrite};
  }

  /// Adds the launch that merges them, unless the kernel has done that itself.
  void finish(command_list& out, const recipe& how, std::size_t group) const {
    if (is_needed_ && !last_group_merges(out.can())) {
      out.add(how, {.kernel = "finish_sums",
                    .group_size = group,
                    .parameters = {groups_, buffer_in{slot_, access::read}},
                    .is_short = true});
    }
  }

 private:
  std::size_t groups_;
  bool is_needed_;
  std::size_t slot_ = 0;
};

inline void launch_map_with_sums(command_list& out, job& work) {
  const bool cpu = out.can().is_cpu;
  const std::size_t size = work.result.cols;
  const std::size_t group = cpu ? 1 : out.tuned().group;
  const std::size_t unroll = cpu ? 1 : out.tuned().map_unroll;
  const recipe how{
      families::map_sums,
      work,
      lanes_for(work, out.can()),
      {{"GROUP", group}, {"UNROLL", unroll}, {"LAST_GROUP_MERGES", last_group_merges(out.can())}}};
  const std::size_t share = share_with_sums(size, group * unroll * how.lanes, out);
  const std::size_t groups = divide_up(size, share);
  const bool is_short = size <= 1 << 20 && !work.result.is_costly();
  const partial_sums partials(out, work, groups);
  out.add(how, {.groups = groups,
                .group_size = group,
                .parameters = {size, share, partials.buffer()},
                .is_short = is_short});
  partials.finish(out, how, group);
}

/// Whether there are enough rows, or they are so short, that a group for each uses the device well.
inline bool can_go_by_rows(const formula& work, const capabilities& can) {
  constexpr std::size_t short_row = 8192;
  return work.cols <= short_row || work.rows >= (can.is_cpu ? 1 : 2) * can.compute_units + 1;
}

/// How many passes along a row it takes to know all its totals and elements.
inline std::size_t passes_along_row(const formula& work) {
  const std::vector<std::size_t> before = work.passes_before();
  std::size_t last = 0;
  for (const term_index value : work.values) {
    last = std::max(last, before[value]);
  }
  return last + 1;
}

/// How many elements of each operand a GPU's work-item can keep in registers.
inline std::size_t most_kept(const formula& work) {
  constexpr std::size_t register_bytes = 128;
  std::size_t bytes = 0;
  for (const term& each : work.terms) {
    const bool varies = each.kind == term_kind::load && each.source.at.across != 0;
    bytes += varies ? facts(each.source.type).working_bytes : 0;
  }
  return std::clamp<std::size_t>(std::bit_floor(register_bytes / std::max<std::size_t>(bytes, 1)),
                                 1, 32);
}

/// Whether the formula may be computed on zeros in the place of elements that do not exist.
inline bool is_harmless_on_zeros(const formula& work) {
  return std::ranges::none_of(work.terms, [](const term& each) {
    return each.kind == term_kind::gather || (each.applied != nullptr && each.applied->scalar_only);
  });
}

inline void launch_map_by_rows(command_list& out, job& work) {
  constexpr std::size_t cpu_band_elements = 1 << 15;
  const formula& result = work.result;
  const bool cpu = out.can().is_cpu;
  const std::size_t group = cpu ? 1 : out.tuned().group;
  const std::size_t padded = std::bit_ceil(result.cols);
  const std::size_t usual_kept =
      result.rows < out.can().compute_units ? 1 : std::min<std::size_t>(most_kept(result), 4);
  const std::size_t width = std::clamp<std::size_t>(padded / usual_kept, 1, group);
  // In steps of an eighth, so that little is wasted, and few lengths need a program of their own.
  const std::size_t step = divide_up(padded / width, 8);
  const std::size_t needed = round_up(divide_up(result.cols, width), step);
  const std::size_t kept = !cpu && needed <= most_kept(result) ? needed : 0;
  const std::size_t band = cpu ? divide_up(cpu_band_elements, result.cols) : group / width;
  out.add({families::map_rows,
           work,
           lanes_for(work, out.can()),
           {{"GROUP", group},
            {"ROW_WIDTH", width},
            {"KEPT", kept},
            {"SURE", kept != 0 ? kept - step : 0},
            {"PASSES", passes_along_row(result)},
            {"IS_HARMLESS", is_harmless_on_zeros(result)},
            {"HAS_WARPS", out.can().has_warp_ptx() && group % 32 == 0}}},
          {.groups = divide_up(result.rows, band),
           .group_size = group,
           .parameters = {result.rows, result.cols, band},
           .is_short = result.rows * result.cols <= 1 << 16});
}

}  // namespace perch::detail
