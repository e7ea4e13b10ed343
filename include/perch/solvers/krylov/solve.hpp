/// \file
/// The ways to call an iterative solver.
#pragma once

#include <perch/expression/procedure.hpp>
#include <perch/solvers/concepts.hpp>
#include <perch/solvers/krylov/iteration.hpp>
#include <perch/solvers/krylov/mixed_cg.hpp>
#include <perch/solvers/krylov/problem.hpp>
#include <perch/solvers/tags.hpp>
#include <perch/solvers/untyped/operators.hpp>
#include <perch/sparse.hpp>

#include <concepts>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

namespace perch {

namespace detail {

/// A function of the iterations so far and the estimated relative residual. It may return true to
/// stop the solver.
template <class Monitor>
concept solve_monitor = std::invocable<Monitor&, std::size_t, double>;

template <class Monitor>
monitor_function as_monitor(Monitor& monitor) {
  if constexpr (std::is_void_v<std::invoke_result_t<Monitor&, std::size_t, double>>) {
    return [&monitor](std::size_t iterations, double residual) {
      monitor(iterations, residual);
      return false;
    };
  } else if constexpr (std::same_as<std::remove_const_t<Monitor>, monitor_function>) {
    return monitor;  // It may be empty.
  } else {
    return std::ref(monitor);
  }
}

/// An operator need not know its shape.
template <class Operator>
void check_system(const Operator& a, std::size_t size) {
  if constexpr (requires { a.size2(); }) {
    require_square(a.size1(), a.size2(), "an iterative solver");
  }
  if constexpr (requires { a.size1(); }) {
    if (std::cmp_not_equal(a.size1(), size)) {
      fail<shape_error>({"cannot solve with ", describe_shape(2, a.size1(), a.size1()), " for ",
                         describe_shape(1, size, 1)});
    }
  }
}

/// The tag of one of Perch's methods, or of a class that derives from one and has no method itself.
template <class Tag, class Vector>
concept built_in_method = requires(const Tag& tag, const iterative::problem& posed) {
  iterative::run_method(tag, posed);
} && !requires(const Tag& tag, iteration<Vector>& system) { tag.run(system); };

/// `b` and `x` are distinct, of one size, and laid out alike.
template <class Operator, class Vector, class Tag, class M>
solve_report run_solver(const Operator& a, const Vector& b, Vector& x,
                        iterative::starting_point start, const Tag& tag, const M& m,
                        const monitor_function& monitor) {
  using namespace iterative;
  static_assert(solver_element<value_of<Vector>>,
                "perch: iterative solvers need float, double or complex elements");
  if (start == starting_point::zero) {
    x.clear();
  }
  const operator_of<Operator, Vector> matrix(a);
  const any_vector right = any_vector::referring_to(b);
  any_vector solution = any_vector::referring_to(x);
  const auto pose = [&](const any_preconditioner& preconditioner) {
    return problem{matrix, preconditioner, right, solution, start, monitor};
  };

  solve_report report;
  if constexpr (!built_in_method<Tag, Vector>) {
    report = run_own_method(tag, pose(preconditioner_of<M, Vector>(m)), [&](any_iteration& state) {
      iteration<Vector> system(state);
      tag.run(system);
    });
  } else if constexpr (std::derived_from<Tag, mixed_precision_cg_tag> &&
                       narrowable<Operator, Vector>) {
    report = run_mixed_cg<Vector>(tag, a, m, solution, pose);
  } else {
    report = run_method(tag, pose(preconditioner_of<M, Vector>(m)));
  }
  set_report(tag, report);
  return report;
}

/// Starts from zero.
template <class Operator, class Vector, class Tag, class M>
Vector solution_of(const Operator& a, const Vector& b, const Tag& tag, const M& m) {
  check_system(a, b.size());
  Vector x = vector_like(b);
  run_solver(a, b, x, iterative::starting_point::zero, tag, m, {});
  return x;
}

/// An operator or preconditioner for a lazy solve to keep. Perch's own share their storage. Of the
/// user's, a temporary is moved in, and any other referred to.
template <class X>
auto kept_by_solve(X&& x) {
  using Plain = std::remove_cvref_t<X>;
  if constexpr (matrix_operand<Plain>) {
    return std::make_shared<const decltype(shared_operand(x))>(shared_operand(x));
  } else if constexpr (sparse_matrix<Plain>) {
    return shared_matrix(x);
  } else if constexpr (!std::is_lvalue_reference_v<X> || sparse_operand<Plain> ||
                       requires { typename Plain::perch_shares_state; }) {
    return std::make_shared<const Plain>(std::forward<X>(x));
  } else {
    return &std::as_const(x);
  }
}

/// Where a lazy solve runs if its left side has no device.
template <class Operator, class Right>
device home_of_system(const Operator& a, const Right& b) {
  if constexpr (sparse_operand<Operator>) {
    return a.device();
  } else if constexpr (matrix_operand<Operator>) {
    return home_of(a);
  } else {
    return home_of(b);
  }
}

}  // namespace detail

inline namespace linalg {

/// Improves the guess `x` until it solves `prod(a, x) = b`, on the device of `x`. One without a
/// shape starts at zero. It waits, and tells how it ended rather than throwing.
/// \throws shape_error if the sizes do not agree.
template <class Operator, vector_operand B, vector_operand X, iterative_tag Tag,
          class M = no_precond, detail::solve_monitor Monitor = detail::monitor_function>
  requires linear_operator<Operator, detail::workspace_for<std::remove_cvref_t<X>>>
solve_report iterative_solve(const Operator& a, const B& b, X&& x, const Tag& tag, const M& m = {},
                             Monitor&& monitor = {}) {
  using Vector = detail::workspace_for<std::remove_cvref_t<X>>;
  if constexpr (std::same_as<std::remove_reference_t<X>, Vector>) {
    const bool has_guess = x.size() != 0;
    detail::check_system(a, detail::foreign_vector<Vector> && has_guess ? x.size() : b.size());
    if (!has_guess) {
      x = b;
    } else if (!detail::foreign_vector<Vector> && x.size() != b.size()) {
      detail::fail<shape_error>(
          {"the guess has size ", x.size(), ", but the right side has size ", b.size()});
    }
    Vector right = detail::vector_like(x);
    right = b;  // Other kinds of vector check the sizes here, on all ranks together.
    using detail::iterative::starting_point;
    const starting_point start = has_guess ? starting_point::guess : starting_point::zero;
    return detail::run_solver(a, right, x, start, tag, m, detail::as_monitor(monitor));
  } else {
    Vector whole = x;
    const solve_report report = iterative_solve(a, b, whole, tag, m, monitor);
    x = whole;
    return report;
  }
}

/// The solution of `prod(a, x) = b` from a guess of zero. The tag then tells how good it is.
///
/// For an ordinary `b` this is an expression, which runs on the device of its left side. It keeps
/// Perch's matrices and preconditioners alive, but the user's own only if they are temporaries.
/// For another kind of vector, such as a partitioned one, it is that vector, computed at once.
template <class Operator, vector_operand B, iterative_tag Tag, class M = no_precond>
  requires linear_operator<std::remove_cvref_t<Operator>, detail::workspace_for<B>>
[[nodiscard]] auto solve(Operator&& a, const B& b, const Tag& tag, M&& m = {}) {
  using T = detail::value_of<B>;
  if constexpr (detail::foreign_vector<B>) {
    return detail::solution_of(a, b, tag, m);
  } else {
    const auto matrix = detail::kept_by_solve(std::forward<Operator>(a));
    const auto right = detail::shared_operand(b);
    return detail::make_procedure<T, 1>(
        b.size(), 1, [=] { return detail::home_of_system(*matrix, right); },
        [matrix, right, tag, kept = detail::kept_by_solve(std::forward<M>(m))](device place) {
          return detail::solution_of(*matrix, vector<T>(right, place), tag, *kept);
        });
  }
}

/// A solver as an object, with a guess and a monitor, as ViennaCL has them.
template <vector_operand Vector, iterative_tag Tag>
class krylov_solver {
 public:
  using numeric_type = detail::real_of<detail::value_of<Vector>>;

  /// Takes the solution so far, which for GMRES is that of the last restart, and the estimated
  /// relative residual. It returns true to stop.
  using callback = bool (*)(const Vector&, numeric_type, void*);

  explicit krylov_solver(Tag tag) : tag_(std::move(tag)) {}

  void set_initial_guess(const Vector& guess) { guess_ = guess; }

  void set_monitor(callback monitor, void* user_data) {
    monitor_ = monitor;
    user_data_ = user_data;
  }

  [[nodiscard]] const Tag& tag() const noexcept { return tag_; }

  template <linear_operator<Vector> Operator, class M = no_precond>
  [[nodiscard]] Vector operator()(const Operator& a, const Vector& b, const M& m = {}) const {
    Vector x = guess_ ? *guess_ : b;
    if (!guess_) {
      x.clear();
    }
    detail::monitor_function watch;
    if (monitor_ != nullptr) {
      watch = [&](std::size_t /*iterations*/, double residual) {
        return monitor_(x, static_cast<numeric_type>(residual), user_data_);
      };
    }
    iterative_solve(a, b, x, tag_, m, watch);
    return x;
  }

 private:
  Tag tag_;
  std::optional<Vector> guess_;
  callback monitor_ = nullptr;
  void* user_data_ = nullptr;
};

template <class Vector>
using cg_solver = krylov_solver<Vector, cg_tag>;

template <class Vector>
using bicgstab_solver = krylov_solver<Vector, bicgstab_tag>;

template <class Vector>
using gmres_solver = krylov_solver<Vector, gmres_tag>;

}  // namespace linalg
}  // namespace perch
