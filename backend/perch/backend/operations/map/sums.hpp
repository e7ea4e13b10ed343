/// \file
/// Launches element-wise work on a vector that also takes sums, such as an update and its norm.
#pragma once

#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/job.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>

namespace perch::detail {
namespace sources {

// clang-format off
inline constexpr const char* sums =
#include <perch/kernels/map/sums.cl>
;
inline constexpr const char* map_sums =
#include <perch/kernels/map/with_sums.cl>
;
// clang-format on

}  // namespace sources

namespace families {

inline constexpr kernel_family map_sums{
    "map_sums", {"map_and_sum", "finish_sums"}, {sources::sums, sources::map_sums}};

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

/// Whether a kernel can merge its groups' sums itself, which saves a launch.
inline bool last_group_merges(const capabilities& can) { return can.nvidia_sm >= 70; }

inline void launch_map_with_sums(command_list& out, job& work) {
  const bool cpu = out.can().is_cpu;
  const std::size_t size = work.result.cols;
  const std::size_t group = cpu ? 1 : out.tuned().group;
  const std::size_t unroll = cpu ? 1 : out.tuned().map_unroll;
  const bool merges = last_group_merges(out.can());
  const recipe how{families::map_sums,
                   work,
                   lanes_for(work, out.can()),
                   {{"GROUP", group}, {"UNROLL", unroll}, {"LAST_GROUP_MERGES", merges}}};
  const std::size_t share = share_with_sums(size, group * unroll * how.lanes, out);
  const std::size_t groups = divide_up(size, share);
  const bool is_short = size <= 1 << 20 && !work.result.is_costly();

  std::optional<std::size_t> partials;
  if (groups > 1) {
    partials = out.add_scratch(groups * work.result.sums * facts(work.result.type()).working_bytes);
  }
  out.add(how, {.groups = groups,
                .group_size = group,
                .parameters = {size, share, buffer_in{partials, access::overwrite}},
                .is_short = is_short});
  if (partials && !merges) {
    out.add(how, {.kernel = "finish_sums",
                  .group_size = group,
                  .parameters = {groups, buffer_in{partials, access::read}},
                  .is_short = is_short});
  }
}

}  // namespace perch::detail
