/// \file
/// The set-up of algebraic multigrid on one device.
#pragma once

#include <perch/solvers/multigrid/aggregation.hpp>
#include <perch/solvers/multigrid/levels.hpp>
#include <perch/solvers/multigrid/small_inverse.hpp>
#include <perch/solvers/multigrid/transfers.hpp>
#include <perch/solvers/multigrid/trial.hpp>
#include <perch/solvers/preconditioners/balanced.hpp>

#include <complex>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace perch::detail::iterative {

inline constexpr std::size_t largest_inverse = 1024;

template <solver_element T>
kept_matrix direct_solver(const level_problem& posed) {
  using Real = real_of<T>;
  const auto magnitudes =
      posed.magnitudes.data ? downloaded<Real>(posed.magnitudes) : std::vector<Real>();
  return kept_matrix(
      upload_rows(small_inverse(download_rows(posed.a.as<T>()), magnitudes), posed.a.home()));
}

/// The matrix of the next level, or none if it or a step on the way would exceed the limits.
template <solver_element T>
kept_matrix galerkin_product(level& own, const fill_limits& limits) {
  const device place = own.a.home();
  const factor_arrays a = own.a.arrays();
  const factor_arrays p = own.prolongation.arrays();
  const auto half_plan =
      own.plan.half ? filled_in(*own.plan.half, a, p) : plan_product(a, p, place);
  own.plan.half = outline_of(*half_plan);
  if (half_plan->nnz > limits.product) {
    return {};
  }
  const factor_arrays half = kept_matrix(multiply<T>(a, p, half_plan)).arrays();
  const factor_arrays r = own.restriction.arrays();
  const auto coarse_plan = own.plan.coarse ? own.plan.coarse : plan_product(r, half, place);
  own.plan.coarse = without_lists(coarse_plan);
  return coarse_plan->nnz > limits.coarse ? kept_matrix()
                                          : kept_matrix(multiply<T>(r, half, coarse_plan));
}

/// Gives a level its transfers.
/// \return The matrix of the next.
template <solver_element T>
kept_matrix connect(level& own, const level_problem& posed, coarse_space& space,
                    const multigrid& grids) {
  const device place = own.a.home();
  const double threshold = grids.settings.threshold;
  const fill_limits limits = limits_for({own.a.rows(), own.a.nnz()}, posed.block, space.block);
  if (grids.method != multigrid_method::plain) {
    own.prolongation = smoothed<T>(posed, own.smoother, space, grids.method, threshold);
    space.strong = no_indices();
    if (own.prolongation.nnz() <= limits.prolongation) {
      const kept_matrix turned =
          grids.method == multigrid_method::hermitian
              ? own.prolongation
              : smoothed_by_adjoint<T>(posed, own.smoother.radius, space, threshold);
      own.restriction = adjoint_of<T>(turned);
      if (kept_matrix coarse = galerkin_product<T>(own, limits); coarse.pattern) {
        return coarse;
      }
    }
  }
  own.plan = {};
  own.prolongation = unsmoothed<T>(space.tentative, place);
  own.restriction = adjoint_of<T>(own.prolongation);
  return galerkin_product<T>(own, {});
}

inline tensor coarse_magnitudes(const level& own, const tensor& magnitudes) {
  const kept_matrix& r = own.restriction;
  tensor coarse = new_vector(real_type(r.type()), r.rows(), r.values.device()).elements();
  const sparse_kernels kernels = r.kernels(families::sparse_aggregate);
  const std::size_t team = team_for_row(r, kernels.can());
  kernels.run("restrict_magnitudes", grid_for(r.rows() * team, kernels.can(), 256), r.rows(), team,
              r.pattern->starts, r.pattern->columns, r.values, magnitudes,
              own.smoother.inverse_diagonal, output{coarse});
  return coarse;
}

template <solver_element T>
void add_levels(multigrid& grids, level_problem top, std::size_t depth) {
  const multigrid_settings& settings = grids.settings;
  for (level_problem posed = std::move(top);; ++depth) {
    level& own = grids.levels.emplace_back(level{posed.a});
    const std::size_t rows = own.a.rows();
    const bool is_last = settings.is_last(rows, depth);
    if (is_last && rows <= largest_inverse) {
      own.inverse = direct_solver<T>(posed);
      return;
    }
    own.smoother = smoother_for<T>(posed, grids.method);
    if (is_last) {
      return;
    }
    coarse_space space =
        coarse_space_of<T>(posed, own.smoother, grids.method, settings.threshold, rows);
    if (!is_coarser(space.tentative.cols, rows)) {
      return;
    }
    kept_matrix coarse = connect<T>(own, posed, space, grids);
    posed = {std::move(coarse), space.block, space.candidates,
             coarse_magnitudes(own, posed.magnitudes)};
  }
}

template <solver_element T>
struct typed_multigrid : multigrid {
  friend cycle_trial trial_of(const typed_multigrid& grids) {
    const kept_matrix& a = grids.levels.front().a;
    return {any_vector::owning(as_vector<T>(a.new_numbers(a.rows()))),
            [&a](const any_vector& x) { return prod(a, any_array(*x.elements())); },
            [&grids](const any_vector& b, any_vector& x) {
              descend(grids, 0, any_array(*b.elements()), any_array(*x.elements()));
            }};
  }
};

/// A matrix at a safe size, and what kind it is.
template <solver_element T>
struct finest_level {
  explicit finest_level(const any_sparse& given) : a(keep_balanced<T>(given, shift)) {}

  [[nodiscard]] std::shared_ptr<typed_multigrid<T>> no_levels(const multigrid_settings& settings,
                                                              multigrid_method method) const {
    return std::make_shared<typed_multigrid<T>>(typed_multigrid<T>{{settings, method, shift}});
  }

  int shift = 0;
  kept_matrix a;
};

template <solver_element T>
std::shared_ptr<const multigrid> build_levels(const finest_level<T>& finest,
                                              const matrix_traits& traits,
                                              const multigrid_settings& settings) {
  const level_problem top{
      .a = finest.a,
      .block = settings.first_block(),
      .candidates = first_candidates<T>(settings, range(0, finest.a.rows()), finest.a.home()),
      .is_dominant = traits.is_dominant};
  return sound_levels(traits, [&](multigrid_method method) {
    auto made = finest.no_levels(traits.suited(settings), method);
    add_levels<T>(*made, top, 0);
    return made;
  });
}

template <solver_element T>
std::shared_ptr<const multigrid> build_multigrid(const any_sparse& a,
                                                 const multigrid_settings& settings) {
  const std::size_t rows = a.pattern->rows;
  check_nodes(settings, rows, type_of<T>);
  const finest_level<T> finest(a);
  const bool is_direct = settings.is_last(rows, 0) && rows <= largest_inverse;
  return build_levels(finest, is_direct ? matrix_traits{true, true} : survey(finest.a), settings);
}

template <solver_element T>
std::shared_ptr<const multigrid> refresh_multigrid(const multigrid& earlier, const any_sparse& a) {
  const multigrid_settings& settings = earlier.settings;
  if (earlier.levels.size() == 1) {
    return build_multigrid<T>(a, settings);
  }
  const finest_level<T> finest(a);
  const matrix_traits traits = survey(finest.a);
  if (traits.method() != earlier.method || a.home != earlier.levels.front().a.home()) {
    return build_levels(finest, traits, settings);
  }
  const auto made = finest.no_levels(settings, earlier.method);
  level_problem posed{
      .a = finest.a, .block = settings.first_block(), .is_dominant = traits.is_dominant};
  for (const level& old : earlier.levels) {
    level& own = made->levels.emplace_back(level{posed.a, {}, old.prolongation, old.restriction});
    if (old.inverse.pattern) {
      own.inverse = direct_solver<T>(posed);
      break;
    }
    own.smoother = smoother_for<T>(posed, earlier.method, old.smoother.radius);
    if (own.a.pattern->identity == old.a.pattern->identity) {
      own.plan = old.plan;
    }
    if (own.prolongation.pattern) {
      posed = {galerkin_product<T>(own, {}), settings.coarse_block(), no_indices(),
               coarse_magnitudes(own, posed.magnitudes)};
    }
  }
  return is_sound(traits, trial_of(*made)) ? made : build_levels(finest, traits, settings);
}

#define PERCH_INSTANTIATE(T)                                                               \
  template void add_levels<T>(multigrid&, level_problem, std::size_t);                     \
  template std::shared_ptr<const multigrid> build_multigrid<T>(const any_sparse&,          \
                                                               const multigrid_settings&); \
  template std::shared_ptr<const multigrid> refresh_multigrid<T>(const multigrid&,         \
                                                                 const any_sparse&);
PERCH_FOR_SOLVER_ELEMENTS(PERCH_INSTANTIATE)
#undef PERCH_INSTANTIATE

}  // namespace perch::detail::iterative
