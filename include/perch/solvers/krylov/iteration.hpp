/// \file
/// What a method of your own is given: the system, and the logic that stops Perch's solvers.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/scalar.hpp>
#include <perch/solvers/krylov/problem.hpp>
#include <perch/solvers/tags.hpp>
#include <perch/solvers/untyped/values.hpp>

#include <concepts>
#include <cstddef>
#include <functional>

namespace perch {
namespace detail::iterative {

/// `perch::iteration` without its type of vector.
class any_iteration {
 public:
  [[nodiscard]] virtual any_vector& residual() = 0;
  [[nodiscard]] virtual std::size_t steps() const = 0;
  virtual bool start_cycle() = 0;
  virtual void multiply(const any_vector& x, any_vector& y) = 0;
  virtual void precondition(const any_vector& r, any_vector& z) = 0;
  virtual void repeat(const std::function<void()>& step, std::size_t most_steps) = 0;
  virtual void take_step(const any_expression& correction, const any_scalar& squared_norm) = 0;
  virtual void correct(const any_expression& correction) = 0;
  virtual bool advance(double residual_norm) = 0;
  virtual void break_down() = 0;

 protected:
  any_iteration() = default;
  ~any_iteration() = default;
};

PERCH_DECL solve_report run_own_method(const solver_tag& tag, const problem& posed,
                                       const std::function<void(any_iteration&)>& method);

}  // namespace detail::iterative

/// A linear system on its way to a solution, as the member `run` of a `solver_tag` gets it. The
/// method supplies the steps. This keeps the guess, the tolerances, the monitor and the report.
///
/// The method works in cycles. Each solves `prod(A, correction) = residual()` from a correction of
/// zero, in units in which that residual has norm 1. The method's own estimate merely ends a cycle,
/// and only the true residual ends the iteration.
template <class Vector>
class iteration {
  using any_vector = detail::iterative::any_vector;

 public:
  using vector_type = Vector;
  using value_type = detail::value_of<Vector>;

  /// \cond
  explicit iteration(detail::iterative::any_iteration& untyped) : untyped_(untyped) {}
  /// \endcond

  /// Computes the true residual, and tells whether another cycle is to run. A cycle that takes no
  /// step counts as a breakdown.
  [[nodiscard]] bool start_cycle() { return untyped_.start_cycle(); }

  /// The same vector in every cycle. The method may change its elements.
  [[nodiscard]] Vector& residual() { return untyped_.residual().template as<Vector>(); }

  /// The iterations of this cycle that have been counted.
  [[nodiscard]] std::size_t steps() const { return untyped_.steps(); }

  /// `y = prod(A, x)`, for any kind of operator. Both are distinct vectors like `residual()`.
  void multiply(const Vector& x, Vector& y) {
    any_vector product = any_vector::referring_to(y);
    untyped_.multiply(any_vector::referring_to(x), product);
  }

  /// Sets `z` to the preconditioner's result for `r`, or to `r` if there is none.
  void precondition(const Vector& r, Vector& z) {
    any_vector result = any_vector::referring_to(z);
    untyped_.precondition(any_vector::referring_to(r), result);
  }

  /// \name For a method whose scalars stay on the device
  /// \{

  /// Runs `step` until the cycle ends, or has taken `most_steps`. The step is recorded if the
  /// operator and the preconditioner allow, and else fused, so it must be fit for `record`. It may
  /// run a few more times than it is counted, and then corrects nothing.
  template <std::invocable Step>
  void repeat(const Step& step, std::size_t most_steps = SIZE_MAX) {
    untyped_.repeat(std::cref(step), most_steps);
  }

  /// Adds to the solution. A `step` of `repeat` calls this once.
  /// \param squared_norm The inner product with itself of the residual that this leaves.
  template <vector_operand X>
  void take_step(const X& correction, const scalar<value_type>& squared_norm) {
    untyped_.take_step(untyped(correction), detail::iterative::any_scalar(tensor_of(squared_norm)));
  }
  /// \}

  /// \name For a method that needs the host in every step
  /// \{

  /// Adds to the solution, but for any element that is infinite or NaN.
  template <vector_operand X>
  void correct(const X& correction) {
    untyped_.correct(untyped(correction));
  }

  /// Counts an iteration, calls the monitor, and tells whether the cycle is to go on.
  /// \param residual_norm An estimate. An infinity or NaN is a breakdown.
  [[nodiscard]] bool advance(double residual_norm) { return untyped_.advance(residual_norm); }

  /// Tells that the method cannot go on with this cycle, and is about to leave it.
  void break_down() { untyped_.break_down(); }
  /// \}

 private:
  template <class X>
  static detail::iterative::any_expression untyped(const X& x) {
    return detail::iterative::untyped(detail::as_argument<value_type>(x));
  }

  detail::iterative::any_iteration& untyped_;
};

}  // namespace perch
