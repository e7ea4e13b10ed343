/// \file
/// Keeps a sparse matrix's pattern and values together under `fuse` and `record`.
///
/// A recording knows containers only by their storage. So a matrix whose pattern changes retires
/// its values, and inside `record` it may not change at all.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/evaluation/unfused.hpp>

#include <optional>

namespace perch::detail {

/// While it lives, this thread's statements run at once, even inside `record`. That is right for
/// work on patterns, which no gathered statement can change.
class pattern_work {
 public:
  PERCH_DECL pattern_work();

 private:
  std::optional<unfused> plain_;
};

/// A matrix is about to give up these values for those of another pattern.
/// \throws error inside `record`.
PERCH_DECL void before_new_pattern(const tensor& values);

/// Whether a move or swap may take a matrix's values from it. If not, the recording will fail.
PERCH_DECL bool may_move_from(const tensor& values) noexcept;

/// Whether a move or swap may replace them.
PERCH_DECL bool may_move_into(bool has_shape) noexcept;

}  // namespace perch::detail
