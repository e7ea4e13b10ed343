/// \file
/// Algebraic multigrid by smoothed aggregation, as a preconditioner.
#pragma once

#include <perch/solvers/preconditioners/multigrid.hpp>
#include <perch/solvers/tags.hpp>
#include <perch/solvers/untyped/operators.hpp>
#include <perch/sparse.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace perch {
inline namespace linalg {

/// \name ViennaCL's variants of AMG
/// They are accepted so that its programs compile. Every one gives smoothed aggregation.
/// \{
enum amg_coarsening_method : std::uint8_t {
  AMG_COARSENING_METHOD_ONEPASS = 1,
  AMG_COARSENING_METHOD_AGGREGATION,
  AMG_COARSENING_METHOD_MIS2_AGGREGATION,
};

enum amg_interpolation_method : std::uint8_t {
  AMG_INTERPOLATION_METHOD_DIRECT = 1,
  AMG_INTERPOLATION_METHOD_AGGREGATION,
  AMG_INTERPOLATION_METHOD_SMOOTHED_AGGREGATION,
};
/// \}

class amg_tag {
 public:
  /// An entry is strong if it exceeds this fraction, below 1, of the largest beside the diagonal
  /// of its row. At first 0.1.
  void set_strong_connection_threshold(double threshold) {
    if (detail::checked_tolerance(threshold) >= 1) {
      detail::fail<error>({"the threshold for strong connections must be below 1"});
    }
    settings_.threshold = threshold;
  }
  [[nodiscard]] double get_strong_connection_threshold() const { return settings_.threshold; }

  /// Smoothing steps before and after the coarse correction, at first 2 each. CG and MINRES need
  /// them equal.
  void set_presmooth_steps(std::size_t steps) { settings_.presmooth_steps = steps; }
  void set_postsmooth_steps(std::size_t steps) { settings_.postsmooth_steps = steps; }
  [[nodiscard]] std::size_t get_presmooth_steps() const { return settings_.presmooth_steps; }
  [[nodiscard]] std::size_t get_postsmooth_steps() const { return settings_.postsmooth_steps; }

  /// The most levels below the finest, or 0 for no limit.
  void set_coarse_levels(std::size_t levels) { settings_.coarse_levels = levels; }
  [[nodiscard]] std::size_t get_coarse_levels() const { return settings_.coarse_levels; }

  /// A level of at most so many rows is the last. At first 128.
  void set_coarsening_cutoff(std::size_t rows) { settings_.cutoff = rows; }
  [[nodiscard]] std::size_t get_coarsening_cutoff() const { return settings_.cutoff; }

  /// \name Settings of ViennaCL's that have no effect
  /// \{
  void set_coarsening_method(amg_coarsening_method /*method*/) {}
  void set_interpolation_method(amg_interpolation_method /*method*/) {}
  void set_jacobi_weight(double /*weight*/) {}
  void set_setup_context(device /*place*/) {}
  void set_target_context(device /*place*/) {}
  /// \}

  /// \cond
  friend const detail::iterative::multigrid_settings& settings_of(const amg_tag& tag) {
    return tag.settings_;
  }
  /// \endcond

 private:
  detail::iterative::multigrid_settings settings_;
};

/// One V-cycle, for matrices like those of diffusion, whose smooth errors are locally constant.
template <sparse_operand Matrix>
class amg_precond {
  using T = detail::value_of<Matrix>;

 public:
  using value_type = T;

  /// Builds the levels on the device of `a`, from a copy of its values.
  /// \throws numerical_error for a zero on the diagonal, unless `a` is small enough to invert.
  explicit amg_precond(const Matrix& a, const amg_tag& tag = {}) {
    detail::require_square(a.size1(), a.size2(), "AMG");
    grids_ =
        detail::iterative::build_multigrid<T>(detail::iterative::any_sparse(a), settings_of(tag));
  }

  /// Has nothing left to do. ViennaCL's programs call it.
  void setup() const {}

  /// The number of levels, the finest included.
  [[nodiscard]] std::size_t levels() const { return count_levels(*grids_); }

  /// The rows of a level, counted from the finest.
  [[nodiscard]] std::size_t size(std::size_t level) const {
    if (level >= levels()) {
      detail::fail<shape_error>({"level ", level, " is out of range for ", levels(), " levels"});
    }
    return rows_of_level(*grids_, level);
  }

  /// Runs on the device of `x`, and does not wait.
  template <writable_operand X>
  void apply(X&& x) const {
    apply(x, x);
  }

  template <stored_operand X, writable_operand Y>
  void apply(const X& x, Y&& y) const {
    static_assert(vector_operand<X> && vector_operand<Y> && std::same_as<detail::value_of<X>, T> &&
                      std::same_as<detail::value_of<Y>, T>,
                  "perch: AMG applies to vectors with the element type of its matrix");
    if (y.size() != 0) {
      run_cycle(*grids_, tensor_of(x), tensor_of(y));
    } else {
      const detail::tensor result = detail::new_array<T>(size(0), y.device());
      run_cycle(*grids_, tensor_of(x), result);
      y = detail::as_operand<T>(result);
    }
  }

  /// \cond
  using perch_shares_state = void;
  /// \endcond

 private:
  std::shared_ptr<const detail::iterative::multigrid> grids_;
};

}  // namespace linalg

template <class Matrix>
inline constexpr bool detail::iterative::is_built_in<amg_precond<Matrix>> = true;

}  // namespace perch
