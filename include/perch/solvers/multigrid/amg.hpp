/// \file
/// Algebraic multigrid by smoothed aggregation, as a preconditioner.
#pragma once

#include <perch/solvers/multigrid/multigrid.hpp>
#include <perch/solvers/tags.hpp>
#include <perch/solvers/untyped/arithmetic.hpp>
#include <perch/solvers/untyped/operators.hpp>
#include <perch/sparse.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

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
  /// of its row. Until it is set, it is 0.1, or 0.42 for matrices that need that.
  void set_strong_connection_threshold(double threshold) {
    if (detail::checked_tolerance(threshold) >= 1) {
      detail::fail<error>({"the threshold for strong connections must be below 1"});
    }
    settings_.threshold = threshold;
    settings_.is_threshold_chosen = true;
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

  /// The unknowns of each node, such as its three displacements, which are neighbouring rows.
  void set_block_size(std::size_t unknowns) {
    settings_.block_size = checked_count(unknowns, "unknowns in a node");
  }
  [[nodiscard]] std::size_t get_block_size() const { return settings_.block_size; }

  /// Keeps a copy of the columns that the coarse levels must represent, such as `rigid_motions`.
  /// Without any, those are a constant for each unknown of a node.
  template <matrix_operand Vectors>
    requires solver_element<detail::value_of<Vectors>>
  void set_near_nullspace(const Vectors& columns) {
    checked_count(columns.size2(), "near-null vectors");
    const detail::iterative::any_array copy = evaluated(detail::iterative::untyped(columns));
    if (!detail::is_finite(real_value(norm_2(copy)))) {
      detail::fail<numerical_error>({"the near-null vectors are not finite"});
    }
    settings_.near_nullspace = copy.elements();
  }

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
  static std::size_t checked_count(std::size_t count, const char* what) {
    constexpr std::size_t most = 64;
    if (count == 0 || count > most) {
      detail::fail<error>({"AMG takes from 1 to ", most, " ", what, ", not ", count});
    }
    return count;
  }

  detail::iterative::multigrid_settings settings_;
};

/// The motions that do not strain a body, as near-null vectors for its stiffness matrix: 3 in a
/// plane, and 6 in space.
/// \param coordinates A row for each node, and 2 or 3 columns.
/// \return A column for each motion. The displacements of a node are neighbouring rows.
template <matrix_operand Coordinates, std::floating_point T = detail::value_of<Coordinates>>
[[nodiscard]] matrix<T> rigid_motions(const Coordinates& coordinates) {
  const std::size_t axes = coordinates.size2();
  if (axes != 2 && axes != 3) {
    detail::fail<shape_error>({"a node has 2 or 3 coordinates, not ", axes});
  }
  const matrix<T> points = coordinates;
  const std::vector<T> at = detail::downloaded<T>(tensor_of(points));
  const std::size_t count = axes * (axes + 1) / 2;
  std::vector<T> motions(at.size() * count);
  for (std::size_t first = 0; first < at.size(); first += axes) {
    for (std::size_t axis = 0; axis < axes; ++axis) {
      motions[(first + axis) * count + axis] = 1;
    }
    for (std::size_t from = 0; from < count - axes; ++from) {
      const std::size_t towards = (from + 1) % axes;
      motions[(first + from) * count + axes + from] = -at[first + towards];
      motions[(first + towards) * count + axes + from] = at[first + from];
    }
  }
  matrix<T> made(at.size(), count, points.device());
  detail::copy_from_host(motions.data(), tensor_of(made));
  return made;
}

/// One V-cycle, for a sparse matrix on one device, or a partitioned or distributed one.
template <class Matrix>
  requires sparse_operand<Matrix> || requires(const Matrix& a) { shares_of(a); }
class amg_precond {
  using T = detail::value_of<Matrix>;

 public:
  using value_type = T;

  /// Builds the levels on the devices of `a`, from a copy of its values.
  /// \throws numerical_error for a zero on the diagonal, unless `a` is small enough to invert, or
  ///         if the cycle would be worse than no preconditioner.
  explicit amg_precond(const Matrix& a, const amg_tag& tag = {})
      : rows_(a.size1()), grids_(checked(a), settings_of(tag)) {}

  /// Has nothing left to do. ViennaCL's programs call it.
  void setup() const {}

  /// Takes another matrix of the same size, and keeps the aggregates and transfers if they still
  /// serve. Copies and recordings keep the old levels. If it throws, nothing has changed.
  template <class Other>
    requires std::same_as<detail::value_of<Other>, T>
  void refresh(const Other& a) {
    if (a.size1() != rows_) {
      detail::fail<shape_error>({"cannot refresh AMG for ", rows_, " rows with ", a.size1()});
    }
    grids_.refresh(checked(a));
  }

  /// The number of levels, the finest included.
  [[nodiscard]] std::size_t levels() const { return grids_.facts().levels.size(); }

  /// The rows of a level, counted from the finest.
  [[nodiscard]] std::size_t size(std::size_t level) const {
    if (level >= levels()) {
      detail::fail<shape_error>({"level ", level, " is out of range for ", levels(), " levels"});
    }
    return grids_.facts().levels[level].rows;
  }

  /// Some lines of text on the method, and on the rows and entries of each level.
  [[nodiscard]] std::string summary() const { return summary_of(grids_.facts()); }

  /// For a matrix on one device, it runs on the device of `x`, and does not wait. The vector may
  /// also have the other precision.
  template <vector_operand X>
  void apply(X&& x) const {
    apply(x, x);
  }

  template <vector_operand X, vector_operand Y>
  void apply(const X& x, Y&& y) const {
    using Given = detail::value_of<X>;
    static_assert(std::same_as<detail::value_of<Y>, Given> && solver_element<Given> &&
                      complex_element<Given> == complex_element<T>,
                  "perch: AMG applies to vectors with the element type of its matrix, in either "
                  "precision");
    grids_.apply(x, y);
  }

  /// \cond
  using perch_shares_state = void;
  /// \endcond

 private:
  template <class Other>
  static const Other& checked(const Other& a) {
    detail::require_square(a.size1(), a.size2(), "AMG");
    return a;
  }

  std::size_t rows_;
  detail::iterative::multigrid_for<Matrix> grids_;
};

}  // namespace linalg

template <class Matrix>
inline constexpr bool detail::iterative::is_built_in<amg_precond<Matrix>> = sparse_operand<Matrix>;
template <class Matrix>
inline constexpr bool detail::iterative::is_heavy_preconditioner<amg_precond<Matrix>> = true;

}  // namespace perch
