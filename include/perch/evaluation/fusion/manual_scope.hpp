/// \file
/// The scopes of `fuse` and `record`, for a language whose blocks of statements are not functions.
#pragma once

#include <perch/backend/config.hpp>

#include <memory>

namespace perch::detail {

class recorded;

/// Gathers its thread's statements while it lives. It must be destroyed by that thread, when it is
/// the innermost scope.
class manual_scope {
 public:
  virtual ~manual_scope() = default;

  /// Runs the statements, or for a recording plans them. Only the destructor may follow.
  /// \return The recording, if it is one.
  virtual std::shared_ptr<recorded> close() = 0;
};

/// No other scope may be open.
[[nodiscard]] PERCH_DECL std::unique_ptr<manual_scope> begin_fusing();

[[nodiscard]] PERCH_DECL std::unique_ptr<manual_scope> begin_recording();

}  // namespace perch::detail
