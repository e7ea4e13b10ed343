/// \file
/// Conjugate gradients, in one precision and in two.
#pragma once

#include <perch/matrix.hpp>
#include <perch/solvers/iteration.hpp>
#include <perch/solvers/steps.hpp>
#include <perch/solvers/tags.hpp>
#include <perch/sparse/expression.hpp>

#include <complex>
#include <concepts>
#include <type_traits>

namespace perch::detail {

template <class M, class Vector>
class conjugate_gradients {
  using T = value_of<Vector>;

 public:
  conjugate_gradients(const M& m, const Vector& like)
      : precondition_(m),
        p_(vector_like(like)),
        q_(vector_like(like)),
        rho_(like.device()),
        next_rho_(like.device()),
        curvature_(like.device()),
        r_r_(like.device()) {}

  void start(const Vector& r) {
    p_ = precondition_(r);
    rho_ = inner_prod(r, p_);
  }

  /// Goes on in the same direction with a truer residual, in units `ratio` times smaller.
  template <class Value>
  void replace_residual(Vector& r, const Value& truer, double ratio) {
    p_ -= precondition_(r);
    r = truer;
    const Vector& z = precondition_(r);
    p_ = z + ratio * p_;
    rho_ = inner_prod(r, z);
  }

  /// Adds `scale` times the step to `x`.
  /// \return The squared norm of `r`, which is ready before the last kernel has run.
  template <class Operator>
  const scalar<T>& step(const Operator& a, Vector& x, Vector& r, double scale) {
    apply_operator(a, p_, q_, dot{curvature_, p_, q_});
    const auto alpha = rho_ / curvature_;
    const auto& z = precondition_.after_update(r, r - alpha * q_, r_r_, next_rho_);
    update_both(x, x + finite_part(scale * alpha * p_), p_, z + next_rho_ / rho_ * p_);
    swap(rho_, next_rho_);
    return r_r_;
  }

 private:
  preconditioned<M, Vector> precondition_;
  Vector p_;
  Vector q_;
  scalar<T> rho_;
  scalar<T> next_rho_;
  scalar<T> curvature_;
  scalar<T> r_r_;
};

template <class M, class Operator, class Vector>
void run_method(const cg_tag& /*tag*/, const M& m, iteration<Operator, Vector>& system) {
  conjugate_gradients<M, Vector> cg(m, system.r);
  while (system.start_cycle()) {
    cg.start(system.r);
    while (system.advance(cg.step(system.a, system.x, system.r, system.scale()))) {
    }
  }
}

template <class T>
using single_of = std::conditional_t<complex_element<T>, std::complex<float>, float>;

/// A matrix that can be copied in single precision, beside vectors that are in double.
template <class Operator, class Vector>
concept narrowable = (sparse_operand<Operator> || matrix_operand<Operator>) &&
                     stored_operand<Vector> && std::same_as<real_of<value_of<Vector>>, double>;

template <class Operator>
auto in_single_precision(const Operator& a, device place) {
  using Single = single_of<value_of<Operator>>;
  if constexpr (sparse_operand<Operator>) {
    const auto& rows = by_rows(a);
    return sparse_expression(
        rows.pattern, shared_operand(vector<Single>(cast_elements<Single>(rows.entries), place)));
  } else {
    return matrix<Single>(cast_elements<Single>(a), place);
  }
}

/// A preconditioner for vectors of `T`, as one for their single-precision copies.
template <class M, class T>
struct in_full_precision {
  const M& m;

  void apply(const vector<single_of<T>>& x, vector<single_of<T>>& y) const {
    vector<T> wide(cast_elements<T>(x), y.device());
    m.apply(wide);
    y = cast_elements<single_of<T>>(wide);
  }

  void apply(vector<single_of<T>>& x) const { apply(x, x); }

  template <vector_operand X>
    requires preconditioned<M, vector<T>>::is_lazy
  friend auto lazily_applied(const in_full_precision& self, const X& x) {
    return cast_elements<single_of<T>>(lazily_applied(self.m, cast_elements<T>(x)));
  }
};

template <class T, class M>
decltype(auto) for_single_precision(const M& m) {
  if constexpr (!preconditioner_for<M, vector<single_of<T>>> ||
                requires { requires std::same_as<typename M::value_type, T>; }) {
    return in_full_precision<M, T>{m};
  } else {
    return m;
  }
}

/// The iteration keeps its direction across corrections, where a restart would lose it.
template <class M, class Operator, class Vector>
void run_method(const mixed_precision_cg_tag& tag, const M& m,
                iteration<Operator, Vector>& system) {
  if constexpr (narrowable<Operator, Vector>) {
    using Single = single_of<value_of<Vector>>;
    const auto a = in_single_precision(system.a, system.x.device());
    vector<Single> r(system.x.size(), system.x.device());
    vector<Single> correction = vector_like(r);
    const auto& single_m = for_single_precision<value_of<Vector>>(m);
    conjugate_gradients cg(single_m, r);
    for (double last_scale = 0; system.start_cycle(); last_scale = system.scale()) {
      if (system.was_cut_short()) {
        cg.replace_residual(r, cast_elements<Single>(system.r), last_scale / system.scale());
      } else {
        cg.start(r = cast_elements<Single>(system.r));
      }
      correction.clear();
      while (system.advance(cg.step(a, correction, r, 1), tag.inner_tolerance())) {
      }
      system.x += system.scale() * cast_elements<value_of<Vector>>(correction);
    }
  } else {
    run_method(cg_tag(), m, system);
  }
}

}  // namespace perch::detail
