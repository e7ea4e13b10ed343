/// \file
/// What a solver takes for an operator and for a preconditioner.
#pragma once

#include <perch/vector.hpp>

#include <concepts>
#include <type_traits>

namespace perch {
inline namespace linalg {

/// The preconditioner that changes nothing.
struct no_precond {
  template <class Vector>
  void apply(Vector& /*x*/) const {}

  /// \cond
  using perch_shares_state = void;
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

}  // namespace detail
}  // namespace perch
