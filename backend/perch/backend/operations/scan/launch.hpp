/// \file
/// Launches running sums: the total of each chunk first, if there are several, and then the scan.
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
inline constexpr const char* scan =
#include <perch/kernels/scan/scan.cl>
;
// clang-format on

}  // namespace sources

namespace families {

inline constexpr kernel_family scan{"scan", {"scan", "scan_totals"}, {sources::scan}};

}  // namespace families

inline void launch_scan(command_list& out, const job& work, bool exclusive) {
  const bool cpu = out.can().is_cpu;
  const std::size_t group = cpu ? 1 : out.tuned().group;
  const std::size_t run = cpu ? 256 : 4;
  const recipe how{
      families::scan, work, 1, {{"GROUP", group}, {"RUN", run}, {"EXCLUSIVE", exclusive}}};

  const std::size_t size = work.body.cols;
  const std::size_t most_chunks = 1024;
  const std::size_t chunk =
      round_up(std::max<std::size_t>(divide_up(size, most_chunks), 1 << 14), group * run);
  const std::size_t chunks = divide_up(size, chunk);
  std::optional<std::size_t> totals;
  if (chunks > 1) {
    totals = out.add_scratch(chunks * facts(work.body.type()).working_bytes);
    out.add(how, {.kernel = "scan_totals",
                  .groups = chunks,
                  .group_size = group,
                  .parameters = {size, chunk, buffer_in{totals, access::overwrite}},
                  .stores = false});
  }
  out.add(how, {.groups = chunks,
                .group_size = group,
                .parameters = {size, chunk, buffer_in{totals, access::read}}});
}

}  // namespace perch::detail
