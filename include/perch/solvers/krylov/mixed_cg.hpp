/// \file
/// Conjugate gradients in single precision, with the residual corrected in double.
#pragma once

#include <perch/matrix.hpp>
#include <perch/solvers/krylov/cg.hpp>
#include <perch/solvers/krylov/iteration.hpp>
#include <perch/solvers/krylov/scaled_system.hpp>
#include <perch/solvers/powers_of_two.hpp>
#include <perch/solvers/scaled_operator.hpp>
#include <perch/solvers/steps.hpp>
#include <perch/solvers/tags.hpp>
#include <perch/sparse/expression.hpp>

#include <complex>
#include <concepts>
#include <type_traits>

namespace perch::detail {

template <class T>
using single_of = std::conditional_t<complex_element<T>, std::complex<float>, float>;

/// A matrix that can be copied in single precision, beside vectors that are in double.
template <class Operator, class Vector>
concept narrowable = (sparse_operand<Operator> || matrix_operand<Operator>) &&
                     stored_operand<Vector> && std::same_as<real_of<value_of<Vector>>, double>;

/// `a` times two to the `shift`.
template <class Operator>
auto in_single_precision(const Operator& a, int shift, device place) {
  using Single = single_of<value_of<Operator>>;
  if constexpr (sparse_operand<Operator>) {
    const auto& rows = by_rows(a);
    const vector<Single> entries(cast_elements<Single>(times_power_of_two(rows.entries, shift)),
                                 place);
    return sparse_expression(rows.pattern, shared_operand(entries));
  } else {
    return matrix<Single>(cast_elements<Single>(times_power_of_two(a, shift)), place);
  }
}

/// A preconditioner for vectors of `Own`, as one for those of the other precision. It is multiplied
/// by two to the `shift` in its own, since the other may lack the range.
template <class M, element Own>
struct in_own_precision {
  const M& m;
  int shift = 0;

  template <element T>
  void apply(const vector<T>& x, vector<T>& y) const {
    const split_power<Own> power(shift);
    vector<Own> own(power.before * cast_elements<Own>(x), y.device());
    m.apply(own);
    y = cast_elements<T>(power.after * own);
  }

  template <element T>
  void apply(vector<T>& x) const {
    apply(x, x);
  }

  template <vector_operand X>
    requires preconditioned<M, vector<Own>>::is_lazy
  friend auto lazily_applied(const in_own_precision& self, const X& x, int further_shift) {
    return cast_elements<value_of<X>>(
        lazily_applied(self.m, cast_elements<Own>(x), self.shift + further_shift));
  }
};

/// A preconditioner that mixed precision gives vectors of `T` rather than their single copies.
template <class M, class T>
concept needs_full_precision =
    !preconditioner_for<M, vector<single_of<T>>> || std::same_as<typename M::value_type, T>;

/// The units must suit the range of single precision.
template <class Operator, class Vector, class M>
  requires narrowable<Operator, Vector>
system_units units_for(const mixed_precision_cg_tag& /*tag*/, const Operator& a, const Vector& b,
                       const M& m) {
  using Single = single_of<value_of<Vector>>;
  if constexpr (std::same_as<M, no_precond> || needs_full_precision<M, value_of<Vector>>) {
    return measure_units<Single>(a, b, m);
  } else {
    return measure_units<Single>(a, b, in_own_precision<M, Single>{m});
  }
}

/// The iteration keeps its direction across corrections, where a restart would lose it.
/// \param m Takes vectors in single precision, and is to be multiplied by two to the `shift`.
template <class M, class Operator, class Vector>
void run_mixed_cg(double inner_tolerance, const M& m, int shift,
                  iteration<Operator, Vector>& system) {
  using Single = single_of<value_of<Vector>>;
  const auto copy = in_single_precision(system.a.unscaled(), system.a.shift(), system.x.device());
  scaled_operator<std::remove_const_t<decltype(copy)>, vector<Single>> a(copy, 0);
  vector<Single> r(system.x.size(), system.x.device());
  vector<Single> correction = vector_like(r);
  conjugate_gradients cg(m, shift, r);
  for (double last_scale = 0; system.start_cycle(); last_scale = system.scale()) {
    if (system.was_cut_short()) {
      cg.replace_residual(r, cast_elements<Single>(system.r), last_scale / system.scale());
    } else {
      cg.start(r = cast_elements<Single>(system.r));
    }
    correction.clear();
    while (system.advance_by_square(cg.step(a, correction, r, 1), inner_tolerance)) {
    }
    system.x += system.scale() * cast_elements<value_of<Vector>>(correction);
  }
}

template <class M, class Operator, class Vector>
void run_method(const mixed_precision_cg_tag& tag, const M& m,
                iteration<Operator, Vector>& system) {
  using T = value_of<Vector>;
  const int shift = system.preconditioner_shift();
  if constexpr (!narrowable<Operator, Vector>) {
    run_method(cg_tag(), m, system);
  } else if constexpr (needs_full_precision<M, T>) {
    run_mixed_cg(tag.inner_tolerance(), in_own_precision<M, T>{m, shift}, 0, system);
  } else {
    run_mixed_cg(tag.inner_tolerance(), m, shift, system);
  }
}

}  // namespace perch::detail
