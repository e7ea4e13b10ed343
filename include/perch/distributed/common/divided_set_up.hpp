/// \file
/// The set-up of multigrid for a partitioned or distributed matrix. Each share gets the square
/// matrix of its own unknowns and its ghosts, on which the steps for one device are right in its
/// own rows. Aggregates stay within a share, but the transfers are smoothed across the shares.
#pragma once

#include <perch/distributed/common/divided_cycle.hpp>
#include <perch/solvers/multigrid/transfers.hpp>

#include <algorithm>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace perch::detail::iterative {

/// As `level_problem`. The candidates and magnitudes are those of this process's rows.
template <solver_element T>
struct divided_problem {
  sparse_on_hosts<T> a;
  std::size_t block;
  std::vector<T> candidates;
  std::vector<real_of<T>> magnitudes;

  /// Some rows' candidates, on a device.
  [[nodiscard]] static tensor upload(const T* first, std::size_t rows, std::size_t count,
                                     device_context& place) {
    tensor made = count == 0 ? no_indices() : allocate_tensor(place, {type_of<T>, 2}, rows, count);
    if (count != 0) {
      copy_from_host(first, made);
    }
    return made;
  }
};

/// What one share works on.
struct overlap {
  local_numbers unknowns;
  level_problem posed = {};  ///< Without a matrix if the share has no rows.
  iterative::smoother smoother = {};

  [[nodiscard]] std::size_t owned() const { return unknowns.own().count; }
};

/// \param turned The adjoint, if the columns must be whole too.
template <solver_element T>
std::map<std::size_t, overlap> overlaps_of(const sparse_on_hosts<T>& a,
                                           const sparse_on_hosts<T>* turned, std::size_t block) {
  std::map<std::size_t, overlap> made;
  for (const std::size_t n : a.rows.local()) {
    overlap own{local_numbers(a.rows.shares[n])};
    for (const sparse_on_hosts<T>* const each : {&a, turned}) {
      if (each != nullptr) {
        own.unknowns.add(each->columns_in(n), std::max<std::size_t>(block, 1));
      }
    }
    const wide_rows<T> rows = rows_in(a, own.unknowns);
    agreed(a.rows.members.get(), [&] {
      if (own.owned() != 0) {
        own.posed = {on_device(rows, own.unknowns), block};
      }
    });
    made.emplace(n, std::move(own));
  }
  return made;
}

template <solver_element T>
matrix_traits survey(const sparse_on_hosts<T>& a) {
  std::size_t unsymmetric = 0;
  std::size_t weak = 0;
  const std::map<std::size_t, overlap> overlaps = overlaps_of<T>(a, nullptr, 0);
  agreed(a.rows.members.get(), [&] {
    for (const auto& [n, own] : overlaps) {
      const matrix_traits found =
          own.owned() != 0 ? survey(own.posed.a) : matrix_traits{true, true};
      unsymmetric += found.is_hermitian ? 0 : 1;
      weak += found.is_dominant ? 0 : 1;
    }
  });
  return {sum_over(a.rows, unsymmetric) == 0, sum_over(a.rows, weak) == 0};
}

/// Prepares one divided level.
template <solver_element T>
class divided_coarsening {
 public:
  divided_coarsening(const divided_problem<T>& posed, const multigrid& grids)
      : posed_(posed), a_(posed.a), settings_(grids.settings), method_(grids.method) {
    const std::optional turned =
        method_ == multigrid_method::hermitian ? std::nullopt : std::optional(adjoint_rows(a_));
    overlaps_ = overlaps_of(a_, turned ? &*turned : nullptr, posed.block);
  }

  divided_level<T> with_smoother(divided_matrix<T> a, bool is_finest) {
    const divided_vector<T> inverse_diagonal(a_.rows);
    any_vector start = new_divided<T>(a_.rows);
    sparse_on_hosts<T> blocks{a_.rows, a_.rows};
    const bool by_sums = divides_by_sums(method_, settings_.has_nodes());
    on_each_share([&](std::size_t n, overlap& own) {
      const smoother_draft draft = draft_smoother<T>(own.posed, method_);
      if (const auto row = draft.zero_on_diagonal.found(); is_finest && row && *row < own.owned()) {
        refuse_diagonal(own.unknowns.in_whole(*row));
      }
      own.smoother = draft.smoother;
      copy_elements(part_of(own.smoother.inverse_diagonal, 0, own.owned()),
                    blocks_of(inverse_diagonal)->blocks()[n]);
      copy_elements(part_of(draft.start, 0, own.owned()),
                    blocks_of(start.as<divided_vector<T>>())->blocks()[n]);
      if (own.smoother.inverse_blocks.pattern) {
        append_rows(blocks.own, own.smoother.inverse_blocks, own.owned(), own.unknowns);
      }
    });
    divided_level<T> made{std::move(a), untyped(inverse_diagonal)};
    if (settings_.has_nodes() && !by_sums) {
      made.inverse_blocks.emplace(std::move(blocks));
    }
    made.radius = by_sums ? 1 : radius_of(made, start);
    for (auto& [n, own] : overlaps_) {
      own.smoother.radius = made.radius;
    }
    return made;
  }

  /// Gives the level its transfers, unless it cannot be coarsened.
  std::optional<divided_problem<T>> connect(divided_level<T>& own) {
    divided_problem<T> coarse{{}, settings_.coarse_block(), {}, {}};
    const sparse_on_hosts<T> tentative = aggregate(coarse);
    if (!is_coarser(tentative.columns.rows(), a_.rows.rows())) {
      return std::nullopt;
    }
    const auto tries = [&](const sparse_on_hosts<T>& p, const sparse_on_hosts<T>& turned,
                           const fill_limits& limits) {
      if (p.total_entries() > limits.prolongation) {
        return false;
      }
      const sparse_on_hosts<T> half = product_of(a_, p);
      if (half.total_entries() > limits.product) {
        return false;
      }
      sparse_on_hosts<T> r = adjoint_rows(turned);
      coarse.a = product_of(r, half);
      own.prolongation.emplace(p);
      own.restriction.emplace(std::move(r));
      return coarse.a.total_entries() <= limits.coarse;
    };
    if (method_ != multigrid_method::plain) {
      const sparse_on_hosts<T> p = smoothed_rows(tentative, false);
      if (tries(p, method_ == multigrid_method::hermitian ? p : smoothed_rows(tentative, true),
                limits_for({a_.rows.rows(), a_.total_entries()}, posed_.block, coarse.block))) {
        return coarse;
      }
    }
    tries(tentative, tentative, {});
    return coarse;
  }

 private:
  template <std::invocable<std::size_t, overlap&> Action>
  void on_each_share(const Action& action) {
    agreed(a_.rows.members.get(), [&] {
      for (auto& [n, own] : overlaps_) {
        if (own.owned() != 0) {
          action(n, own);
        }
      }
    });
  }

  static double radius_of(const divided_level<T>& own, any_vector& v) {
    any_vector next = new_divided<T>(own.a.rows());
    const any_scalar norm = evaluated(norm_2(v));
    return radius_by_powers([&] {
      next = prod(own.a, v) / norm;
      v = own.over_diagonal(next);
      return norm = norm_2(v);
    });
  }

  /// \param coarse Gets its candidates and magnitudes.
  /// \return The tentative prolongation.
  sparse_on_hosts<T> aggregate(divided_problem<T>& coarse) {
    std::map<std::size_t, kept_matrix> parts;
    on_each_share([&](std::size_t n, overlap& own) {
      const std::size_t top = own.unknowns.own().first - a_.first();
      own.posed.candidates =
          divided_problem<T>::upload(posed_.candidates.data() + top * coarse.block, own.owned(),
                                     coarse.block, *own.unknowns.own().device);
      const coarse_space space =
          coarse_space_of<T>(own.posed, own.smoother, method_, settings_.threshold, own.owned());
      parts[n] = unsmoothed<T>(space.tentative, own.posed.a.home());
      if (space.candidates.data) {
        const std::vector<T> added = downloaded<T>(space.candidates);
        coarse.candidates.insert(coarse.candidates.end(), added.begin(), added.end());
      }
    });
    std::vector<std::size_t> counts;
    counts.reserve(overlaps_.size());
    for (const auto& [n, own] : overlaps_) {
      counts.push_back(own.owned() != 0 ? parts[n].pattern->cols : 0);
    }
    coarse.magnitudes.resize(total_before(counts, counts.size()));
    counts = from_all(a_.rows, std::move(counts));
    division columns = a_.rows;
    for (std::size_t n = 0, first = 0; n < counts.size(); first += counts[n++]) {
      columns.shares[n] = {first, counts[n], columns.shares[n].device};
    }
    sparse_on_hosts<T> tentative{a_.rows, columns};
    on_each_share([&](std::size_t n, const overlap& own) {
      append_rows(tentative.own, parts[n], own.owned(), local_numbers(columns.shares[n]));
    });
    const std::size_t top = columns.shares[columns.local().front()].first;
    for_each_entry(tentative.own, [&](std::size_t i, std::size_t j, T value) {
      coarse.magnitudes[j - top] += std::norm(value) * posed_.magnitudes[i];
    });
    return tentative;
  }

  [[nodiscard]] sparse_on_hosts<T> smoothed_rows(const sparse_on_hosts<T>& tentative,
                                                 bool by_adjoint) const {
    return times_rows(
        a_.rows, tentative, [&](std::size_t n) { return overlaps_.at(n).unknowns; },
        [&](std::size_t n, const kept_matrix& needed) {
          const overlap& own = overlaps_.at(n);
          const coarse_space space{needed.arrays()};
          return by_adjoint
                     ? smoothed_by_adjoint<T>(own.posed, own.smoother.radius, space,
                                              settings_.threshold)
                     : smoothed<T>(own.posed, own.smoother, space, method_, settings_.threshold);
        });
  }

  const divided_problem<T>& posed_;
  const sparse_on_hosts<T>& a_;
  const multigrid_settings& settings_;
  multigrid_method method_;
  std::map<std::size_t, overlap> overlaps_;
};

/// Whether a level is too small to be worth its messages, or its shares too thin to be aggregated.
template <solver_element T>
bool is_to_be_gathered(const sparse_on_hosts<T>& a) {
  constexpr std::size_t least_rows_each = 1000;
  std::size_t crossing = 0;
  for (const std::size_t n : a.rows.local()) {
    const share& own = a.rows.shares[n];
    for (const std::size_t j : a.columns_in(n)) {
      crossing += j < own.first || j >= own.end() ? 1U : 0U;
    }
  }
  return a.rows.rows() <= least_rows_each * a.rows.shares.size() ||
         3 * sum_over(a.rows, crossing) > a.total_entries();
}

template <solver_element T>
void add_gathered_levels(multigrid& grids, const divided_problem<T>& posed, std::size_t depth) {
  const division& rows = posed.a.rows;
  const std::vector<triplet<T>> entries = from_all(rows, posed.a.triplets());
  const std::vector<T> candidates = from_all(rows, posed.candidates);
  const std::vector<real_of<T>> magnitudes = from_all(rows, posed.magnitudes);
  agreed(rows.members.get(), [&] {
    device_context& place = *rows.shares[rows.home()].device;
    add_levels<T>(
        grids,
        {kept_matrix(upload_rows(to_csr(rows.rows(), rows.rows(), entries), device(place))),
         posed.block,
         divided_problem<T>::upload(candidates.data(), rows.rows(), grids.settings.coarse_block(),
                                    place),
         depth == 0 ? no_indices() : uploaded(magnitudes, place)},
        depth);
  });
}

template <solver_element T>
void add_divided_levels(divided_multigrid<T>& grids, divided_problem<T> posed) {
  for (std::size_t depth = 0; !is_to_be_gathered(posed.a); ++depth) {
    grids.facts.levels.push_back({posed.a.rows.rows(), posed.a.total_entries()});
    divided_coarsening<T> steps(posed, grids.gathered);
    divided_level<T>& own = grids.levels.emplace_back(
        steps.with_smoother(depth == 0 ? grids.finest : divided_matrix<T>(posed.a), depth == 0));
    std::optional<divided_problem<T>> coarse =
        grids.gathered.settings.is_last(posed.a.rows.rows(), depth) ? std::nullopt
                                                                    : steps.connect(own);
    if (!coarse) {
      return;
    }
    posed = std::move(*coarse);
  }
  add_gathered_levels(grids.gathered, posed, grids.levels.size());
  for (const multigrid_facts::level& each : facts_of(grids.gathered).levels) {
    grids.facts.levels.push_back(each);
  }
}

}  // namespace perch::detail::iterative
