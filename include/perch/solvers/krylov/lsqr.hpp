/// \file
/// The ways to call LSQR.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/solvers/krylov/solve.hpp>

#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace perch {

/// An operator that has a shape and an adjoint: `adjoint(a)`, which is an operator too, or a member
/// `apply_adjoint(y, x)`, which writes `x`.
template <class A, class Vector>
concept adjoint_operator =
    linear_operator<A, Vector> && requires(const A& a) {
      a.size1();
      a.size2();
    } && (requires(const A& a) { adjoint(a); } ||
          requires(const A& a, const Vector& y, Vector& x) { a.apply_adjoint(y, x); });

namespace detail {
namespace iterative {

/// Improves `x`, which is distinct from `b`.
PERCH_DECL solve_report run_lsqr(const lsqr_tag& tag, const any_operator& a,
                                 const any_operator& turned, const any_vector& b, any_vector& x,
                                 const monitor_function& monitor);

}  // namespace iterative

/// A sparse adjoint is stored, since that multiplies faster than a lazy one.
template <class Vector, class Operator>
auto operator_for_adjoint(const Operator& a) {
  if constexpr (sparse_operand<Operator>) {
    return compressed_matrix<value_of<Operator>>(adjoint(a));
  } else if constexpr (requires { adjoint(a); }) {
    return adjoint(a);
  } else {
    return [&a](const Vector& y, Vector& x) { a.apply_adjoint(y, x); };
  }
}

template <class Operator>
void check_rows(const Operator& a, std::size_t size) {
  if (std::cmp_not_equal(a.size1(), size)) {
    fail<shape_error>({"cannot fit ", describe_shape(2, a.size1(), a.size2()), " to ",
                       describe_shape(1, size, 1)});
  }
}

/// \param x A guess, or else without a shape.
template <class Operator, class Vector>
solve_report fit_by_lsqr(const Operator& a, const Vector& b, Vector& x, const lsqr_tag& tag,
                         const monitor_function& monitor) {
  using namespace iterative;
  static_assert(solver_element<value_of<Vector>>,
                "perch: iterative solvers need float, double or complex elements");
  check_rows(a, b.size());
  const auto turned = operator_for_adjoint<Vector>(a);
  if (x.size() == 0) {
    if constexpr (stored_operand<Vector>) {
      x = Vector(a.size2(), b.device());
    } else {
      x = prod(turned, b);
      x.clear();
    }
  } else if (std::cmp_not_equal(x.size(), a.size2())) {
    fail<shape_error>(
        {"the guess has size ", x.size(), ", but there are ", a.size2(), " unknowns"});
  }
  any_vector solution = any_vector::referring_to(x);
  const solve_report report =
      run_lsqr(tag, operator_of<Operator, Vector>(a),
               operator_of<std::remove_const_t<decltype(turned)>, Vector>(turned),
               any_vector::referring_to(b), solution, monitor);
  set_report(tag, report);
  return report;
}

}  // namespace detail

inline namespace linalg {

/// Improves the guess `x` until it minimises `norm_2(b - prod(a, x))`. One without a shape starts
/// at zero, and then becomes the shortest such vector. It waits.
/// \throws shape_error if the sizes do not agree.
template <class Operator, vector_operand B, vector_operand X,
          detail::solve_monitor Monitor = detail::monitor_function>
  requires adjoint_operator<Operator, detail::workspace_for<std::remove_cvref_t<X>>>
solve_report iterative_solve(const Operator& a, const B& b, X&& x, const lsqr_tag& tag,
                             no_precond /*none*/ = {}, Monitor&& monitor = {}) {
  using Vector = detail::workspace_for<std::remove_cvref_t<X>>;
  const Vector right = [&] {
    if constexpr (detail::foreign_vector<Vector>) {
      return Vector(b);
    } else {
      return x.size() != 0 ? Vector(b, x.device()) : Vector(b);
    }
  }();
  Vector whole = x;
  const solve_report report =
      detail::fit_by_lsqr(a, right, whole, tag, detail::as_monitor(monitor));
  x = whole;
  return report;
}

/// The shortest `x` that minimises `norm_2(b - prod(a, x))`. It is lazy as the other solutions are.
template <class Operator, vector_operand B>
  requires adjoint_operator<std::remove_cvref_t<Operator>, detail::workspace_for<B>>
[[nodiscard]] auto solve(Operator&& a, const B& b, const lsqr_tag& tag) {
  using Vector = detail::workspace_for<B>;
  const auto fitted = [tag](const auto& matrix, const Vector& right) {
    Vector x;
    detail::fit_by_lsqr(matrix, right, x, tag, {});
    return x;
  };
  if constexpr (detail::foreign_vector<B>) {
    return fitted(a, b);
  } else {
    const auto matrix = detail::kept_by_solve(std::forward<Operator>(a));
    const auto right = detail::shared_operand(b);
    return detail::make_procedure<detail::value_of<B>, 1>(
        matrix->size2(), 1, [=] { return detail::home_of_system(*matrix, right); },
        [=](device place) { return fitted(*matrix, Vector(right, place)); });
  }
}

}  // namespace linalg
}  // namespace perch
