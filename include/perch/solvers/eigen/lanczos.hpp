/// \file
/// The greatest eigenvalues of a Hermitian matrix, by the Lanczos method with thick restarts.
#pragma once

#include <perch/matrix.hpp>
#include <perch/solvers/concepts.hpp>
#include <perch/solvers/eigen/power_iteration.hpp>
#include <perch/solvers/tags.hpp>
#include <perch/solvers/untyped/operators.hpp>
#include <perch/view.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace perch {
namespace detail::iterative {

struct lanczos_settings {
  double factor;
  std::size_t wanted;
  std::size_t krylov_size;
  std::size_t most_steps;
  std::size_t most_steps_in_round;
};

template <std::floating_point Real>
struct greatest_eigenpairs {
  std::vector<Real> values;
  tensor vectors;  ///< As the rows of a matrix, which has none unless they were asked for.
  solve_report report;
};

/// \param w Of the size of `a`. It is overwritten.
template <std::floating_point Real>
greatest_eigenpairs<Real> run_lanczos(const any_operator& a, any_vector& w,
                                      const lanczos_settings& settings, bool with_vectors);

}  // namespace detail::iterative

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
  friend detail::iterative::lanczos_settings settings_of(const lanczos_tag& tag) {
    const std::size_t rounds = tag.max_iterations_ ? 1 : tag.num_eigenvalues_ + 1;
    return {.factor = tag.factor_,
            .wanted = tag.num_eigenvalues_,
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

template <solver_element T, class Operator>
auto lanczos(const Operator& a, const lanczos_tag& tag, bool with_vectors) {
  vector<T> room = vector_for<T>(a, "the Lanczos method");
  check_count(tag.num_eigenvalues(), room.size());
  auto w = iterative::any_vector::referring_to(room);
  auto found = iterative::run_lanczos<real_of<T>>(iterative::operator_of<Operator, vector<T>>(a), w,
                                                  settings_of(tag), with_vectors);
  set_report(tag, found.report);
  return found;
}

}  // namespace detail

inline namespace linalg {

/// The greatest eigenvalues of a Hermitian matrix, in descending order, each as often as it is
/// repeated. The tag tells whether they converged.
/// \throws numerical_error if a product is not finite.
template <class Operator>
  requires linear_operator<Operator, vector<detail::value_of<Operator>>>
[[nodiscard]] auto eig(const Operator& a, const lanczos_tag& tag) {
  return detail::lanczos<detail::value_of<Operator>>(a, tag, false).values;
}

/// The same, with an eigenvector of norm 1 in each column of `eigenvectors`.
template <element T, layout Layout, linear_operator<vector<T>> Operator>
auto eig(const Operator& a, matrix<T, Layout>& eigenvectors, const lanczos_tag& tag,
         bool compute_eigenvectors = true) {
  auto found = detail::lanczos<T>(a, tag, compute_eigenvectors);
  if (compute_eigenvectors) {
    eigenvectors = trans(matrix_view<const T>(found.vectors));
  }
  return std::move(found.values);
}

}  // namespace linalg
}  // namespace perch
