/// \file
/// The bodies of `qr.hpp`.
#pragma once

#include <perch/dense/qr.hpp>
#include <perch/dense/qr_factors.hpp>
#include <perch/dense/shorten.hpp>
#include <perch/dense/solution.hpp>

#include <memory>
#include <optional>
#include <utility>

namespace perch::detail::dense {

PERCH_DECL std::shared_ptr<const qr_factors> qr_of(const statement& a, device_context& device) {
  return std::make_shared<const qr_factors>(working_copy(a, device, true));
}

PERCH_DECL const tensor& stored_factor(const qr_factors& factors) { return factors.parts.packed; }

PERCH_DECL procedure_call solution(const std::shared_ptr<const qr_factors>& factors, statement b) {
  const tensor& packed = factors->parts.packed;
  if (packed.at.rows < packed.at.cols) {
    fail<shape_error>({"the QR factors of ", packed.shape(),
                       " give no solution, since it is wide: use least_squares"});
  }
  return solution(loaded(packed), std::move(b),
                  [factors](const statement& /*a*/, const statement& sides,
                            device_context& device) { return factors->nearest(sides, device); });
}

PERCH_DECL tensor unitary_factor(const qr_factors& factors, bool full) {
  return factors.columns_of_q(full ? factors.parts.packed.at.rows : factors.pivots.size());
}

PERCH_DECL tensor upper_factor(const qr_factors& factors) { return factors.unscaled_r(); }

PERCH_DECL procedure_call qr_solution(statement a, statement b) {
  const window shape = value_of_statement(a).at;
  return solution(std::move(a), std::move(b),
                  [is_wide = shape.rows < shape.cols](
                      const statement& system, const statement& sides, device_context& device) {
                    if (is_wide) {
                      return qr_factors(working_copy(adjoint_statement(system), device, true))
                          .shortest(sides, device);
                    }
                    if (std::optional<tensor> x = tall_solution(system, sides, device)) {
                      return *std::move(x);
                    }
                    return qr_factors(working_copy(system, device, true)).nearest(sides, device);
                  });
}

}  // namespace perch::detail::dense
