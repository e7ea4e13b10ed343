/// \file
/// The tags that choose an iterative solver, and the report of how it did.
#pragma once

#include <perch/backend/error.hpp>
#include <perch/backend/floating.hpp>
#include <perch/backend/text.hpp>

#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>

namespace perch {

/// Why an iteration ended.
enum class solve_status : std::uint8_t {
  converged,          ///< The true residual meets the tolerance.
  out_of_iterations,  ///< More iterations might have met it.
  broke_down,  ///< A division by zero, an overflow or NaN: the method does not suit the matrix.
  stagnated,   ///< The true residual falls no further: by rounding, or for lack of a solution.
  stopped,     ///< The monitor asked for it.
};

[[nodiscard]] constexpr const char* to_string(solve_status status) {
  switch (status) {
    case solve_status::converged:
      return "converged";
    case solve_status::out_of_iterations:
      return "out of iterations";
    case solve_status::broke_down:
      return "broke down";
    case solve_status::stagnated:
      return "stagnated";
    case solve_status::stopped:
      break;
  }
  return "stopped";
}

/// How an iteration ended.
struct solve_report {
  solve_status status = solve_status::stopped;
  std::size_t iterations = 0;
  double residual = 0;  ///< For a system, `norm_2(b - prod(A, x)) / norm_2(b)`, computed afresh.

  [[nodiscard]] bool converged() const noexcept { return status == solve_status::converged; }
};

namespace detail {

inline double checked_tolerance(double tolerance) {
  if (!is_nan(tolerance) && tolerance >= 0) {
    return tolerance;
  }
  fail<error>({"a tolerance cannot be negative or NaN"});
}

/// The outcome of a tag's last use, which its copies share.
class reporting_tag {
 public:
  reporting_tag() = default;
  reporting_tag(const reporting_tag&) = default;  // Also serves moves, which so leave it usable.
  reporting_tag& operator=(const reporting_tag&) = default;
  ~reporting_tag() = default;

  [[nodiscard]] solve_report report() const {
    const std::lock_guard lock(last_->mutex);
    return last_->report;
  }

  [[nodiscard]] std::size_t iters() const { return report().iterations; }

  /// The relative residual. It is infinite until a solve has run, which a lazy one may not have.
  [[nodiscard]] double error() const { return report().residual; }

  /// \cond
  friend void set_report(const reporting_tag& tag, const solve_report& report) {
    const std::lock_guard lock(tag.last_->mutex);
    tag.last_->report = report;
  }
  /// \endcond

 private:
  static constexpr auto infinity = std::bit_cast<double>(infinity_bits);

  struct outcome {
    std::mutex mutex;
    solve_report report{.residual = infinity};
  };

  std::shared_ptr<outcome> last_ = std::make_shared<outcome>();
};

inline std::size_t at_least_one(std::size_t count, const char* what) {
  if (count == 0) {
    fail<error>({what, " must be at least 1"});
  }
  return count;
}

}  // namespace detail

/// What the solvers' tags have in common. The tag of a method of your own derives from it, and has
/// a member `run(iteration<Vector>& system) const`.
class solver_tag : public detail::reporting_tag {
 public:
  solver_tag(double tolerance, std::size_t max_iterations)
      : tolerance_(detail::checked_tolerance(tolerance)), max_iterations_(max_iterations) {}

  /// For the residual, relative to the right side.
  [[nodiscard]] double tolerance() const noexcept { return tolerance_; }

  /// A residual whose norm is at most this counts as converged too. At first it is zero.
  [[nodiscard]] double abs_tolerance() const noexcept { return abs_tolerance_; }
  void abs_tolerance(double tolerance) { abs_tolerance_ = detail::checked_tolerance(tolerance); }

  [[nodiscard]] std::size_t max_iterations() const noexcept { return max_iterations_; }

  /// \cond
  friend void aim_at_norm(solver_tag& tag, double norm) {
    tag.tolerance_ = 0;
    tag.abs_tolerance_ = norm;
  }
  /// \endcond

 private:
  double tolerance_;
  double abs_tolerance_ = 0;
  std::size_t max_iterations_;
};

/// The tag of an iterative solver.
template <class Tag>
concept iterative_tag = std::derived_from<Tag, solver_tag>;

inline namespace linalg {

/// Conjugate gradients, for a Hermitian definite matrix and preconditioner.
class cg_tag : public solver_tag {
 public:
  cg_tag(double tolerance = 1e-8, std::size_t max_iterations = 300)
      : solver_tag(tolerance, max_iterations) {}
};

/// Conjugate gradients in single precision, with the residual corrected in double.
class mixed_precision_cg_tag : public solver_tag {
 public:
  /// \param inner_tolerance The factor by which the residual falls between corrections.
  mixed_precision_cg_tag(double tolerance = 1e-8, std::size_t max_iterations = 300,
                         double inner_tolerance = 1e-2)
      : solver_tag(tolerance, max_iterations),
        inner_tolerance_(detail::checked_tolerance(inner_tolerance)) {}

  [[nodiscard]] double inner_tolerance() const noexcept { return inner_tolerance_; }

 private:
  double inner_tolerance_;
};

/// The minimal residual method, for a Hermitian matrix and a positive definite preconditioner.
class minres_tag : public solver_tag {
 public:
  minres_tag(double tolerance = 1e-8, std::size_t max_iterations = 300)
      : solver_tag(tolerance, max_iterations) {}
};

/// Stabilised biconjugate gradients, for any matrix. An iteration takes two products.
class bicgstab_tag : public solver_tag {
 public:
  bicgstab_tag(double tolerance = 1e-8, std::size_t max_iterations = 400,
               std::size_t max_iterations_before_restart = 200)
      : solver_tag(tolerance, max_iterations),
        before_restart_(detail::at_least_one(max_iterations_before_restart,
                                             "the iterations before a restart")) {}

  [[nodiscard]] std::size_t max_iterations_before_restart() const noexcept {
    return before_restart_;
  }

 private:
  std::size_t before_restart_;
};

/// The generalised minimal residual method, for any matrix.
class gmres_tag : public solver_tag {
 public:
  /// \param krylov_dim The iterations between restarts. Each keeps a vector.
  gmres_tag(double tolerance = 1e-10, std::size_t max_iterations = 300, std::size_t krylov_dim = 20)
      : solver_tag(tolerance, max_iterations),
        krylov_dim_(detail::at_least_one(krylov_dim, "the Krylov dimension")) {}

  [[nodiscard]] std::size_t krylov_dim() const noexcept { return krylov_dim_; }

  [[nodiscard]] std::size_t max_restarts() const noexcept {
    return max_iterations() == 0 ? 0 : (max_iterations() - 1) / krylov_dim_;
  }

 private:
  std::size_t krylov_dim_;
};

/// Flexible GMRES, whose preconditioner may differ from one use to the next, as an inner iteration
/// does. It keeps twice as many vectors.
class fgmres_tag : public gmres_tag {
 public:
  using gmres_tag::gmres_tag;
};

/// LSQR, for the least-squares solution with a matrix of any shape and rank. Afterwards, `error()`
/// is the lesser of `norm_2(r) / norm_2(b)` and `norm_2(prod(adjoint(A), r)) / (norm * norm_2(r))`,
/// for the true residual `r` and a lower bound `norm` on the 2-norm of `A`.
class lsqr_tag : public detail::reporting_tag {
 public:
  /// \param damping The square of this times `norm_2(x)` is added to what is minimised.
  explicit lsqr_tag(double tolerance = 1e-8, std::size_t max_iterations = 1000, double damping = 0)
      : tolerance_(detail::checked_tolerance(tolerance)),
        max_iterations_(max_iterations),
        damping_(damping) {
    if (!detail::is_finite(damping) || damping < 0) {
      detail::fail<perch::error>({"the damping must be finite, and cannot be negative"});
    }
  }

  [[nodiscard]] double tolerance() const noexcept { return tolerance_; }
  [[nodiscard]] std::size_t max_iterations() const noexcept { return max_iterations_; }
  [[nodiscard]] double damping() const noexcept { return damping_; }

 private:
  double tolerance_;
  std::size_t max_iterations_;
  double damping_;
};

}  // namespace linalg
}  // namespace perch
