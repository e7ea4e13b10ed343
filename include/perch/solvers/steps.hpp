/// \file
/// The steps of which solvers are written. They fuse on ordinary vectors, and on divided ones
/// through `distributed/common/fused_steps.hpp`. On others they are the plain statements described.
#pragma once

#include <perch/algorithms.hpp>
#include <perch/backend/operations/map/sums.hpp>
#include <perch/expression/procedure.hpp>
#include <perch/generators.hpp>
#include <perch/reductions.hpp>
#include <perch/scalar.hpp>
#include <perch/solvers/powers_of_two.hpp>
#include <perch/vector.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <type_traits>

namespace perch {
inline namespace linalg {

/// The preconditioner that changes nothing.
struct no_precond {
  template <class Vector>
  void apply(Vector& /*x*/) const {}

  /// \cond
  using perch_shares_state = void;

  template <class Vector>
  friend const Vector& lazily_applied(no_precond /*self*/, const Vector& x, int /*shift*/) {
    return x;
  }
  /// \endcond
};

}  // namespace linalg

/// Something that multiplies a `Vector`: by `prod(a, x)`, by `a.apply(x, y)` or `a(x, y)`, which
/// write `y`, or by `a(x)`, which returns a vector or an expression.
template <class A, class Vector>
concept linear_operator =
    requires(const A& a, const Vector& x) { prod(a, x); } ||
    requires(const A& a, const Vector& x, Vector& y) { a.apply(x, y); } ||
    std::invocable<const A&, const Vector&, Vector&> || std::invocable<const A&, const Vector&>;

/// Something whose `apply(x)` replaces `x` by an approximate solution for it. If it also has
/// `apply(x, y)`, which writes `y` instead, that is used.
template <class M, class Vector>
concept preconditioner_for = requires(const M& m, Vector& x) { m.apply(x); };

namespace detail {

/// The same numbers on every run and device, with a part along any eigenvector.
template <element T>
auto noise_vector(std::size_t size, std::uint64_t seed) {
  return cast_elements<T>(random_uniform<real_of<T>>(size, seed) - 0.5);
}

/// A kind of vector that holds its elements in a way of its own.
template <class X>
concept foreign_vector = vector_operand<X> && !stored_operand<X> && assignable_operand<X>;

/// The type of a solver's vectors for a right side or solution of type `X`.
template <class X>
using workspace_for = std::conditional_t<foreign_vector<X>, X, vector<value_of<X>>>;

/// A vector like `x`, of unspecified value.
template <class Vector>
Vector vector_like(const Vector& x) {
  if constexpr (stored_operand<Vector>) {
    Vector made;
    adopt_elements(made, allocate_tensor(tensor_of(x).device(), tensor_of(x).type, x.size(), 1));
    return made;
  } else {
    return x;
  }
}

namespace functions {

inline constexpr overloads finite_part{
    cheap("fabs(a) < INFINITY ? a : (T)(0)"),
    cheap("fabs(a.x) < INFINITY && fabs(a.y) < INFINITY ? a : (T)(0)")};

}  // namespace functions

/// Zero in place of an infinity or NaN. The host learns of a breakdown one step late, and this
/// keeps that step from spoiling the solution.
template <perch::operand X>
auto finite_part(const X& x) {
  return apply<functions::finite_part>(x);
}

/// Asks for `result = inner_prod(x, y)`.
template <element T, class X, class Y>
struct dot {
  scalar<T>& result;
  const X& x;
  const Y& y;
};

template <element T, class X, class Y>
dot(scalar<T>&, const X&, const Y&) -> dot<T, X, Y>;

/// `target = value`, and then the `dots`, in one pass. Their results must not be read by `value`.
template <class Vector, class Value, class... Dots>
void update_with_dots(Vector& target, const Value& value, const Dots&... dots) {
  if constexpr (stored_operand<Vector> && sizeof...(Dots) > 0) {
    statement work;
    work.assignments.push_back({&tensor_of(target), lower_operand(value, work)});
    (work.assignments.push_back({.target = &tensor_of(dots.result),
                                 .root = lower_operand(conjugated_product(dots.x, dots.y), work),
                                 .summed_by = launch_map_with_sums}),
     ...);
    evaluate(work);
  } else {
    target = value;
    ((dots.result = inner_prod(dots.x, dots.y)), ...);
  }
}

/// `x = new_x` and then `y = new_y`, which must not read `x`, in one pass.
template <class Vector, class NewX, class NewY>
void update_both(Vector& x, const NewX& new_x, Vector& y, const NewY& new_y) {
  if constexpr (stored_operand<Vector>) {
    assign_both(x, new_x, y, new_y);
  } else {
    x = new_x;
    y = new_y;
  }
}

/// `y = prod(a, x)` for any operator, and then the `dots`.
template <class Vector, linear_operator<Vector> A, class... Dots>
void apply_operator(const A& a, const Vector& x, Vector& y, const Dots&... dots) {
  if constexpr (requires { prod(a, x); }) {
    update_with_dots(y, prod(a, x), dots...);
  } else {
    const std::size_t size = y.size();
    if constexpr (requires { a.apply(x, y); }) {
      a.apply(x, y);
    } else if constexpr (std::invocable<const A&, const Vector&, Vector&>) {
      a(x, y);
    } else {
      const auto& product = a(x);
      y = product;
    }
    if (y.size() != size) {
      fail<shape_error>(
          {"the operator turned a vector of size ", size, " into one of size ", y.size()});
    }
    ((dots.result = inner_prod(dots.x, dots.y)), ...);
  }
}

/// A preconditioner times a power of two, and room for its result.
template <class M, class Vector>
class preconditioned {
  static_assert(preconditioner_for<M, Vector>,
                "perch: a preconditioner needs apply(x) const for the solver's type of vector");

 public:
  /// Whether it works element by element, so that its result need not be stored.
  static constexpr bool is_lazy =
      requires(const M& m, const Vector& x) { lazily_applied(m, x, 0); };

  preconditioned(const M& m, int shift) : m_(m), shift_(shift) {}

  /// The result for `x`, which is valid until the next call.
  const Vector& operator()(const Vector& x) {
    if constexpr (std::same_as<M, no_precond>) {
      return x;
    } else {
      Vector& result = result_ ? *result_ : result_.emplace(vector_like(x));
      if constexpr (is_lazy) {
        result = lazily_applied(m_, x, shift_);
      } else if (shift_ != 0) {
        const split_power<value_of<Vector>> power(shift_);
        result = power.before * x;
        m_.apply(result);
        result *= power.after;
      } else if constexpr (requires { m_.apply(x, result); }) {
        m_.apply(x, result);
      } else {
        result = x;
        m_.apply(result);
      }
      return result;
    }
  }

  /// `r = value`, and its inner products with itself and with its preconditioned form.
  /// \return That form: stored, or else lazy.
  template <class Value, element T>
  decltype(auto) after_update(Vector& r, const Value& value, scalar<T>& r_r, scalar<T>& r_z) {
    if constexpr (is_lazy) {
      update_with_dots(r, value, dot{r_r, r, r}, dot{r_z, r, lazily_applied(m_, r, shift_)});
      return lazily_applied(m_, r, shift_);
    } else {
      update_with_dots(r, value, dot{r_r, r, r});
      const Vector& z = (*this)(r);
      r_z = inner_prod(r, z);
      return z;
    }
  }

 private:
  const M& m_;
  int shift_;
  std::optional<Vector> result_;
};

}  // namespace detail
}  // namespace perch
