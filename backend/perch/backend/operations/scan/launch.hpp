/// \file
/// Launches running sums: the total of each chunk first, if there are several, and then the scan.
#pragma once

#include <perch/backend/operations/batch.hpp>
#include <perch/backend/operations/job.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>

namespace perch::detail {

[[gnu::cold]] inline void launch_scan(batch& out, const job& work, bool exclusive) {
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
    out.add(how, {.kernel = 1,
                  .groups = chunks,
                  .group_size = group,
                  .sizes = {size, chunk},
                  .scratch = totals,
                  .stores = false});
  }
  out.add(how, {.groups = chunks,
                .group_size = group,
                .sizes = {size, chunk},
                .scratch = totals,
                .scratch_use = access::read});
}

}  // namespace perch::detail
