/// \file
/// Repeats the step of a method whose scalars stay on the device, until its cycle ends.
///
/// A look at the residual makes the host wait, which costs more than a whole step of a small
/// system. So the host looks only now and then. A recorded step watches the residual itself: once
/// that has met the goal or broken down, the steps that the host has enqueued beyond it are idle.
/// They leave the solution alone, and are not counted.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/fuse.hpp>
#include <perch/solvers/krylov/progress.hpp>
#include <perch/solvers/powers_of_two.hpp>
#include <perch/solvers/repeated_step.hpp>
#include <perch/solvers/scaled_operator.hpp>
#include <perch/solvers/untyped/arithmetic.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

namespace perch::detail::iterative {

/// When to cut a cycle short.
struct cycle_limits {
  std::size_t most_steps = SIZE_MAX;
  double enough = 0;  ///< An estimate. The method must then be able to go on where it was.
};

class stepper {
 public:
  /// \param a, m, like What the step works with.
  stepper(progress& system, const scaled_operator& a, const scaled_preconditioner& m,
          any_vector& like)
      : system_(system),
        is_recorded_(m.can_record() && a.can_record(like)),
        is_brief_(is_recorded_ && m.is_lazy() && a.unscaled().entries <= few_entries(like)),
        is_heavy_(m.is_heavy()),
        estimate_(scalar_for(like)),
        idle_steps_(scalar_for(like)) {}

  /// \param step Makes statements, and calls `take_step` once.
  void repeat(const std::function<void()>& step, const cycle_limits& limits = {}) {
    const double goal = system_.cycle_goal();
    squared_goal_ = shifted_number(goal * goal, 0, estimate_.type());
    last_look_ = {};
    if (is_recorded_) {
      fuse([&] {
        estimate_ = constant_of(estimate_.type(), 2);
        idle_steps_ = constant_of(estimate_.type(), 0);
      });
    }
    repeated_step next_step([&] { make_step(step); }, is_recorded_, is_heavy_);
    std::size_t batch = 0;
    do {
      batch = std::min({steps_until_look(limits.enough), system_.steps_left(),
                        limits.most_steps - system_.steps()});
      for (std::size_t n = 0; n < batch; ++n) {
        next_step();
      }
    } while (look_after(batch) && last_look_.estimate > limits.enough &&
             system_.steps() < limits.most_steps);
  }

  /// Adds `correction` to `x`, unless the step has broken down or is idle.
  /// \param squared_norm Of the cycle's residual, with this correction.
  void take_step(any_vector& x, const any_expression& correction, const any_scalar& squared_norm) {
    static constexpr overloads is_above{cheap("a > b && a < INFINITY ? (T)(1) : (T)(0)"),
                                        cheap("(T)(a.x > b.x && a.x < INFINITY, 0)")};
    static constexpr overloads choose{cheap("a != (T)(0) ? b : c"), cheap("a.x != 0 ? b : c")};
    const auto constant = [&](double value) { return constant_of(x.type(), value); };

    const any_expression is_sound = apply_to_each(is_above, {squared_norm, constant(-1)});
    const any_expression change =
        apply_to_each(choose, {is_sound, finite_part(correction), constant(0)});
    if (!is_recorded_) {
      x += change;
      watched_.emplace(squared_norm);
      return;
    }
    const any_expression is_live = apply_to_each(is_above, {estimate_, constant(squared_goal_)});
    x += apply_to_each(choose, {is_live, change, constant(0)});
    idle_steps_ += constant(1) - is_live;
    estimate_ = apply_to_each(choose, {is_live, squared_norm, estimate_});
    watched_.emplace(estimate_);
  }

 private:
  /// With a matrix of no more, a step takes about as long as its launches.
  static std::size_t few_entries(const any_vector& like) {
    return device(like.device()).is_gpu() ? 1 << 21 : 1 << 12;
  }

  void make_step(const std::function<void()>& step) {
    watched_.reset();
    step();
    if (!watched_) {
      fail<error>({"the step of a solver must call take_step"});
    }
  }

  /// Tells the system what the last `batch` steps have done, and returns whether to go on.
  bool look_after(std::size_t batch) {
    const double square = real_value(watched_.value_or(estimate_));
    const bool has_ended = !is_finite(square) || square <= squared_goal_;
    const bool may_have_idled = has_ended && is_recorded_ && batch > 1;
    const auto idle = may_have_idled ? static_cast<std::size_t>(real_value(idle_steps_)) : 0;
    system_.skip(batch - idle - 1);
    const std::optional<double> estimate = checked_root(square);
    const bool goes_on = system_.advance(estimate);
    if (has_ended) {
      system_.reach_goal();
    } else if (goes_on) {
      note_look({system_.steps(), estimate.value_or(1)});
    }
    return goes_on && !has_ended;
  }

  struct look {
    std::size_t step = 0;
    double estimate = 1;
    double rate =
        0;  ///< The best at which the estimate has fallen: in all, or since the last look.
  };

  void note_look(look now) {
    const auto rate_since = [&](const look& before) {
      return std::log(before.estimate / now.estimate) / static_cast<double>(now.step - before.step);
    };
    now.rate = std::max(rate_since({}), rate_since(last_look_));
    last_look_ = now;
  }

  /// Convergence can come at once, and must by the step whose number is the size. So the steps
  /// between looks are few beside those already taken, and half of what the best rate would need.
  /// Only where idle steps cost less than a look are they more.
  [[nodiscard]] std::size_t steps_until_look(double enough) const {
    constexpr double most_foreseen = 32;
    if (system_.is_monitored()) {
      return 1;
    }
    const auto& [step, estimate, rate] = last_look_;
    const double goal = std::max({system_.cycle_goal(), enough, 1e-100 * estimate});
    const double foreseen = std::log(estimate / goal) / std::max(rate, 1e-9);
    const auto needed = static_cast<std::size_t>(std::clamp(foreseen, 0.0, most_foreseen));
    const std::size_t size = system_.r.size();
    const std::size_t wanted = is_brief_ && enough == 0 ? std::min(needed + 2, 6 + step / 4)
                                                        : std::min(needed / 2, 1 + step / 8);
    return std::clamp<std::size_t>(step < size ? std::min(wanted, size - step) : wanted, 1, 16);
  }

  progress& system_;
  bool is_recorded_;
  bool is_brief_;
  bool is_heavy_;
  any_scalar estimate_;    ///< The squared norm after the last step that was not idle.
  any_scalar idle_steps_;  ///< Of this cycle.
  std::optional<any_scalar> watched_;
  double squared_goal_ = 0;
  look last_look_;
};

}  // namespace perch::detail::iterative
