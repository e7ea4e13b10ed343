/// \file
/// What all the solvers share: when to stop, when to start again, and the report.
#pragma once

#include <perch/reductions.hpp>
#include <perch/solvers/steps.hpp>
#include <perch/solvers/tags.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

namespace perch::detail {

/// Takes the iterations so far and the estimated relative residual, and returns true to stop.
using monitor_function = std::function<bool(std::size_t, double)>;

/// A system on its way to a solution, in cycles. Each starts from the true residual, and only that
/// ends the iteration: a method's own estimate merely ends a cycle.
///
/// A cycle solves for a correction, with a residual of norm 1, so that its inner products neither
/// overflow nor underflow whatever the size of the right side.
template <class Operator, class Vector>
class iteration {
 public:
  const Operator& a;
  Vector& x;
  Vector r;  ///< At the start of a cycle, the residual over `scale()`. The method may change it.

  iteration(const Operator& matrix, const Vector& b, Vector& solution, const krylov_tag& tag,
            const monitor_function& monitor)
      : a(matrix),
        x(solution),
        r(vector_like(b)),
        b_(b),
        monitor_(monitor),
        most_iterations_(tag.max_iterations()),
        b_norm_(real_value(norm_2(b))),
        goal_(std::max(tag.tolerance() * b_norm_, tag.abs_tolerance())) {}

  /// By which to multiply the cycle's corrections.
  [[nodiscard]] double scale() const { return scale_; }

  /// The iterations of this cycle so far.
  [[nodiscard]] std::size_t steps() const { return steps_; }

  /// Whether the last cycle was ended by the method's own choice, with more to do.
  [[nodiscard]] bool was_cut_short() const { return last_end_ == end::none; }

  [[nodiscard]] const solve_report& report() const { return report_; }

  /// For a method that minimises the residual. On a singular system with no solution, rounding
  /// drives it far along the null space while its estimate stays small. Such a cycle is taken back.
  void undo_worse_cycles() { cycle_start_.emplace(vector_like(x)); }

  /// Computes the true residual, and tells whether another cycle is to run.
  bool start_cycle() {
    if (b_norm_ == 0) {
      x.clear();
      report_.status = solve_status::converged;
      return false;
    }
    apply_operator(a, x, r);
    r = b_ - r;
    const double norm = real_value(norm_2(r));
    if (cycle_start_ && end_ != end::start && norm > 2 * scale_ * std::max(1.0, estimate_)) {
      x = *cycle_start_;
      report_.status = solve_status::stagnated;
      return false;
    }
    report_.residual = norm / b_norm_;
    if (const std::optional<solve_status> status = verdict(norm)) {
      report_.status = *status;
      return false;
    }
    // A later cycle has shown that the estimate runs ahead of the truth, so it aims lower.
    cycle_goal_ = std::min(goal_ / norm, end_ == end::goal ? 0.25 : 1.0);
    scale_ = norm;
    steps_ = next_look_ = 0;
    last_look_ = {};
    last_end_ = end_;
    end_ = end::none;
    r /= norm;
    if (cycle_start_) {
      *cycle_start_ = x;
    }
    return true;
  }

  /// Counts an iteration, unless it has broken down, and tells whether the cycle is to go on.
  /// \param estimate The norm of the cycle's residual. An infinity or NaN is a breakdown.
  bool advance(double estimate) {
    if (!std::isfinite(estimate)) {
      end_ = end::breakdown;
      return false;
    }
    estimate_ = estimate;
    ++steps_;
    ++report_.iterations;
    if (monitor_ && monitor_(report_.iterations, estimate * (scale_ / b_norm_))) {
      end_ = end::monitor;
    } else if (estimate <= cycle_goal_) {
      end_ = end::goal;
    }
    return end_ == end::none && report_.iterations < most_iterations_;
  }

  /// The same for a squared norm on the device. Waiting for it would cost as much as the rest of a
  /// small iteration, so that is skipped while the goal is clearly far off, unless for a monitor.
  /// \param enough An estimate at which to cut the cycle short.
  template <element T>
  bool advance(const scalar<T>& squared_estimate, double enough = 0) {
    if (steps_ + 1 < next_look_) {
      ++steps_;
      return ++report_.iterations < most_iterations_;
    }
    const double estimate = std::sqrt(real_value(squared_estimate));
    if (!advance(estimate) || estimate <= enough) {
      return false;
    }
    next_look_ = steps_ + (monitor_ ? 1 : steps_to_skip(estimate, std::max(cycle_goal_, enough)));
    last_look_ = {steps_, estimate};
    return true;
  }

 private:
  enum class end : std::uint8_t { start, none, goal, breakdown, monitor };

  /// A breakdown is final only at the start of a cycle. Later, a new residual may get past it.
  [[nodiscard]] std::optional<solve_status> verdict(double norm) const {
    if (!std::isfinite(norm) || (norm > goal_ && end_ == end::breakdown && steps_ == 0)) {
      return solve_status::broke_down;
    }
    if (norm <= goal_) {
      return solve_status::converged;
    }
    if (end_ == end::monitor) {
      return solve_status::stopped;
    }
    if (end_ == end::goal && last_end_ == end::goal && norm > 0.75 * scale_) {
      return solve_status::stagnated;
    }
    return report_.iterations < most_iterations_ ? std::nullopt
                                                 : std::optional(solve_status::out_of_iterations);
  }

  /// Half of what the best rate so far would need, and few beside those already taken, since
  /// convergence can come at once. It must by the step whose number is the size.
  [[nodiscard]] std::size_t steps_to_skip(double estimate, double goal) const {
    const double rate = std::max(
        {-std::log(estimate) / static_cast<double>(steps_),
         std::log(last_look_.estimate / estimate) / static_cast<double>(steps_ - last_look_.step),
         1e-9});
    const auto needed = static_cast<std::size_t>(std::min(std::log(estimate / goal) / rate, 32.0));
    return std::min({needed / 2, 1 + steps_ / 8, steps_ < r.size() ? r.size() - steps_ : SIZE_MAX});
  }

  struct look {
    std::size_t step = 0;
    double estimate = 1;
  };

  const Vector& b_;
  const monitor_function& monitor_;
  std::size_t most_iterations_;
  double b_norm_;
  double goal_;
  double scale_ = 0;
  double cycle_goal_ = 0;
  double estimate_ = 1;
  std::optional<Vector> cycle_start_;
  std::size_t steps_ = 0;
  std::size_t next_look_ = 0;
  look last_look_;
  end end_ = end::start;
  end last_end_ = end::start;
  solve_report report_;
};

}  // namespace perch::detail
