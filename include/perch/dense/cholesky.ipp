/// \file
/// The bodies of `cholesky.hpp`.
#pragma once

#include <perch/dense/cholesky.hpp>
#include <perch/dense/cholesky_factors.hpp>
#include <perch/dense/solution.hpp>

#include <cstddef>
#include <memory>
#include <utility>

namespace perch::detail::dense {

PERCH_DECL std::shared_ptr<const cholesky_factors> cholesky_of(statement a,
                                                               device_context& device) {
  require_square(value_of_statement(a).at, "a Cholesky factorization");
  return std::make_shared<const cholesky_factors>(a, device);
}

PERCH_DECL const tensor& stored_factor(const cholesky_factors& factors) { return factors.lower; }

PERCH_DECL procedure_call solution(const std::shared_ptr<const cholesky_factors>& factors,
                                   statement b) {
  return solution(loaded(factors->lower), std::move(b),
                  [factors](const statement& /*a*/, const statement& sides,
                            device_context& device) { return factors->solved(sides, device); });
}

PERCH_DECL tensor lower_factor(const cholesky_factors& factors) {
  return result_from(factors.lower,
                     {.taken = part::lower, .row_exponents = negated(factors.scales)});
}

PERCH_DECL long_product determinant_of(const cholesky_factors& factors) {
  long_product made;
  for (std::size_t i = 0; i < factors.roots.size(); ++i) {
    made.multiply(factors.roots[i], -exponent_at(factors.scales, i));
    made.multiply(factors.roots[i], -exponent_at(factors.scales, i));
  }
  return made;
}

}  // namespace perch::detail::dense
