/// \file
/// A linear system in units that keep a solver's inner products in range. An ordinary system
/// keeps its own units, and its solver works on the caller's vectors.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/fuse.hpp>
#include <perch/solvers/krylov/problem.hpp>
#include <perch/solvers/measured_product.hpp>
#include <perch/solvers/powers_of_two.hpp>
#include <perch/solvers/scaled_operator.hpp>

#include <optional>

namespace perch::detail::iterative {

/// The shifts for the parts of a system, and what came to light in measuring them.
struct system_units {
  int right = 0;
  int matrix = 0;
  int preconditioner = 0;
  double right_norm = 0;   ///< After its shift.
  bool is_finite = false;  ///< Whether the right side is, and its product with the matrix.
};

/// \param working The element type in which the method iterates.
inline system_units measure_units(const problem& posed, element_type working) {
  const wide_norm b_norm = wide_norm_of(posed.b);
  system_units units{.right = shift_to_one(b_norm.exponent(), working),
                     .right_norm = b_norm.shifted};
  if (!is_finite(units.right_norm) || units.right_norm == 0) {
    return units;
  }
  std::optional<any_vector> shifted_b;
  if (units.right != 0) {
    shifted_b.emplace(posed.b.like()) = times_power_of_two(posed.b, units.right);
    units.right_norm = real_value(norm_2(*shifted_b));
  }
  const any_vector& probe = shifted_b ? *shifted_b : posed.b;
  const auto shift_for = [&](const wide_norm& result) {
    return shift_to_one(result.exponent() - b_norm.exponent() - units.right, working);
  };

  const wide_norm product = norm_of_product(posed.a, probe);
  units.is_finite = is_finite(product.shifted);
  units.matrix = shift_for(product);
  // A preconditioner is about the inverse, so it is worth measuring only beside an extreme matrix.
  // That is then measured on its result, since a few huge rows may cancel between them.
  if (!posed.m.is_identity && units.matrix != 0) {
    units.preconditioner = shift_for(measure(probe.type(), [&](int shift) {
      return real_value(norm_2(scaled_preconditioner(posed.m, shift).stored(probe)));
    }));
    scaled_preconditioner m(posed.m, units.preconditioner);
    units.matrix = shift_for(norm_of_product(posed.a, m.stored(probe)));
  }
  return units;
}

class scaled_system {
 public:
  const system_units units;
  scaled_operator a;

  scaled_system(const problem& posed, element_type working)
      : units(measure_units(posed, working)),
        a(posed.a, units.matrix),
        b_(times_power_of_two(posed.b, units.right)),
        solution_(posed.x) {
    if (solution_shift() != 0) {
      guess_.emplace(solution_.like()) = solution_;
      shifted_x_.emplace(solution_.like()) = times_power_of_two(solution_, solution_shift());
    }
  }

  /// The solution so far, in these units.
  any_vector& x() { return shifted_x_ ? *shifted_x_ : solution_; }

  /// Writes the residual of `x()` to `r`, and returns its norm.
  double residual(any_vector& r) {
    fuse([&] {
      a.multiply_precisely(x(), r);
      r = b_ - r;
    });
    return norm_of(r);
  }

  /// The same for an `x()` of zero, which needs no product.
  double residual_of_zero(any_vector& r) const {
    r = b_;
    return norm_of(r);
  }

  [[nodiscard]] bool has_finite_guess() const { return is_finite(wide_norm_of(solution_).shifted); }

  void clear_guess() {
    solution_.clear();
    if (guess_) {
      guess_->clear();
      x().clear();
    }
  }

  /// Writes `x()` to the caller's vector, in the caller's units.
  void publish() {
    if (shifted_x_) {
      solution_ = times_power_of_two(*shifted_x_, -solution_shift());
    }
  }

  /// Publishes `x()`, and reads it back with whatever the ends of the range did to it.
  /// \return Whether that may have changed it.
  bool publish_and_read_back() {
    publish();
    if (shifted_x_) {
      *shifted_x_ = times_power_of_two(solution_, solution_shift());
    }
    return shifted_x_.has_value();
  }

  /// Takes back what was published.
  void restore_guess() {
    if (guess_) {
      solution_ = *guess_;
    }
  }

 private:
  /// The first cycle takes it as the later ones do. So a guess of zero gives the same steps as
  /// none, and a restart finds its scratch memory in the pool.
  static double norm_of(const any_vector& r) { return real_value(norm_2(r)); }

  [[nodiscard]] int solution_shift() const { return units.right - units.matrix; }

  any_expression b_;
  any_vector& solution_;
  std::optional<any_vector> shifted_x_;
  std::optional<any_vector> guess_;
};

}  // namespace perch::detail::iterative
