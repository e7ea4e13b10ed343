/// \file
/// One pass over memory: what the planner asks for, and a launcher carries out.
#pragma once

#include <perch/backend/operations/formula.hpp>

#include <cstdint>
#include <vector>

namespace perch::detail {

/// The part of a result that must be computed. The order is that of the kernels.
enum class triangle : std::uint8_t { both, lower, upper };

class command_list;
class kernel_operation;
struct job;

using job_launcher = void (*)(command_list&, job&);

struct job {
  /// What is stored. For reductions and scans it has one row.
  formula result;
  triangle wanted = triangle::both;  ///< Elsewhere, `result` must leave the output as it is.

  /// What gives the `fused` term of `result` and launches the job, or null if all is element-wise.
  const kernel_operation* fused = nullptr;
  bool turned = false;            ///< `result` is that of the operation's transposed value.
  std::uint8_t rank = 0;          ///< Of that value.
  formula body;                   ///< The operands that the operation computes as it reads them,
  std::vector<array_ref> arrays;  ///< and those that it needs in memory.

  /// What gives the `fused` term of `body`, from `arrays`, and begins the body's reduction.
  const kernel_operation* feeder = nullptr;

  /// Launches element-wise work that has totals. Fusion sets it, so that only programs that fuse
  /// compile it.
  job_launcher launch_with_totals = nullptr;
};

}  // namespace perch::detail
