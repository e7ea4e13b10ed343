/// \file
/// An operator times a power of two.
#pragma once

#include <perch/reductions.hpp>
#include <perch/solvers/powers_of_two.hpp>
#include <perch/solvers/steps.hpp>

#include <optional>

namespace perch::detail {

/// Without a shift it is the operator itself, at no cost.
template <class Operator, class Vector>
class scaled_operator {
 public:
  scaled_operator(const Operator& a, int shift) : a_(a), shift_(shift), power_(shift) {}

  [[nodiscard]] const Operator& unscaled() const { return a_; }
  [[nodiscard]] int shift() const { return shift_; }

  /// Writes the product with `x` to `y`, and then takes the `dots`.
  template <class... Dots>
  void multiply(const Vector& x, Vector& y, const Dots&... dots) {
    if (shift_ == 0) {
      apply_operator(a_, x, y, dots...);
    } else if constexpr (requires { requires vector_operand<decltype(prod(a_, x))>; }) {
      update_with_dots(y, power_.after * prod(a_, scaled_input(x)), dots...);
    } else {
      apply_operator(a_, scaled_input(x), y);
      y *= power_.after;
      ((dots.result = inner_prod(dots.x, dots.y)), ...);
    }
  }

 private:
  const Vector& scaled_input(const Vector& x) {
    if (power_.before == 1) {
      return x;
    }
    Vector& input = input_ ? *input_ : input_.emplace(vector_like(x));
    input = power_.before * x;
    return input;
  }

  const Operator& a_;
  int shift_;
  split_power<value_of<Vector>> power_;
  std::optional<Vector> input_;
};

/// The norm of `prod(a, x)`, for an `x` of a safe size.
template <class Operator, class Vector>
wide_norm norm_of_product(const Operator& a, const Vector& x) {
  Vector product = vector_like(x);
  return measure<value_of<Vector>>([&](int shift) {
    scaled_operator<Operator, Vector>(a, shift).multiply(x, product);
    return real_value(norm_2(product));
  });
}

}  // namespace perch::detail
