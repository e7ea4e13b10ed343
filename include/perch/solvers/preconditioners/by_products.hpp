/// \file
/// The preconditioners that are applied by sparse products alone, and so suit a GPU.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/solvers/tags.hpp>
#include <perch/solvers/untyped/operators.hpp>
#include <perch/sparse.hpp>

#include <cmath>
#include <concepts>
#include <cstddef>
#include <functional>
#include <memory>
#include <utility>

namespace perch {
namespace detail {
namespace iterative {

struct approximate_inverse {
  std::size_t rows;
  int shift = 0;  ///< It is that of the matrix times two to this power.

  /// Takes all but the last step on a device, and gives that one.
  std::function<any_expression(const any_array& b, device_context& place)> times = {};
};

/// Writes its product with `b` to `x`, on the device of `x`. The two may overlap.
PERCH_DECL void apply_inverse(const approximate_inverse& m, const tensor& b, const tensor& x);

struct sweep_settings {
  std::size_t sweeps;
  std::size_t jacobi_iterations;
  bool is_definite;
};

struct pattern_search {
  double enough;  ///< For SPAI, the norm of a row's residual at which it is done.
  double least_gain;
  std::size_t rounds;
  bool is_right = false;
};

template <solver_element T>
struct inverse_by {
  static approximate_inverse block_jacobi(const any_sparse& a, std::size_t block);
  static approximate_inverse chow_patel(const any_sparse& a, const sweep_settings& settings);
  static approximate_inverse spai(const any_sparse& a, const pattern_search& search);
  static approximate_inverse fspai(const any_sparse& a, const pattern_search& search);
};

}  // namespace iterative

template <solver_element T>
class product_preconditioner {
 public:
  using value_type = T;

  /// Runs on the device of `x`, and does not wait.
  template <writable_operand X>
  void apply(X&& x) const {
    apply(x, x);
  }

  template <stored_operand X, writable_operand Y>
  void apply(const X& x, Y&& y) const {
    static_assert(vector_operand<X> && vector_operand<Y> && std::same_as<value_of<X>, T> &&
                      std::same_as<value_of<Y>, T>,
                  "perch: a preconditioner applies to vectors with the element type of its matrix");
    iterative::write_result(
        x, y, [&](const tensor& from, const tensor& to) { apply_inverse(*inverse_, from, to); });
  }

  /// \cond
  using perch_shares_state = void;
  /// \endcond

 protected:
  using by = iterative::inverse_by<T>;

  explicit product_preconditioner(iterative::approximate_inverse made)
      : inverse_(std::make_shared<const iterative::approximate_inverse>(std::move(made))) {}

 private:
  std::shared_ptr<const iterative::approximate_inverse> inverse_;
};

/// What the tags of SPAI and FSPAI share, under ViennaCL's names.
class inverse_tag {
 public:
  [[nodiscard]] double getResidualNormThreshold() const noexcept { return threshold_; }
  void setResidualNormThreshold(double threshold) { threshold_ = checked_tolerance(threshold); }

  /// The most rounds in which a row's pattern grows.
  [[nodiscard]] std::size_t getIterationLimit() const noexcept { return rounds_; }
  void setIterationLimit(std::size_t rounds) noexcept { rounds_ = rounds; }

  /// Whether the pattern stays that of the matrix.
  [[nodiscard]] bool getIsStatic() const noexcept { return is_static_; }
  void setIsStatic(bool is_static) noexcept { is_static_ = is_static; }

  /// Whether SPAI approximates the inverse from the right. FSPAI has no sides.
  [[nodiscard]] bool getIsRight() const noexcept { return is_right_; }
  void setIsRight(bool is_right) noexcept { is_right_ = is_right; }

 protected:
  inverse_tag(double threshold, std::size_t rounds, bool is_static, bool is_right)
      : threshold_(checked_tolerance(threshold)),
        rounds_(rounds),
        is_static_(is_static),
        is_right_(is_right) {}

 private:
  double threshold_;
  std::size_t rounds_;
  bool is_static_;
  bool is_right_;
};

}  // namespace detail

inline namespace linalg {

/// Divides by the blocks along the diagonal.
template <sparse_operand Matrix>
class block_jacobi_precond : public detail::product_preconditioner<detail::value_of<Matrix>> {
 public:
  /// \param block_size From 1 to 256.
  /// \throws numerical_error for a singular block, and `shape_error` unless the blocks fill `a`.
  block_jacobi_precond(const Matrix& a, std::size_t block_size)
      : block_jacobi_precond::product_preconditioner(block_jacobi_precond::by::block_jacobi(
            detail::iterative::square_matrix(a, "block Jacobi"), block_size)) {}
};

class chow_patel_tag {
 public:
  /// \param num_sweeps Of all entries of the factors, when they are computed.
  /// \param num_jacobi_iters With each factor, when they are applied.
  chow_patel_tag(std::size_t num_sweeps = 3, std::size_t num_jacobi_iters = 2)
      : sweeps_(num_sweeps), jacobi_iters_(num_jacobi_iters) {}

  [[nodiscard]] std::size_t sweeps() const noexcept { return sweeps_; }
  void sweeps(std::size_t count) noexcept { sweeps_ = count; }

  [[nodiscard]] std::size_t jacobi_iters() const noexcept { return jacobi_iters_; }
  void jacobi_iters(std::size_t count) noexcept { jacobi_iters_ = count; }

 private:
  std::size_t sweeps_;
  std::size_t jacobi_iters_;
};

/// ILU(0), computed and applied by sweeps that have no order among the rows.
template <sparse_operand Matrix>
class chow_patel_ilu_precond : public detail::product_preconditioner<detail::value_of<Matrix>> {
 public:
  /// \throws numerical_error for a zero on the diagonal.
  explicit chow_patel_ilu_precond(const Matrix& a, const chow_patel_tag& tag = {})
      : chow_patel_ilu_precond::product_preconditioner(
            chow_patel_ilu_precond::by::chow_patel(detail::iterative::square_matrix(a, "ILU"),
                                                   {tag.sweeps(), tag.jacobi_iters(), false})) {}
};

/// The same for IC(0), from the lower triangle. It is positive definite after any number of sweeps.
template <sparse_operand Matrix>
class chow_patel_icc_precond : public detail::product_preconditioner<detail::value_of<Matrix>> {
 public:
  /// \throws numerical_error for a diagonal entry that is not positive.
  explicit chow_patel_icc_precond(const Matrix& a, const chow_patel_tag& tag = {})
      : chow_patel_icc_precond::product_preconditioner(chow_patel_icc_precond::by::chow_patel(
            detail::iterative::square_matrix(a, "IC"), {tag.sweeps(), tag.jacobi_iters(), true})) {}
};

class spai_tag : public detail::inverse_tag {
 public:
  /// \param residual_norm_threshold A row is done once its residual is this small.
  /// \param residual_threshold An entry is added only if it removes a part of the residual with
  /// this norm.
  spai_tag(double residual_norm_threshold = 1e-3, std::size_t iteration_limit = 5,
           double residual_threshold = 1e-2, bool is_static = false, bool is_right = false)
      : inverse_tag(residual_norm_threshold, iteration_limit, is_static, is_right),
        least_gain_(detail::checked_tolerance(residual_threshold)) {}

  [[nodiscard]] double getResidualThreshold() const noexcept { return least_gain_; }
  void setResidualThreshold(double threshold) {
    least_gain_ = detail::checked_tolerance(threshold);
  }

 private:
  double least_gain_;
};

/// A sparse matrix whose product with the given one is nearest to the identity.
template <sparse_operand Matrix>
class spai_precond : public detail::product_preconditioner<detail::value_of<Matrix>> {
 public:
  /// \throws numerical_error for a row or column of zeros, or one that is not finite.
  explicit spai_precond(const Matrix& a, const spai_tag& tag = {})
      : spai_precond::product_preconditioner(spai_precond::by::spai(
            detail::iterative::square_matrix(a, "SPAI"),
            {tag.getResidualNormThreshold(), tag.getResidualThreshold(),
             tag.getIsStatic() ? 0 : tag.getIterationLimit(), tag.getIsRight()})) {}
};

class fspai_tag : public detail::inverse_tag {
 public:
  /// \param residual_norm_threshold An entry is added only if it lowers its row's pivot by this
  /// fraction.
  fspai_tag(double residual_norm_threshold = 1e-3, std::size_t iteration_limit = 5,
            bool is_static = false, bool is_right = false)
      : inverse_tag(residual_norm_threshold, iteration_limit, is_static, is_right) {}
};

/// A sparse approximation to the inverse of the Cholesky factor. It reads the lower triangle.
template <sparse_operand Matrix>
class fspai_precond : public detail::product_preconditioner<detail::value_of<Matrix>> {
 public:
  /// \throws numerical_error for a diagonal entry that is not positive.
  explicit fspai_precond(const Matrix& a, const fspai_tag& tag = {})
      : fspai_precond::product_preconditioner(
            fspai_precond::by::fspai(detail::iterative::square_matrix(a, "FSPAI"),
                                     {0, std::sqrt(tag.getResidualNormThreshold()),
                                      tag.getIsStatic() ? 0 : tag.getIterationLimit()})) {}
};

}  // namespace linalg

template <class Matrix>
inline constexpr bool detail::iterative::is_built_in<block_jacobi_precond<Matrix>> = true;
template <class Matrix>
inline constexpr bool detail::iterative::is_built_in<chow_patel_ilu_precond<Matrix>> = true;
template <class Matrix>
inline constexpr bool detail::iterative::is_built_in<chow_patel_icc_precond<Matrix>> = true;
template <class Matrix>
inline constexpr bool detail::iterative::is_built_in<spai_precond<Matrix>> = true;
template <class Matrix>
inline constexpr bool detail::iterative::is_built_in<fspai_precond<Matrix>> = true;

}  // namespace perch
