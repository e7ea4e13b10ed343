/// \file
/// The smoother of a level and its prolongation from the next, by smoothed aggregation. All that is
/// not a norm or a sparse product runs in one program, which keeps the first set-up short.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/backend/operations/sparse/aggregate.hpp>
#include <perch/solvers/preconditioners/levels.hpp>
#include <perch/solvers/untyped/arithmetic.hpp>
#include <perch/sparse.hpp>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace perch::detail::iterative {

/// The two factors of a prolongation.
struct smoothed_aggregates {
  factor_arrays smoother;    ///< A step of Jacobi with the strong part of the matrix.
  factor_arrays indicators;  ///< A column for each aggregate.
};

class coarsening {
 public:
  explicit coarsening(level& own)
      : own_(own),
        pattern_(*own.a.pattern),
        rows_(own.size()),
        type_(own.a.values.type.element),
        place_(own.a.values.device()),
        kernels_(place_, families::sparse_aggregate, type_) {
    pattern_.require_narrow("AMG");
  }

  /// Inverts the diagonal, and estimates the radius by power iteration, with a margin for having
  /// stopped early.
  /// \param is_finest A coarser level may have zeros on its diagonal, and skips those rows.
  void prepare_smoother(bool is_finest) {
    constexpr int steps = 12;
    constexpr std::uint32_t none = UINT32_MAX;
    own_.inverse_diagonal = new_numbers(rows_);
    tensor v = new_numbers(rows_);
    tensor next = new_numbers(rows_);
    const tensor first_zero = index_holding(none);
    kernels_.for_each("invert_diagonal", rows_, pattern_.starts, pattern_.columns, own_.a.values,
                      output{own_.inverse_diagonal}, output{v}, output{first_zero});
    if (const auto row = is_finest ? read_element<std::uint32_t>(first_zero) : none; row != none) {
      fail<numerical_error>(
          {"row ", row, " has zero or NaN on the diagonal, by which AMG divides"});
    }
    const std::size_t team = team_for_rows();
    const any_scalar norm = new_scalar(real_type(type_), context_of(place_));
    norm = norm_2(any_array(v));
    for (int step = 0; step < steps; ++step) {
      kernels_.run("power_step", grid_for(rows_ * team, kernels_.can()), rows_, team,
                   pattern_.starts, pattern_.columns, own_.a.values, own_.inverse_diagonal, v,
                   norm.elements(), output{next});
      std::swap(v, next);
      norm = norm_2(any_array(v));
    }
    const double estimate = real_value(norm);
    own_.radius = is_finite(estimate) ? std::max(1.0, 1.05 * estimate) : 1;
  }

  /// \param threshold Entries below this fraction of their row's largest are weak.
  [[nodiscard]] smoothed_aggregates aggregate(double threshold) const {
    constexpr std::size_t most_rows = std::size_t{1} << 30;
    if (rows_ > most_rows) {
      fail<shape_error>({"AMG takes at most ", most_rows, " rows, not ", rows_});
    }
    const tensor strong = new_indices(pattern_.nnz, place_);
    const tensor states = new_indices(rows_, place_);
    kernels_.for_each("find_strong", rows_, static_cast<float>(threshold), pattern_.starts,
                      pattern_.columns, own_.a.values, own_.inverse_diagonal, output{strong},
                      output{states});
    factor_arrays indicators = grow_aggregates(strong, states);
    const tensor smoother = new_numbers(pattern_.nnz);
    kernels_.for_each("weigh_smoother", rows_, static_cast<float>(4 / (3 * own_.radius)),
                      pattern_.starts, strong, own_.a.values, own_.inverse_diagonal,
                      output{smoother});
    return {{rows_, rows_, pattern_.starts, strong, smoother}, std::move(indicators)};
  }

 private:
  [[nodiscard]] tensor new_numbers(std::size_t count) const {
    return new_vector(type_, count, context_of(place_)).elements();
  }

  [[nodiscard]] tensor index_holding(std::uint32_t value) const {
    tensor made = new_indices(1, place_);
    copy_from_host(&value, made);
    return made;
  }

  /// The work-items that share a row, so that neighbours read neighbouring entries.
  [[nodiscard]] std::size_t team_for_rows() const {
    const std::size_t group = grid_for(rows_, kernels_.can()).group_size;
    const std::size_t most = std::has_single_bit(group) ? std::min<std::size_t>(group, 16) : 1;
    return std::clamp<std::size_t>(std::bit_floor(pattern_.nnz / rows_ / 4), 1, most);
  }

  /// A node that is left to the smoother gets the column `UINT32_MAX`.
  [[nodiscard]] factor_arrays grow_aggregates(const tensor& strong, const tensor& states) const {
    const tensor& starts = pattern_.starts;
    const tensor nearby = new_indices(rows_, place_);
    const tensor roots = new_indices(rows_, place_);
    const tensor unfinished = index_holding(0);
    for (std::size_t round = 1; read_element<std::uint32_t>(unfinished) == round - 1; ++round) {
      kernels_.for_each("spread_states", rows_, starts, strong, states, output{nearby});
      kernels_.for_each("decide_states", rows_, round, starts, strong, nearby, output{states},
                        output{roots}, output{unfinished});
    }
    const tensor roots_before = sums_before(roots);
    const auto last_of = [&](const tensor& indices) -> std::size_t {
      return read_element<std::uint32_t>(element_of(indices, rows_ - 1, 0));
    };
    const tensor joined = new_indices(rows_, place_);
    factor_arrays made{rows_, last_of(roots_before) + last_of(roots),
                       new_indices(rows_ + 1, place_), new_indices(rows_, place_),
                       new_numbers(rows_)};
    kernels_.for_each("join_roots", rows_, starts, strong, states, roots_before, output{joined});
    kernels_.for_each("join_neighbours", rows_, starts, strong, joined, output{made.starts},
                      output{made.columns}, output{made.values});
    return made;
  }

  level& own_;
  const sparse_pattern& pattern_;
  std::size_t rows_;
  element_type type_;
  device place_;
  sparse_kernels kernels_;
};

}  // namespace perch::detail::iterative
