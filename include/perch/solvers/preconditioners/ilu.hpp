/// \file
/// The preconditioners that solve with incomplete factors. They are computed on the host, and
/// applied on the device.
#pragma once

#include <perch/solvers/balanced.hpp>
#include <perch/solvers/preconditioners/incomplete_factors.hpp>
#include <perch/solvers/tags.hpp>
#include <perch/sparse/triangular.hpp>

#include <concepts>
#include <cstddef>
#include <memory>
#include <utility>

namespace perch {
namespace detail {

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
    y = shared_operand(upper_->solved(lower_->solved(shifted_copy<T>(x, shift_, y.device()))));
  }

  /// \cond
  using perch_shares_state = void;
  /// \endcond

 protected:
  /// \param factor Turns the rows of a matrix into those of both factors.
  template <sparse_operand Matrix, std::invocable<csr_arrays<T>> Factor>
  factored_preconditioner(const Matrix& a, const char* method, const Factor& factor) {
    require_square(a.size1(), a.size2(), method);
    auto [rows, shift] = download_balanced(a);
    const csr_arrays<T> factors = factor(std::move(rows));
    lower_ = std::make_shared<const level_schedule<T>>(factors, true, true, a.device());
    upper_ = std::make_shared<const level_schedule<T>>(factors, false, false, a.device());
    shift_ = shift;
  }

 private:
  std::shared_ptr<const level_schedule<T>> lower_;
  std::shared_ptr<const level_schedule<T>> upper_;
  int shift_ = 0;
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
      : ilu0_precond::factored_preconditioner(a, "ILU(0)",
                                              &detail::factor_ilu0<detail::value_of<Matrix>>) {}
};

struct ichol0_tag {};

/// Cholesky factors with the pattern of the matrix, of which it reads the lower triangle.
template <sparse_operand Matrix>
class ichol0_precond : public detail::factored_preconditioner<detail::value_of<Matrix>> {
 public:
  /// \throws numerical_error for a pivot that is not positive, which even a definite matrix can
  /// have.
  explicit ichol0_precond(const Matrix& a, ichol0_tag /*tag*/ = {})
      : ichol0_precond::factored_preconditioner(a, "IC(0)",
                                                &detail::factor_ichol0<detail::value_of<Matrix>>) {}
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
      : ilut_precond::factored_preconditioner(a, "ILUT", [&](const auto& rows) {
          return detail::factor_ilut(rows, tag.get_entries_per_row(), tag.get_drop_tolerance());
        }) {}
};

}  // namespace linalg
}  // namespace perch
