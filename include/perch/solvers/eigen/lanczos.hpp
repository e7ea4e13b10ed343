/// \file
/// The greatest eigenvalues of a Hermitian matrix, by the Lanczos method with thick restarts.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/matrix.hpp>
#include <perch/reductions.hpp>
#include <perch/solvers/eigen/lanczos_search.hpp>
#include <perch/solvers/eigen/power_iteration.hpp>
#include <perch/solvers/powers_of_two.hpp>
#include <perch/solvers/scaled_operator.hpp>
#include <perch/solvers/steps.hpp>
#include <perch/solvers/tags.hpp>
#include <perch/view.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

namespace perch {
inline namespace linalg {

/// Afterwards, `iters()` counts the steps, each of which is a product. `error()` is the largest
/// residual of the eigenpairs, computed afresh, relative to the norm of the matrix.
class lanczos_tag : public detail::reporting_tag {
 public:
  /// ViennaCL's methods. Every one gives full reorthogonalisation.
  enum : std::uint8_t {
    partial_reorthogonalization,
    full_reorthogonalization,
    no_reorthogonalization
  };

  /// \param factor The iteration stops at an `error()` of epsilon to this power.
  /// \param krylov_size The vectors that are kept. It is raised to twice the eigenvalues, and 2.
  lanczos_tag(double factor = 0.75, std::size_t num_eigenvalues = 10,
              int method = full_reorthogonalization, std::size_t krylov_size = 100)
      : factor_(detail::checked_tolerance(factor)),
        num_eigenvalues_(num_eigenvalues),
        method_(method),
        krylov_size_(krylov_size) {}

  [[nodiscard]] double factor() const noexcept { return factor_; }
  void factor(double power) { factor_ = detail::checked_tolerance(power); }

  [[nodiscard]] std::size_t num_eigenvalues() const noexcept { return num_eigenvalues_; }
  void num_eigenvalues(std::size_t count) noexcept { num_eigenvalues_ = count; }

  [[nodiscard]] int method() const noexcept { return method_; }
  void method(int chosen) noexcept { method_ = chosen; }

  [[nodiscard]] std::size_t krylov_size() const noexcept { return krylov_size_; }
  void krylov_size(std::size_t size) noexcept { krylov_size_ = size; }

  /// No restart is made after so many products. Until it is set, each round of the search for
  /// repeated eigenvalues may take 10000.
  [[nodiscard]] std::size_t max_iterations() const noexcept {
    return max_iterations_.value_or(10000);
  }
  void max_iterations(std::size_t most) noexcept { max_iterations_ = most; }

  /// \cond
  friend detail::lanczos_settings settings_of(const lanczos_tag& tag) {
    const std::size_t rounds = tag.max_iterations_ ? 1 : tag.num_eigenvalues_ + 1;
    return {.wanted = tag.num_eigenvalues_,
            .krylov_size = tag.krylov_size_,
            .most_steps = rounds * tag.max_iterations(),
            .most_steps_in_round = tag.max_iterations()};
  }
  /// \endcond

 private:
  double factor_;
  std::size_t num_eigenvalues_;
  int method_;
  std::size_t krylov_size_;
  std::optional<std::size_t> max_iterations_;
};

}  // namespace linalg

namespace detail {

/// Searches until no copy of an eigenvalue can be missing, and then checks the pairs against the
/// operator. Those that fail are sought again, from their own sum, for as long as that helps.
template <element T, class Operator>
class lanczos {
 public:
  lanczos(const Operator& a, const lanczos_tag& tag)
      : w_(checked_vector(a, tag.num_eigenvalues())),
        a_(at_safe_size(a, w_)),
        goal_(std::pow(epsilon_of<T>, tag.factor())),
        search_(a_, w_, settings_of(tag), goal_) {
    const solve_status status = tag.num_eigenvalues() == 0 ? solve_status::converged : run();
    record(tag, {status, search_.steps(), residual_});
  }

  [[nodiscard]] std::vector<real_of<T>> eigenvalues() const {
    std::vector<real_of<T>> values;
    for (const auto& pair : search_.locked()) {
      values.push_back(in_callers_units(pair.value));
    }
    return values;
  }

  /// As rows.
  [[nodiscard]] matrix<T> eigenvectors() const {
    matrix<T> rows(search_.locked().size(), w_.size(), w_.device());
    for (std::size_t k = 0; k < rows.size1(); ++k) {
      row(rows, k) = search_.locked()[k].vector;
    }
    return rows;
  }

 private:
  static vector<T> checked_vector(const Operator& a, std::size_t wanted) {
    vector<T> made = vector_for<T>(a, "the Lanczos method");
    if (wanted > made.size()) {
      fail<shape_error>({"cannot find ", wanted, " eigenvalues of ",
                         describe_shape(2, made.size(), made.size())});
    }
    return made;
  }

  solve_status run() {
    std::optional<double> last_residual;
    while (true) {
      const bool is_complete = search_.complete();
      const std::vector<std::size_t> failed = check_pairs();
      if (!is_finite(residual_)) {
        return solve_status::broke_down;
      }
      if (is_complete && failed.empty()) {
        return solve_status::converged;
      }
      if (is_complete && last_residual && residual_ > *last_residual / 2) {
        return solve_status::stagnated;
      }
      if (!search_.has_steps_left()) {
        return solve_status::out_of_iterations;
      }
      last_residual = residual_;
      search_.unlock(failed);
    }
  }

  /// Sets `residual_`, for the eigenvalues as the caller will get them.
  /// \return The pairs that miss the goal.
  std::vector<std::size_t> check_pairs() {
    std::vector<std::size_t> failed;
    residual_ = 0;
    for (std::size_t k = 0; k < search_.locked().size(); ++k) {
      const auto& [value, v] = search_.locked()[k];
      a_.multiply(v, w_);
      const double norm =
          real_value(norm_2(w_ - shifted_number(in_callers_units(value), a_.shift()) * v));
      if (!is_finite(norm)) {
        residual_ = norm;
        break;
      }
      // Only a matrix that is not Hermitian can have a residual beyond its estimated norm.
      const double relative = norm == 0 ? 0 : norm / std::max(norm, search_.matrix_norm());
      residual_ = std::max(residual_, relative);
      if (relative > goal_) {
        failed.push_back(k);
      }
    }
    return failed;
  }

  [[nodiscard]] real_of<T> in_callers_units(double value) const {
    return shifted_number(static_cast<real_of<T>>(value), -a_.shift());
  }

  vector<T> w_;
  scaled_operator<Operator, vector<T>> a_;
  double goal_;
  lanczos_search<T, Operator> search_;
  double residual_ = 0;
};

}  // namespace detail

inline namespace linalg {

/// The greatest eigenvalues of a Hermitian matrix, in descending order, each as often as it is
/// repeated. The tag tells whether they converged.
/// \throws numerical_error if a product is not finite.
template <class Operator>
  requires linear_operator<Operator, vector<detail::value_of<Operator>>>
[[nodiscard]] auto eig(const Operator& a, const lanczos_tag& tag) {
  return detail::lanczos<detail::value_of<Operator>, Operator>(a, tag).eigenvalues();
}

/// The same, with an eigenvector of norm 1 in each column of `eigenvectors`.
template <element T, layout Layout, linear_operator<vector<T>> Operator>
auto eig(const Operator& a, matrix<T, Layout>& eigenvectors, const lanczos_tag& tag,
         bool compute_eigenvectors = true) {
  detail::lanczos<T, Operator> method(a, tag);
  if (compute_eigenvectors) {
    eigenvectors = trans(method.eigenvectors());
  }
  return method.eigenvalues();
}

}  // namespace linalg
}  // namespace perch
