/// \file
/// Many statements as one: `fuse` and `record`.
#pragma once

#include <perch/backend/hide_macros.hpp>

#include <perch/evaluation/fusion/together.hpp>
#include <perch/expression.hpp>

#include <concepts>
#include <memory>
#include <utility>

namespace perch {

/// Runs the statements that this thread makes in `statements`, planned together. The effect is that
/// of running them one after another, to within the rounding of a sum's order. A read by the host
/// first runs those before it, and so does an exception.
template <std::invocable Statements>
void fuse(Statements&& statements) {
  detail::run_fused([&] { (void)statements(); });
}

/// Statements that have been planned, to be run any number of times. Copies share them.
class recording {
 public:
  /// Has no statements.
  recording() = default;

  /// \cond
  explicit recording(std::shared_ptr<detail::recorded> steps) noexcept : steps_(std::move(steps)) {}
  friend detail::recorded* steps_of(const recording& self) noexcept { return self.steps_.get(); }
  /// \endcond

  /// Enqueues the statements, on the containers as they are now. Inside `fuse` or `record`, it adds
  /// them to those of that scope.
  /// \throws shape_error if one of the containers has been reshaped.
  void operator()() const {
    if (steps_) {
      detail::replay(*steps_);
    }
  }

 private:
  std::shared_ptr<detail::recorded> steps_;
};

/// Plans the statements that this thread makes in `statements`, and runs none of them. Host numbers
/// are kept as they are now. If it throws, nothing has changed.
/// \throws error for what must wait for the host, such as a read of an element or a `solve`.
template <std::invocable Statements>
[[nodiscard]] recording record(Statements&& statements) {
  return recording(detail::make_recording([&] { (void)statements(); }));
}

/// What `record(statements)` would plan. Nothing is built, moved or launched.
template <std::invocable Statements>
  requires(!std::same_as<std::remove_cvref_t<Statements>, recording>)
[[nodiscard]] explanation explain(Statements&& statements) {
  return detail::explain_together([&] { (void)statements(); });
}

/// What the next call of a recording would run.
[[nodiscard]] inline explanation explain(const recording& steps) {
  return detail::explain_recorded(steps_of(steps));
}

}  // namespace perch

#ifndef PERCH_SEPARATE_COMPILATION
#include <perch/src/fusion.hpp>
#endif

#include <perch/backend/restore_macros.hpp>
