/// \file
/// Runs the user's own method on the logic of Perch's.
#pragma once

#include <perch/solvers/krylov/iteration.hpp>
#include <perch/solvers/krylov/progress.hpp>
#include <perch/solvers/krylov/stepper.hpp>

#include <cstddef>
#include <functional>
#include <utility>

namespace perch::detail::iterative {

/// Unlike Perch's own methods, the user's may make its calls in a wrong order.
class checked_iteration final : public any_iteration {
 public:
  checked_iteration(const problem& posed, const solver_tag& tag) : system_(posed, tag) {
    system_.lend(spare_);
  }

  [[nodiscard]] any_vector& residual() override { return system_.r; }
  [[nodiscard]] std::size_t steps() const override { return system_.steps(); }
  void multiply(const any_vector& x, any_vector& y) override { system_.a.multiply(x, y); }
  void precondition(const any_vector& r, any_vector& z) override { m_.apply(r, z); }

  bool start_cycle() override {
    require(now_ != phase::repeating, "start_cycle cannot be called from the step of repeat");
    const bool has_started = system_.start_cycle();
    now_ = has_started ? phase::stepping : phase::outside;
    return has_started;
  }

  void repeat(const std::function<void()>& step, std::size_t most_steps) override {
    require(now_ == phase::stepping && system_.steps() == 0,
            "repeat needs a cycle that has just been started");
    now_ = phase::repeating;
    steps_.repeat(step, {.most_steps = at_least_one(most_steps, "the steps of a cycle")});
    now_ = phase::ended;
  }

  void take_step(const any_expression& correction, const any_scalar& squared_norm) override {
    require(now_ == phase::repeating, "take_step belongs in the step of repeat");
    require(!squared_norm.elements().at.empty(), "take_step needs a norm that has been computed");
    steps_.take_step(system_.x, system_.scale() * correction, squared_norm);
  }

  void correct(const any_expression& correction) override {
    require(now_ == phase::stepping || now_ == phase::ended,
            "correct needs a cycle, and cannot be called from the step of repeat");
    system_.correct(correction);
  }

  bool advance(double residual_norm) override {
    require(now_ == phase::stepping, "advance needs a cycle that goes on, outside of repeat");
    const bool goes_on = system_.advance(residual_norm);
    now_ = goes_on ? phase::stepping : phase::ended;
    return goes_on;
  }

  void break_down() override {
    require(now_ == phase::stepping, "break_down needs a cycle that goes on, outside of repeat");
    system_.break_down();
    now_ = phase::ended;
  }

  /// A method that has returned early has stopped, and is judged by its true residual all the same.
  solve_report finish() {
    do {
      if (now_ != phase::outside) {
        system_.stop();
      }
      now_ = phase::stepping;
    } while (system_.start_cycle());
    return system_.report();
  }

 private:
  enum class phase : std::uint8_t { outside, stepping, repeating, ended };

  static void require(bool holds, const char* rule) {
    if (!holds) {
      fail<error>({rule});
    }
  }

  progress system_;
  scaled_preconditioner m_ = system_.preconditioner();
  stepper steps_{system_, system_.a, m_, system_.r};
  any_vector spare_ = system_.r.like();
  phase now_ = phase::outside;
};

PERCH_DECL solve_report run_own_method(const solver_tag& tag, const problem& posed,
                                       const std::function<void(any_iteration&)>& method) {
  checked_iteration system(posed, tag);
  method(system);
  return system.finish();
}

}  // namespace perch::detail::iterative
