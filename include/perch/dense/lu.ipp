/// \file
/// The bodies of `lu.hpp`.
#pragma once

#include <perch/dense/lu.hpp>
#include <perch/dense/lu_factors.hpp>
#include <perch/dense/solution.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

namespace perch::detail::dense {

PERCH_DECL std::shared_ptr<const lu_factors> solvable_lu(statement a, device_context& device) {
  require_square(value_of_statement(a).at, "an LU factorization");
  auto made = std::make_shared<const lu_factors>(a, device);
  made->require_solvable();
  return made;
}

PERCH_DECL const tensor& stored_factor(const lu_factors& factors) { return factors.plain.packed; }

PERCH_DECL procedure_call solution(const std::shared_ptr<const lu_factors>& factors, statement b) {
  return solution(loaded(factors->plain.packed), std::move(b),
                  [factors](const statement& /*a*/, const statement& sides,
                            device_context& device) { return factors->solved(sides, device); });
}

PERCH_DECL tensor lower_factor(const lu_factors& factors) {
  return result_from(factors.plain.packed, {part::unit_lower});
}

PERCH_DECL tensor upper_factor(const lu_factors& factors) { return factors.plain.upper(); }

PERCH_DECL const tensor& row_order(const lu_factors& factors) { return factors.plain.order; }

PERCH_DECL long_product determinant_of(const lu_factors& factors) { return factors.determinant(); }

PERCH_DECL double condition_of(const lu_factors& factors) { return factors.plain.condition(); }

/// The solution of a small system by one launch and one wait, unless it needs more care.
inline std::optional<tensor> quick_solution(const statement& a, const statement& b,
                                            device_context& device) {
  const node& sides = b[b.root()];
  const std::size_t size = sides.at.rows;
  if (!fits_one_launch(device, sides.type, size, sides.at.cols)) {
    return std::nullopt;
  }
  tensor x = workspace(device, sides.type, size, sides.at.cols, false);
  const tensor report = allocate_tensor(device, {element_type::u32, 1}, 2, 1);
  solve_in_one_launch(in_memory(a, device), in_memory(b, device), x, report);
  return downloaded<std::uint32_t>(report).back() == 0 ? std::optional(std::move(x)) : std::nullopt;
}

PERCH_DECL procedure_call lu_solution(statement a, statement b) {
  require_square(value_of_statement(a).at, "solve, unlike least_squares,");
  return solution(std::move(a), std::move(b),
                  [](const statement& system, const statement& sides, device_context& device) {
                    if (std::optional<tensor> x = quick_solution(system, sides, device)) {
                      return *std::move(x);
                    }
                    const lu_factors factors(system, device);
                    factors.require_solvable();
                    return factors.solved(sides, device);
                  });
}

PERCH_DECL long_product determinant_of(statement a, const char* user) {
  require_square(value_of_statement(a).at, user);
  return lu_factors(a, a.leftmost_device()).determinant();
}

PERCH_DECL double condition_of(statement a) {
  require_square(value_of_statement(a).at, "condition_estimate");
  return pivoted_lu(a, a.leftmost_device()).condition();
}

PERCH_DECL tensor unpivoted_lu(statement a, device_context& device) {
  const std::size_t size = require_square(value_of_statement(a).at, "lu_factorize");
  const elimination factors(a, device, false);
  if (const std::size_t zero = first_zero(factors.pivots); zero < size) {
    fail<numerical_error>(
        {"pivot ", zero,
         " is zero, and lu_factorize exchanges no rows: use solve, or an lu_factorization"});
  }
  if (factors.scales.empty()) {
    return factors.packed;
  }
  statement work = loaded(factors.packed);
  const node_index scaled = work.root();
  add_split_at_diagonal(work, factors.packed.at, scaled, work.add(factors.upper()));
  tensor both = evaluate_new(work, &device, false);
  if (largest_exponent(both) == exponent_of_non_finite) {
    fail<numerical_error>({"the factor U is not finite: it overflows"});
  }
  require_regular(diagonal_on_host(both, device));
  return both;
}

}  // namespace perch::detail::dense
