/// \file
/// The functions behind `fuse`, `record` and their `explain`.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/evaluation/explanation.hpp>

#include <functional>
#include <memory>

namespace perch::detail {

class recorded;

PERCH_DECL void run_fused(const std::function<void()>& statements);

[[nodiscard]] PERCH_DECL std::shared_ptr<recorded> make_recording(
    const std::function<void()>& statements);

PERCH_DECL void replay(recorded& steps);

[[nodiscard]] PERCH_DECL explanation explain_together(const std::function<void()>& statements);

/// With nothing recorded, it has no kernels.
[[nodiscard]] PERCH_DECL explanation explain_recorded(recorded* steps);

}  // namespace perch::detail
