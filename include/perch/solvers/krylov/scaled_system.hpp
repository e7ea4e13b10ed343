/// \file
/// A linear system in units that keep a solver's inner products in range. An ordinary system
/// keeps its own units, and its solver works on the caller's vectors.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/reductions.hpp>
#include <perch/solvers/powers_of_two.hpp>
#include <perch/solvers/scaled_operator.hpp>
#include <perch/solvers/steps.hpp>
#include <perch/solvers/tags.hpp>

#include <concepts>
#include <optional>

namespace perch::detail {

/// The shifts for the parts of a system, and what came to light in measuring them.
struct system_units {
  int right = 0;
  int matrix = 0;
  int preconditioner = 0;
  double right_norm = 0;   ///< After its shift.
  bool is_finite = false;  ///< Whether the right side is, and its product with the matrix.
};

/// \tparam Working The element type in which the method iterates.
template <element Working, class Operator, class Vector, class M>
system_units measure_units(const Operator& a, const Vector& b, const M& m) {
  const wide_norm b_norm = wide_norm_of(b);
  system_units units{.right = shift_to_one<Working>(b_norm.exponent()),
                     .right_norm = b_norm.shifted};
  if (!is_finite(units.right_norm) || units.right_norm == 0) {
    return units;
  }
  std::optional<Vector> shifted_b;
  if (units.right != 0) {
    shifted_b.emplace(vector_like(b)) = times_power_of_two(b, units.right);
    units.right_norm = real_value(norm_2(*shifted_b));
  }
  const Vector& probe = shifted_b ? *shifted_b : b;
  const auto shift_for = [&](const wide_norm& result) {
    return shift_to_one<Working>(result.exponent() - b_norm.exponent() - units.right);
  };

  const wide_norm product = norm_of_product(a, probe);
  units.is_finite = is_finite(product.shifted);
  units.matrix = shift_for(product);
  if constexpr (!std::same_as<M, no_precond>) {
    // A preconditioner is about the inverse, so it is worth measuring only beside an extreme
    // matrix. That is then measured on its result, since a few huge rows may cancel between them.
    if (units.matrix != 0) {
      units.preconditioner = shift_for(measure<value_of<Vector>>([&](int shift) {
        return real_value(norm_2(preconditioned<M, Vector>(m, shift)(probe)));
      }));
      preconditioned<M, Vector> precondition(m, units.preconditioner);
      units.matrix = shift_for(norm_of_product(a, precondition(probe)));
    }
  }
  return units;
}

/// The units for a method that iterates in the system's own type.
template <class Operator, class Vector, class M>
system_units units_for(const krylov_tag& /*tag*/, const Operator& a, const Vector& b, const M& m) {
  return measure_units<value_of<Vector>>(a, b, m);
}

template <class Operator, class Vector>
class scaled_system {
 public:
  const system_units units;
  scaled_operator<Operator, Vector> a;

  scaled_system(const Operator& matrix, const Vector& b, Vector& solution,
                const system_units& chosen)
      : units(chosen), a(matrix, chosen.matrix), b_(b), solution_(solution) {
    if (solution_shift() != 0) {
      guess_.emplace(solution);
      shifted_x_.emplace(vector_like(solution)) = times_power_of_two(solution, solution_shift());
    }
  }

  /// The solution so far, in these units.
  Vector& x() { return shifted_x_ ? *shifted_x_ : solution_; }

  /// Writes the residual of `x()` to `r`, and returns its norm.
  double residual(Vector& r) {
    a.multiply(x(), r);
    if (units.right == 0) {
      r = b_ - r;
    } else {
      r = times_power_of_two(b_, units.right) - r;
    }
    return real_value(norm_2(r));
  }

  /// The same for an `x()` of zero, which needs no product.
  double residual_of_zero(Vector& r) const {
    if (units.right == 0) {
      r = b_;
    } else {
      r = times_power_of_two(b_, units.right);
    }
    return units.right_norm;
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
  [[nodiscard]] int solution_shift() const { return units.right - units.matrix; }

  const Vector& b_;
  Vector& solution_;
  std::optional<Vector> shifted_x_;
  std::optional<Vector> guess_;
};

}  // namespace perch::detail
