/// \file
/// What all the solvers share: when to stop, when to start again, and the report.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/reductions.hpp>
#include <perch/solvers/krylov/best_iterate.hpp>
#include <perch/solvers/krylov/scaled_system.hpp>
#include <perch/solvers/powers_of_two.hpp>
#include <perch/solvers/scaled_operator.hpp>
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

/// Whether a solver's vector holds a guess, or is known to be zero.
enum class starting_point : std::uint8_t { zero, guess };

/// The root of a square that a device has computed, unless that is negative, infinite or NaN.
inline std::optional<double> checked_root(double square) {
  return is_finite(square) && square >= 0 ? std::optional(std::sqrt(square)) : std::nullopt;
}

/// A system on its way to a solution, in cycles. Each starts from the true residual, and only that
/// ends the iteration: a method's own estimate merely ends a cycle. A failure leaves the best
/// iterate that is known, which at worst is the guess.
///
/// A cycle solves for a correction, with a residual of norm 1, so that its inner products neither
/// overflow nor underflow as the residual falls.
template <class Operator, class Vector>
class iteration {
  static constexpr double epsilon = epsilon_of<value_of<Vector>>;

 public:
  scaled_operator<Operator, Vector>& a;
  Vector& x;
  Vector r;  ///< At the start of a cycle, the residual over `scale()`. The method may change it.

  iteration(scaled_system<Operator, Vector>& system, starting_point start, const krylov_tag& tag,
            const monitor_function& monitor)
      : a(system.a),
        x(system.x()),
        r(vector_like(x)),
        system_(system),
        start_(start),
        monitor_(monitor),
        most_iterations_(tag.max_iterations()),
        b_norm_(system.units.right_norm),
        goal_(std::max(tag.tolerance() * b_norm_,
                       std::ldexp(tag.abs_tolerance(), system.units.right))),
        best_(b_norm_) {}

  /// The shift with which the preconditioner suits `a`.
  [[nodiscard]] int preconditioner_shift() const { return system_.units.preconditioner; }

  /// By which to multiply the cycle's corrections.
  [[nodiscard]] double scale() const { return scale_; }

  /// The iterations of this cycle so far.
  [[nodiscard]] std::size_t steps() const { return steps_; }

  /// Whether the last cycle was ended by the method's own choice, with more to do.
  [[nodiscard]] bool was_cut_short() const { return last_end_ == end::none; }

  [[nodiscard]] const solve_report& report() const { return report_; }

  /// For a method that minimises the residual, so that a cycle without a gain is a bad sign.
  void expect_steady_gains() { minimises_ = true; }

  /// Computes the true residual, and tells whether another cycle is to run.
  bool start_cycle() {
    if (is_finite(b_norm_) && b_norm_ == 0) {
      x.clear();
      report_.status = solve_status::converged;
      return false;
    }
    const double norm = end_ == end::start ? first_residual() : later_residual();
    if (const std::optional<solve_status> status = verdict(norm)) {
      finish(*status, norm);
      return false;
    }
    if (best_.is_beaten_by(norm) || (end_ == end::start && start_ == starting_point::guess)) {
      best_.keep(x, norm, report_.iterations);
    }
    // A later cycle has shown that the estimate runs ahead of the truth, so it aims lower.
    cycle_goal_ = std::min(goal_ / norm, end_ == end::goal ? 0.25 : 1.0);
    scale_ = norm;
    least_estimate_ = 1;
    steps_ = next_look_ = 0;
    last_look_ = {};
    last_end_ = end_;
    end_ = end::none;
    r /= norm;
    return true;
  }

  /// Counts an iteration, unless it has broken down, and tells whether the cycle is to go on.
  /// \param estimate The norm of the cycle's residual. None, an infinity or NaN is a breakdown.
  bool advance(std::optional<double> estimate) {
    if (!estimate || !is_finite(*estimate)) {
      break_down();
      return false;
    }
    estimate_ = *estimate;
    ++steps_;
    ++report_.iterations;
    watch_for_rebound();
    if (monitor_ && is_stopped_by_monitor()) {
      end_ = end::monitor;
    } else if (estimate_ <= cycle_goal_) {
      end_ = end::goal;
    }
    return end_ == end::none && report_.iterations < most_iterations_;
  }

  /// The same for a squared norm on the device. Waiting for it would cost as much as the rest of a
  /// small iteration, so that is skipped while the goal is clearly far off, unless for a monitor.
  /// \param enough An estimate at which to cut the cycle short.
  template <element T>
  bool advance_by_square(const scalar<T>& squared_estimate, double enough = 0) {
    if (steps_ + 1 < next_look_ && report_.iterations + 1 < most_iterations_) {
      ++steps_;
      ++report_.iterations;
      return true;
    }
    if (!advance(checked_root(real_value(squared_estimate))) || estimate_ <= enough) {
      return false;
    }
    next_look_ = steps_ + (monitor_ ? 1 : steps_to_skip(std::max(cycle_goal_, enough)));
    last_look_ = {steps_, estimate_};
    return true;
  }

  /// Ends the cycle for a division by zero, an overflow or NaN.
  void break_down() { end_ = end::breakdown; }

  /// Ends the cycle because no direction is left that would lower the residual.
  void run_out_of_directions() { end_ = end::no_direction; }

  /// Keeps `x` if it is the best so far, for a method that may be about to spoil it.
  void checkpoint() {
    Vector residual = vector_like(x);
    if (const double norm = system_.residual(residual); best_.is_beaten_by(norm)) {
      best_.keep(x, norm, report_.iterations);
    }
  }

 private:
  enum class end : std::uint8_t { start, none, goal, breakdown, no_direction, monitor };

  /// A guess gives way to zero if it is so far off that `b` is lost in rounding beside its product.
  double first_residual() {
    if (start_ == starting_point::guess || !system_.units.is_finite) {
      guess_norm_ = system_.residual(r);
      const bool is_of_use = is_finite(guess_norm_) && guess_norm_ * epsilon <= b_norm_;
      if (is_of_use || !system_.units.is_finite || !system_.has_finite_guess()) {
        return guess_norm_;
      }
      system_.clear_guess();
      start_ = starting_point::zero;
    }
    return guess_norm_ = system_.residual_of_zero(r);
  }

  double later_residual() {
    const double norm = system_.residual(r);
    const bool should_have_gained = minimises_ || end_ == end::breakdown;
    setbacks_ = should_have_gained && !best_.is_beaten_by(norm) ? setbacks_ + 1 : 0;
    return norm;
  }

  /// A breakdown is final only at the start of a cycle. Later, a new residual may get past it.
  [[nodiscard]] std::optional<solve_status> verdict(double norm) const {
    if (!is_finite(norm)) {
      return solve_status::broke_down;
    }
    if (norm <= goal_) {
      return solve_status::converged;
    }
    const bool has_solved_nothing = report_.iterations == 0 && norm >= b_norm_;
    if ((end_ == end::breakdown && steps_ == 0) ||
        (end_ == end::no_direction && has_solved_nothing)) {
      return solve_status::broke_down;
    }
    if (end_ == end::monitor) {
      return solve_status::stopped;
    }
    if (end_ != end::start && has_stagnated(norm)) {
      return solve_status::stagnated;
    }
    if (report_.iterations < most_iterations_) {
      return std::nullopt;
    }
    return end_ != end::start && is_hopeless(norm) ? solve_status::stagnated
                                                   : solve_status::out_of_iterations;
  }

  [[nodiscard]] bool has_stagnated(double norm) const {
    const bool is_at_rounding = end_ == end::goal && last_end_ == end::goal && norm > 0.75 * scale_;
    const bool is_at_least_squares = end_ == end::no_direction && setbacks_ > 0;
    // Without a solution, rounding drives `x` along the null space while the estimate stays small.
    const bool has_drifted = minimises_ && norm > 2 * scale_ * std::max(1.0, estimate_);
    return is_at_rounding || is_at_least_squares || has_drifted || setbacks_ >= 3;
  }

  /// Whether more iterations would not have helped. The residual of CG can rise on the way, but
  /// only by the root of the condition number, and with its estimate in step.
  [[nodiscard]] bool is_hopeless(double norm) const {
    constexpr std::size_t patience = 10;
    const double best = best_.residual();
    const bool has_had_time =
        best_.iteration() > 0 && report_.iterations >= best_.iteration() + patience;
    if (has_had_time && std::abs(norm - best) < 1e-4 * best) {
      return true;
    }
    const bool has_diverged = norm * std::sqrt(epsilon) > best;
    const bool has_lost_track = std::abs(norm - estimate_ * scale_) > 0.01 * best;
    return norm > best && (has_diverged || has_lost_track || (minimises_ && has_had_time));
  }

  void finish(solve_status status, double norm) {
    if (end_ != end::start) {
      const bool has_failed = status != solve_status::converged && status != solve_status::stopped;
      if (has_failed && !best_.is_beaten_by(norm)) {
        best_.copy_to(x);
        norm = best_.residual();
      }
      if (system_.publish_and_read_back()) {
        judge_published(status, norm);
        return;
      }
    }
    conclude(status, norm);
  }

  /// In the caller's units the solution may have overflowed, or lost digits to underflow.
  void judge_published(solve_status status, double norm_before) {
    const double norm = system_.residual(r);
    if (is_finite(norm) && norm <= goal_) {
      conclude(solve_status::converged, norm);
    } else if (is_finite(norm) && norm <= std::max(norm_before, guess_norm_)) {
      conclude(status == solve_status::converged ? solve_status::stagnated : status, norm);
    } else {
      system_.restore_guess();
      conclude(is_finite(norm) ? solve_status::stagnated : solve_status::broke_down, guess_norm_);
    }
  }

  void conclude(solve_status status, double norm) {
    report_.status = status;
    report_.residual = is_finite(norm) ? norm / b_norm_ : norm;
  }

  /// On a singular system CG and BiCGStab can come close to a solution, and then leave it for good.
  void watch_for_rebound() {
    constexpr double rebound = 100;
    if (estimate_ > rebound * least_estimate_ && estimate_ < 1) {
      checkpoint();
      least_estimate_ = 1;
    }
    if (estimate_ * scale_ * rebound < best_.residual()) {
      least_estimate_ = std::min(least_estimate_, estimate_);
    }
  }

  bool is_stopped_by_monitor() {
    system_.publish();
    return monitor_(report_.iterations, estimate_ * (scale_ / b_norm_));
  }

  /// Half of what the best rate so far would need, and few beside those already taken, since
  /// convergence can come at once. It must by the step whose number is the size.
  [[nodiscard]] std::size_t steps_to_skip(double goal) const {
    const double rate = std::max(
        {-std::log(estimate_) / static_cast<double>(steps_),
         std::log(last_look_.estimate / estimate_) / static_cast<double>(steps_ - last_look_.step),
         1e-9});
    const double distance = std::log(estimate_ / std::max(goal, 1e-100 * estimate_));
    const auto needed = static_cast<std::size_t>(std::min(distance / rate, 32.0));
    return std::min({needed / 2, 1 + steps_ / 8, steps_ < r.size() ? r.size() - steps_ : SIZE_MAX});
  }

  struct look {
    std::size_t step = 0;
    double estimate = 1;
  };

  scaled_system<Operator, Vector>& system_;
  starting_point start_;
  const monitor_function& monitor_;
  std::size_t most_iterations_;
  double b_norm_;
  double goal_;
  double guess_norm_ = 0;
  best_iterate<Vector> best_;
  bool minimises_ = false;
  std::size_t setbacks_ = 0;  ///< The cycles in a row that should have gained, and did not.

  double scale_ = 0;
  double cycle_goal_ = 0;
  double estimate_ = 1;
  double least_estimate_ = 1;
  std::size_t steps_ = 0;
  std::size_t next_look_ = 0;
  look last_look_;
  end end_ = end::start;
  end last_end_ = end::start;
  solve_report report_;
};

}  // namespace perch::detail
