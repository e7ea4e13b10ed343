/// \file
/// The copies in single precision on which mixed-precision CG iterates.
#pragma once

#include <perch/matrix.hpp>
#include <perch/solvers/krylov/problem.hpp>
#include <perch/solvers/untyped/operators.hpp>
#include <perch/sparse.hpp>

#include <complex>
#include <concepts>
#include <optional>
#include <type_traits>

namespace perch::detail::iterative {

template <class T>
using single_of = std::conditional_t<complex_element<T>, std::complex<float>, float>;

/// A matrix that can be copied in single precision, beside vectors that are in double.
template <class Operator, class Vector>
concept narrowable = (sparse_operand<Operator> || matrix_operand<Operator>) &&
                     stored_operand<Vector> && std::same_as<real_of<value_of<Vector>>, double>;

/// A preconditioner that mixed precision gives vectors of `T` rather than their single copies.
template <class M, class T>
concept needs_full_precision =
    !preconditioner_for<M, vector<single_of<T>>> || std::same_as<typename M::value_type, T>;

template <class Operator>
class single_copies final : public single_precision {
  using Single = single_of<value_of<Operator>>;
  using Copy = std::conditional_t<sparse_operand<Operator>,
                                  sparse_expression<decltype(as_operand<Single>(no_indices()))>,
                                  matrix_view<const Single>>;

 public:
  single_copies(const Operator& a, const any_vector& x)
      : entries_(entries_of(a, pattern_)),
        r_(as_vector<Single>(new_array<Single>(x.size(), device(x.device())))) {}

  [[nodiscard]] any_vector& residual() override { return untyped_r_; }
  [[nodiscard]] any_expression entries() const override { return entries_; }

  const any_operator& matrix_of(const tensor& entries) override {
    if constexpr (sparse_operand<Operator>) {
      return operator_.emplace(copy_.emplace(pattern_, as_operand<Single>(entries)));
    } else {
      return operator_.emplace(copy_.emplace(entries));
    }
  }

 private:
  static any_expression entries_of(const Operator& a, shared_pattern& pattern) {
    if constexpr (sparse_operand<Operator>) {
      const any_sparse rows(a);
      pattern = rows.pattern;
      return rows.entries;
    } else {
      return untyped(a);
    }
  }

  shared_pattern pattern_;
  any_expression entries_;
  vector<Single> r_;
  any_vector untyped_r_ = any_vector::referring_to(r_);
  std::optional<Copy> copy_;
  std::optional<operator_of<Copy, vector<Single>>> operator_;
};

/// \param pose Takes the preconditioner, and gives the problem.
template <class Vector, class Operator, class M, class Pose>
solve_report run_mixed_cg(const mixed_precision_cg_tag& tag, const Operator& a, const M& m,
                          const any_vector& x, const Pose& pose) {
  using T = value_of<Vector>;
  constexpr bool is_full = needs_full_precision<M, T>;
  single_copies<Operator> single(a, x);
  preconditioner_of<M, vector<std::conditional_t<is_full, T, single_of<T>>>> preconditioner(m);
  preconditioner.takes = is_full ? &x : &single.residual();
  return run_method(tag, pose(preconditioner), &single);
}

}  // namespace perch::detail::iterative
