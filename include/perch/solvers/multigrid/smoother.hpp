/// \file
/// The smoother of a level of multigrid: sweeps of Jacobi, by points or by nodes.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/solvers/multigrid/multigrid.hpp>
#include <perch/solvers/preconditioners/kept_matrix.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <optional>
#include <utility>
#include <vector>

namespace perch::detail::iterative {

/// A level's matrix, with what the finer ones know of it.
struct level_problem {
  kept_matrix a;
  std::size_t block = 0;  ///< The unknowns in a node, or 0 for a level of points.

  /// With nodes, the vectors that the next level must represent, row by row.
  tensor candidates = no_indices();

  /// For each row, the size of the terms that have cancelled in its diagonal entry. An entry within
  /// their rounding belongs to a null space. The finest level has none.
  tensor magnitudes = no_indices();

  bool is_dominant = false;  ///< As in `matrix_traits`. Only the finest level knows.

  [[nodiscard]] bool has_nodes() const { return block != 0; }

  /// Gershgorin's discs bound the radius of a dominant matrix over its diagonal.
  [[nodiscard]] std::optional<double> radius_bound() const {
    return is_dominant && !has_nodes() ? std::optional(2.0) : std::nullopt;
  }
};

struct matrix_traits {
  bool is_hermitian;
  bool is_dominant;  ///< Its diagonal is positive, and outweighs the rest of each row.

  [[nodiscard]] multigrid_method method() const {
    return is_hermitian ? multigrid_method::hermitian : multigrid_method::unsymmetric;
  }

  /// However anisotropic a problem is, bilinear elements give a node diagonal neighbours of up to
  /// 0.36 of its strongest. Convection gains by a high threshold too, but nodes would double their
  /// memory.
  [[nodiscard]] multigrid_settings suited(multigrid_settings settings) const {
    if (!settings.is_threshold_chosen) {
      settings.threshold = (is_hermitian && is_dominant) || settings.has_nodes() ? 0.1 : 0.42;
    }
    return settings;
  }
};

inline matrix_traits survey(const kept_matrix& a) {
  const tensor faults = uploaded(std::vector<std::uint32_t>(2), a.home());
  for_entries(a.kernels(families::sparse_aggregate), "survey", *a.pattern, a.rows(), a.values,
              output{faults});
  const std::vector<std::uint32_t> found = downloaded<std::uint32_t>(faults);
  return {found[0] == 0, found[1] == 0};
}

/// Sweeps with these weights make the Chebyshev polynomial that damps a part of the spectrum of the
/// matrix over its diagonal. Where that part is a point, they are plain damped Jacobi.
struct sweep_weights {
  double top = 1;
  double bottom = 1;
  std::size_t sweeps_in_step = 2;

  /// Large and small weights alternate, which keeps rounding from growing.
  [[nodiscard]] double of(std::size_t sweep, std::size_t sweeps) const {
    const std::size_t root = sweep % 2 == 0 ? sweep / 2 : sweeps - 1 - sweep / 2;
    const double angle =
        std::numbers::pi * (static_cast<double>(root) + 0.5) / static_cast<double>(sweeps);
    return 2 / (top + bottom + (top - bottom) * std::cos(angle));
  }
};

/// Whether the smoother divides by the sizes of whole rows, which bounds the radius by 1.
inline bool divides_by_sums(multigrid_method method, bool has_nodes) {
  return method == multigrid_method::plain ||
         (method == multigrid_method::unsymmetric && !has_nodes);
}

/// An unsymmetric matrix has eigenvalues off the real axis, where Chebyshev's polynomials grow.
inline sweep_weights weights_for(multigrid_method method, bool has_nodes, double radius) {
  if (method == multigrid_method::hermitian) {
    const double top = 1.1 * radius;
    return has_nodes ? sweep_weights{top, top / 15, 2} : sweep_weights{top, top / 6, 1};
  }
  const double middle = method == multigrid_method::plain ? 1 : radius / 1.6;
  return {middle, middle, 2};
}

/// Estimates a spectral radius by power iteration, with a margin for having stopped early.
/// \param step Replaces a vector by its product over its norm, and gives the norm of that.
/// \param bound Above the radius. It is taken if the first steps come close to it.
template <std::invocable Step>
double radius_by_powers(const Step& step, std::optional<double> bound = std::nullopt) {
  constexpr int first_steps = 5;
  constexpr int steps = 12;
  for (int done = 1; done < steps; ++done) {
    const auto so_far = step();
    if (bound && done == first_steps && real_value(so_far) >= 0.8 * *bound) {
      return *bound;
    }
  }
  const double estimate = real_value(step());
  return is_finite(estimate) ? std::max(1.0, 1.05 * estimate) : 1;
}

struct smoother {
  tensor inverse_diagonal = no_indices();
  kept_matrix inverse_blocks = {};  ///< If there are any, the sweeps use these.
  double radius = 1;                ///< Of the spectrum of the matrix over its diagonal.
};

/// A smoother that still lacks its radius.
struct smoother_draft {
  iterative::smoother smoother;
  tensor start;  ///< For the power iteration.
  first_row zero_on_diagonal;
};

template <solver_element T>
smoother_draft draft_smoother(const level_problem& posed, multigrid_method method) {
  const kept_matrix& a = posed.a;
  const bool by_sums = divides_by_sums(method, posed.has_nodes());
  smoother_draft made{{a.new_numbers(a.rows())}, a.new_numbers(a.rows()), first_row(a.home())};
  a.kernels(families::sparse_aggregate)
      .for_each("invert_diagonal", a.rows(), std::size_t{by_sums}, a.pattern->starts,
                a.pattern->columns, a.values, posed.magnitudes,
                output{made.smoother.inverse_diagonal}, output{made.start},
                made.zero_on_diagonal.for_kernel());
  if (posed.has_nodes() && !by_sums) {
    made.smoother.inverse_blocks =
        inverse_blocks<T>(a, posed.block, posed.magnitudes, first_row(a.home()));
  }
  return made;
}

[[noreturn]] inline void refuse_diagonal(std::size_t row) {
  fail<numerical_error>({"row ", row, " has zero or NaN on the diagonal, by which AMG divides"});
}

/// The work-items that share a row, so that neighbours read neighbouring entries.
inline std::size_t team_for_row(const kept_matrix& a, const capabilities& can) {
  const std::size_t group = grid_for(a.rows(), can).group_size;
  const std::size_t most = std::has_single_bit(group) ? std::min<std::size_t>(group, 16) : 1;
  return std::clamp<std::size_t>(std::bit_floor(a.nnz() / a.rows() / 4), 1, most);
}

/// With points, the steps are in the program that is built anyway, which keeps a first set-up
/// short.
inline double radius_of(const level_problem& posed, const smoother& by, tensor v) {
  const kept_matrix& a = posed.a;
  const sparse_kernels kernels = a.kernels(families::sparse_aggregate);
  const std::size_t team = team_for_row(a, kernels.can());
  tensor next = a.new_numbers(a.rows());
  const any_scalar norm = new_scalar(real_type(a.type()), v.device());
  norm = norm_2(any_array(v));
  const auto step = [&] {
    if (by.inverse_blocks.pattern) {
      any_array{next} = prod(a, any_array(v)) / norm;
      any_array{v} = prod(by.inverse_blocks, any_array(next));
    } else {
      kernels.run("power_step", grid_for(a.rows() * team, kernels.can()), a.rows(), team,
                  a.pattern->starts, a.pattern->columns, a.values, by.inverse_diagonal, v,
                  norm.elements(), output{next});
      std::swap(v, next);
    }
    return norm = norm_2(any_array(v));
  };
  return radius_by_powers(step, posed.radius_bound());
}

/// A coarser level may have zeros on its diagonal, and skips those rows.
/// \param earlier_radius Before a refresh. It stands if it is a bound for the new matrix too.
template <solver_element T>
smoother smoother_for(const level_problem& posed, multigrid_method method,
                      double earlier_radius = 0) {
  smoother_draft draft = draft_smoother<T>(posed, method);
  if (const auto row = posed.magnitudes.data ? std::nullopt : draft.zero_on_diagonal.found()) {
    refuse_diagonal(*row);
  }
  if (!divides_by_sums(method, posed.has_nodes())) {
    draft.smoother.radius = posed.radius_bound() == earlier_radius
                                ? earlier_radius
                                : radius_of(posed, draft.smoother, std::move(draft.start));
  }
  return std::move(draft.smoother);
}

}  // namespace perch::detail::iterative
