/// \file
/// The V-cycle of algebraic multigrid on one device, and the description of its levels.
#pragma once

#include <perch/solvers/multigrid/cycle.hpp>
#include <perch/solvers/multigrid/levels.hpp>
#include <perch/solvers/powers_of_two.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdio>
#include <string>

namespace perch::detail::iterative {

void descend(const multigrid& grids, std::size_t depth, const any_array& b,
             const any_array& result) {
  const level& own = grids.levels[depth];
  if (own.inverse.pattern) {
    result = element_cast(prod(own.inverse, b), result.type());
    return;
  }
  const auto new_vector_of = [&, &place = result.elements().device()](std::size_t size) {
    return new_vector(b.type(), size, place);
  };
  const auto correction = [&](const any_array& residual) {
    const any_array coarse_b = new_vector_of(own.restriction.rows());
    const any_array coarse_x = new_vector_of(own.restriction.rows());
    coarse_b = prod(own.restriction, residual);
    descend(grids, depth + 1, coarse_b, coarse_x);
    return prod(own.prolongation, coarse_x);
  };
  const kept_matrix& blocks = own.smoother.inverse_blocks;
  const level_in_cycle<kept_matrix> view{
      own.a, any_expression(own.smoother.inverse_diagonal), blocks.pattern ? &blocks : nullptr,
      weights_for(grids.method, grids.settings.has_nodes(), own.smoother.radius),
      depth + 1 == grids.levels.size()};
  cycle_through(
      view, grids.settings, b, result, [&] { return new_vector_of(own.a.rows()); }, correction);
}

void run_cycle(const multigrid& grids, const tensor& b, const tensor& x) {
  const any_array given(b);
  const element_type own_type = grids.levels.front().a.type();
  if (grids.shift == 0 && given.type() == own_type) {
    descend(grids, 0, given, any_array(x));
    return;
  }
  const element_type wide = needs_double(own_type) ? own_type : given.type();
  const any_expression balanced = times_power_of_two(element_cast(given, wide), grids.shift);
  descend(grids, 0, evaluated(element_cast(balanced, own_type), &x.device()), any_array(x));
}

multigrid_facts facts_of(const multigrid& grids) {
  multigrid_facts facts{grids.method};
  for (const level& each : grids.levels) {
    facts.levels.push_back({each.a.rows(), each.a.nnz()});
  }
  return facts;
}

std::string summary_of(const multigrid_facts& facts) {
  constexpr std::array methods{"smoothed aggregation for a Hermitian matrix",
                               "smoothed aggregation for an unsymmetric matrix",
                               "plain aggregation, since the smoothed cycle amplified errors"};
  std::string text = join({"AMG by ", methods.at(static_cast<std::size_t>(facts.method)),
                           "\nlevel         rows      entries\n"});
  std::array<char, 80> line{};
  std::size_t entries = 0;
  for (std::size_t depth = 0; const multigrid_facts::level& each : facts.levels) {
    std::snprintf(line.data(), line.size(), "%5zu %12zu %12zu\n", depth++, each.rows, each.entries);
    text += line.data();
    entries += each.entries;
  }
  const std::size_t finest = std::max<std::size_t>(facts.levels.front().entries, 1);
  return join({text, "The levels have ", 100 * entries / finest, "% of the matrix's entries.\n"});
}

}  // namespace perch::detail::iterative
