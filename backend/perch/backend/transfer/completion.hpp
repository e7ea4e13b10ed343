/// \file
/// The handle to an asynchronous transfer.
#pragma once

#include <perch/backend/config.hpp>

#include <concepts>
#include <functional>
#include <memory>
#include <utility>

namespace perch {
namespace detail {

struct task;

}  // namespace detail

/// Tells when an asynchronous transfer has ended. Copies share one state, and the destructor
/// neither waits nor cancels. A default-constructed completion is ready.
class completion {
 public:
  completion() = default;

  /// \cond
  explicit completion(std::shared_ptr<detail::task> state) : state_(std::move(state)) {}
  /// \endcond

  /// Whether the work has ended, well or badly.
  [[nodiscard]] PERCH_DECL bool ready() const;

  /// Sleeps until the work has ended, and throws what it threw.
  /// \throws error if a callback waits for work that cannot end before that callback does.
  PERCH_DECL void wait() const;

  /// Calls `next()` once the work has succeeded: on one of Perch's threads, or here and now if it
  /// already has. `next` may use Perch freely.
  /// \return The completion of `next`, which carries its exception or that of the work.
  template <std::invocable Next>
  completion then(Next next) const {  // NOLINT(modernize-use-nodiscard): it may be dropped.
    return followed_by([action = std::make_shared<Next>(std::move(next))] { (void)(*action)(); });
  }

 private:
  [[nodiscard]] PERCH_DECL completion followed_by(std::function<void()> next) const;

  std::shared_ptr<detail::task> state_;
};

}  // namespace perch
