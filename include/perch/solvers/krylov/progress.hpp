/// \file
/// What all the solvers share: when to stop, when to start again, and the report.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/solvers/krylov/problem.hpp>
#include <perch/solvers/krylov/scaled_system.hpp>
#include <perch/solvers/powers_of_two.hpp>
#include <perch/solvers/scaled_operator.hpp>
#include <perch/solvers/tags.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>

namespace perch::detail::iterative {

/// The root of a square that a device has computed, unless that is negative, infinite or NaN.
inline std::optional<double> checked_root(double square) {
  return is_finite(square) && square >= 0 ? std::optional(std::sqrt(square)) : std::nullopt;
}

/// Of the iterates whose true residual is known, the one with the least.
class best_iterate {
 public:
  best_iterate(const any_vector& like, double residual_of_zero)
      : x_(like.like()), residual_(residual_of_zero) {}

  [[nodiscard]] double residual() const { return residual_; }
  [[nodiscard]] std::size_t iteration() const { return iteration_; }

  /// A gain within rounding does not count: it may come with a huge step along the null space.
  [[nodiscard]] bool is_beaten_by(double residual) const {
    return is_finite(residual) && residual < residual_ * (1 - 16 * epsilon_of(x_.type()));
  }

  void keep(const any_vector& x, double residual, std::size_t iteration) {
    x_ = x;
    is_zero_ = false;
    residual_ = residual;
    iteration_ = iteration;
  }

  void copy_to(any_vector& x) const {
    if (is_zero_) {
      x.clear();
    } else {
      x = x_;
    }
  }

 private:
  any_vector x_;
  bool is_zero_ = true;
  double residual_;
  std::size_t iteration_ = 0;
};

/// A system on its way to a solution, in cycles. Each starts from the true residual, and only that
/// ends the iteration: a method's own estimate merely ends a cycle. A failure leaves the best
/// iterate that is known, which at worst is the guess.
///
/// A cycle solves for a correction, with a residual of norm 1, so that its inner products neither
/// overflow nor underflow as the residual falls.
class progress {
  scaled_system system_;

 public:
  scaled_operator& a = system_.a;
  any_vector& x = system_.x();
  any_vector r = x.like();  ///< At the start of a cycle, the residual over `scale()`.

  progress(const problem& posed, const solver_tag& tag) : progress(posed, tag, posed.x.type()) {}

  /// \param working The element type in which the method iterates.
  progress(const problem& posed, const solver_tag& tag, element_type working)
      : system_(posed, working),
        posed_(posed),
        start_(posed.start),
        most_iterations_(tag.max_iterations()),
        epsilon_(epsilon_of(posed.x.type())),
        b_norm_(system_.units.right_norm),
        goal_(std::max(tag.tolerance() * b_norm_,
                       std::ldexp(tag.abs_tolerance(), system_.units.right))),
        best_(x, b_norm_) {}

  /// The preconditioner, in the units of `a`.
  [[nodiscard]] scaled_preconditioner preconditioner() const {
    return {posed_.m, system_.units.preconditioner};
  }

  /// By which to multiply the cycle's corrections.
  [[nodiscard]] double scale() const { return scale_; }

  /// The norm of the cycle's residual at which that ends.
  [[nodiscard]] double cycle_goal() const { return cycle_goal_; }

  /// The iterations of this cycle so far.
  [[nodiscard]] std::size_t steps() const { return steps_; }
  [[nodiscard]] std::size_t steps_left() const { return most_iterations_ - report_.iterations; }

  [[nodiscard]] bool is_monitored() const { return static_cast<bool>(posed_.monitor); }

  /// Whether the last cycle was ended by the method's own choice, with more to do.
  [[nodiscard]] bool was_cut_short() const { return last_end_ == end::none; }

  [[nodiscard]] const solve_report& report() const { return report_; }

  /// For a method that minimises the residual, so that a cycle without a gain is a bad sign.
  void expect_steady_gains() { minimises_ = true; }

  /// A method whose residual can rise lends a vector, whose value it does not need across
  /// `advance`.
  void lend(any_vector& spare) { spare_ = &spare; }

  /// Computes the true residual, and tells whether another cycle is to run.
  bool start_cycle() {
    if (has_ended_) {
      return false;
    }
    if (is_finite(b_norm_) && b_norm_ == 0) {
      x.clear();
      report_.status = solve_status::converged;
      has_ended_ = true;
      return false;
    }
    const double norm = end_ == end::start ? first_residual() : later_residual();
    if (const std::optional<solve_status> status = verdict(norm)) {
      finish(*status, norm);
      has_ended_ = true;
      return false;
    }
    if (best_.is_beaten_by(norm) || (end_ == end::start && start_ == starting_point::guess)) {
      best_.keep(x, norm, report_.iterations);
    }
    // A later cycle has shown that the estimate runs ahead of the truth, so it aims lower.
    cycle_goal_ = std::min(goal_ / norm, end_ == end::goal ? 0.25 : 1.0);
    scale_ = norm;
    least_estimate_ = 1;
    steps_ = 0;
    last_end_ = end_;
    end_ = end::none;
    r = r / norm;
    return true;
  }

  /// Adds a correction, in the units of the cycle, to `x`.
  void correct(const any_expression& correction) { x += finite_part(scale_ * correction); }

  /// Counts iterations whose residuals are not looked at.
  void skip(std::size_t steps) {
    steps_ += steps;
    report_.iterations += steps;
  }

  /// Counts an iteration, unless it has broken down, and tells whether the cycle is to go on.
  /// \param estimate The norm of the cycle's residual. None, an infinity or NaN is a breakdown.
  bool advance(std::optional<double> estimate) {
    if (!estimate || !is_finite(*estimate)) {
      break_down();
      return false;
    }
    estimate_ = *estimate;
    skip(1);
    watch_for_rebound();
    if (is_monitored() && is_stopped_by_monitor()) {
      stop();
    } else if (estimate_ <= cycle_goal_) {
      reach_goal();
    }
    return end_ == end::none && report_.iterations < most_iterations_;
  }

  /// Ends the cycle, unless it has ended, because its estimate meets `cycle_goal()`.
  void reach_goal() { end_ = end_ == end::none ? end::goal : end_; }

  /// Ends the cycle for a division by zero, an overflow or NaN.
  void break_down() { end_ = end::breakdown; }

  /// Ends the cycle because no direction is left that would lower the residual.
  void run_out_of_directions() { end_ = end::no_direction; }

  /// Ends the cycle, and with it the iteration.
  void stop() { end_ = end::stop; }

  /// Keeps `x` if it is the best so far, for a method that may be about to spoil it.
  /// \param spare Is overwritten.
  void checkpoint(any_vector& spare) {
    if (const double norm = system_.residual(spare); best_.is_beaten_by(norm)) {
      best_.keep(x, norm, report_.iterations);
    }
  }

 private:
  enum class end : std::uint8_t { start, none, goal, breakdown, no_direction, stop };

  /// A guess gives way to zero if it is so far off that `b` is lost in rounding beside its product.
  double first_residual() {
    if (start_ == starting_point::guess || !system_.units.is_finite) {
      guess_norm_ = system_.residual(r);
      const bool is_of_use = is_finite(guess_norm_) && guess_norm_ * epsilon_ <= b_norm_;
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
    const bool has_taken_no_step = (end_ == end::breakdown || end_ == end::none) && steps_ == 0;
    const bool has_solved_nothing = report_.iterations == 0 && norm >= b_norm_;
    if (has_taken_no_step || (end_ == end::no_direction && has_solved_nothing)) {
      return solve_status::broke_down;
    }
    if (end_ == end::stop) {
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
    const bool has_diverged = norm * std::sqrt(epsilon_) > best;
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
    if (estimate_ > rebound * least_estimate_ && estimate_ < 1 && spare_ != nullptr) {
      checkpoint(*spare_);
      least_estimate_ = 1;
    }
    if (estimate_ * scale_ * rebound < best_.residual()) {
      least_estimate_ = std::min(least_estimate_, estimate_);
    }
  }

  bool is_stopped_by_monitor() {
    system_.publish();
    return posed_.monitor(report_.iterations, estimate_ * (scale_ / b_norm_));
  }

  const problem& posed_;
  starting_point start_;
  std::size_t most_iterations_;
  double epsilon_;
  double b_norm_;
  double goal_;
  double guess_norm_ = 0;
  best_iterate best_;
  any_vector* spare_ = nullptr;
  bool minimises_ = false;
  bool has_ended_ = false;
  std::size_t setbacks_ = 0;  ///< The cycles in a row that should have gained, and did not.

  double scale_ = 0;
  double cycle_goal_ = 0;
  double estimate_ = 1;
  double least_estimate_ = 1;
  std::size_t steps_ = 0;
  end end_ = end::start;
  end last_end_ = end::start;
  solve_report report_;
};

}  // namespace perch::detail::iterative
