/// \file
/// The preconditioners that solve with incomplete factors. They are computed on the host, and
/// applied on the device.
#pragma once

#include <perch/solvers/tags.hpp>
#include <perch/solvers/untyped/operators.hpp>
#include <perch/sparse.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>

namespace perch {
namespace detail {
namespace iterative {

struct factoring {
  enum class kind : std::uint8_t { ilu0, ichol0, ilut };

  kind method;
  const char* name;
  std::size_t entries_per_row = 0;
  double drop_tolerance = 0;
};

template <solver_element T>
class incomplete_factors {
 public:
  incomplete_factors(const any_sparse& a, const factoring& how);

  /// Solves with both factors, on `place`.
  [[nodiscard]] tensor solved(const any_expression& b, device place) const;

 private:
  std::shared_ptr<const level_schedule<T>> lower_;
  std::shared_ptr<const level_schedule<T>> upper_;
  int shift_ = 0;
};

}  // namespace iterative

template <solver_element T>
class factored_preconditioner {
 public:
  using value_type = T;

  /// Solves with both factors, on the device of `x`.
  template <writable_operand X>
  void apply(X&& x) const {
    apply(x, x);
  }

  template <vector_operand X, writable_operand Y>
  void apply(const X& x, Y&& y) const {
    y = as_operand<T>(factors_.solved(iterative::untyped(as_argument<T>(x)), y.device()));
  }

  /// \cond
  using perch_shares_state = void;
  /// \endcond

 protected:
  using kind = iterative::factoring::kind;

  template <sparse_operand Matrix>
  factored_preconditioner(const Matrix& a, const iterative::factoring& how)
      : factors_(checked(a, how.name), how) {}

 private:
  template <sparse_operand Matrix>
  static iterative::any_sparse checked(const Matrix& a, const char* method) {
    require_square(a.size1(), a.size2(), method);
    return iterative::any_sparse(a);
  }

  iterative::incomplete_factors<T> factors_;
};

}  // namespace detail

inline namespace linalg {

class ilu0_tag {
 public:
  /// ViennaCL's argument has no effect, since levels are always scheduled.
  ilu0_tag(bool /*with_level_scheduling*/ = true) {}
  void use_level_scheduling(bool /*wanted*/) {}
};

/// LU factors with the pattern of the matrix.
template <sparse_operand Matrix>
class ilu0_precond : public detail::factored_preconditioner<detail::value_of<Matrix>> {
 public:
  /// \throws numerical_error for a missing diagonal entry or a zero pivot, and names the row.
  explicit ilu0_precond(const Matrix& a, ilu0_tag /*tag*/ = {})
      : ilu0_precond::factored_preconditioner(a, {ilu0_precond::kind::ilu0, "ILU(0)"}) {}
};

struct ichol0_tag {};

/// Cholesky factors with the pattern of the matrix, of which it reads the lower triangle.
template <sparse_operand Matrix>
class ichol0_precond : public detail::factored_preconditioner<detail::value_of<Matrix>> {
 public:
  /// \throws numerical_error for a pivot that is not positive, which even a definite matrix can
  /// have.
  explicit ichol0_precond(const Matrix& a, ichol0_tag /*tag*/ = {})
      : ichol0_precond::factored_preconditioner(a, {ichol0_precond::kind::ichol0, "IC(0)"}) {}
};

class ilut_tag {
 public:
  /// \param entries_per_row The most that a row of each factor keeps, beside the diagonal.
  /// \param drop_tolerance Entries below this times the norm of their row are dropped.
  ilut_tag(std::size_t entries_per_row = 20, double drop_tolerance = 1e-4,
           bool /*with_level_scheduling*/ = true)
      : entries_per_row_(entries_per_row),
        drop_tolerance_(detail::checked_tolerance(drop_tolerance)) {}

  [[nodiscard]] std::size_t get_entries_per_row() const noexcept { return entries_per_row_; }
  void set_entries_per_row(std::size_t count) noexcept { entries_per_row_ = count; }

  [[nodiscard]] double get_drop_tolerance() const noexcept { return drop_tolerance_; }
  void set_drop_tolerance(double tolerance) {
    drop_tolerance_ = detail::checked_tolerance(tolerance);
  }

  void use_level_scheduling(bool /*wanted*/) {}

 private:
  std::size_t entries_per_row_;
  double drop_tolerance_;
};

/// LU factors that keep their largest entries, wherever those are.
template <sparse_operand Matrix>
class ilut_precond : public detail::factored_preconditioner<detail::value_of<Matrix>> {
 public:
  /// \throws numerical_error for a row of zeros, or one that overflows.
  explicit ilut_precond(const Matrix& a, const ilut_tag& tag = {})
      : ilut_precond::factored_preconditioner(
            a, {ilut_precond::kind::ilut, "ILUT", tag.get_entries_per_row(),
                tag.get_drop_tolerance()}) {}
};

}  // namespace linalg

template <class Matrix>
inline constexpr bool detail::iterative::is_built_in<ilu0_precond<Matrix>> = true;
template <class Matrix>
inline constexpr bool detail::iterative::is_built_in<ichol0_precond<Matrix>> = true;
template <class Matrix>
inline constexpr bool detail::iterative::is_built_in<ilut_precond<Matrix>> = true;

}  // namespace perch
