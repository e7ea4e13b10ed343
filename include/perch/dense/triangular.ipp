/// \file
/// The bodies of `triangular.hpp`.
#pragma once

#include <perch/dense/solution.hpp>
#include <perch/dense/substitute.hpp>
#include <perch/dense/triangular.hpp>

#include <cstddef>
#include <utility>

namespace perch::detail::dense {

/// The solution, in a new workspace on `device`, for the product of the triangles of `t` that
/// `wanted` names.
inline tensor solve_triangles(const tensor& t, triangles wanted, const statement& b,
                              device_context& device) {
  numbers pivots;
  if (wanted.lower == triangle_use::whole || wanted.upper == triangle_use::whole) {
    pivots = diagonal_on_host(t, device);
    require_regular(pivots);
  }
  const auto run = [&](const statement& sides) {
    tensor x = working_copy(sides, device, false);
    for (const bool upper : {false, true}) {
      const triangle_use use = upper ? wanted.upper : wanted.lower;
      if (use != triangle_use::absent) {
        substitute(
            t, {upper, use == triangle_use::unit ? diagonal_kind::unit : diagonal_kind::stored}, x);
      }
    }
    return x;
  };
  return substitution{run, range_of(exponents_of(pivots)).least}.solve(b, device);
}

PERCH_DECL procedure_call triangular_solution(statement a, statement b, triangles wanted) {
  require_square(value_of_statement(a).at, "a triangular solve");
  return solution(std::move(a), std::move(b),
                  [wanted](const statement& t, const statement& sides, device_context& device) {
                    return solve_triangles(in_memory(t, device), wanted, sides, device);
                  });
}

}  // namespace perch::detail::dense
