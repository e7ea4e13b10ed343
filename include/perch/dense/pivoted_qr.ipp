/// \file
/// The bodies of `pivoted_qr.hpp`. The pivots are found first, and the blocked QR then takes the
/// columns in that order.
#pragma once

#include <perch/dense/pivoted_qr.hpp>
#include <perch/dense/qr_factors.hpp>
#include <perch/dense/solution.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace perch::detail::dense {

/// Real factors in the ratios of the columns' norms before they got their `scales`. They are as
/// large as they can be, which leaves the most room for small columns.
inline numbers weights_for(const exponents& scales, const exponent_marks& marks) {
  const int top = marks.greatest - 2 + range_of(scales).least;
  numbers weights(scales.size());
  for (std::size_t j = 0; j < scales.size(); ++j) {
    weights[j] = std::ldexp(1.0, std::max(top - scales[j], marks.least + marks.digits));
  }
  return weights;
}

/// For each position, the column of `given` that pivoting puts there.
inline tensor pivot_columns(const tensor& given, device_context& device) {
  const std::size_t cols = given.at.cols;
  if (cols > INT32_MAX) {
    fail<shape_error>({given.shape(), " has too many columns for pivoting"});
  }
  std::vector<std::uint32_t> unmoved(cols);
  for (std::uint32_t j = 0; j < cols; ++j) {
    unmoved[j] = j;
  }
  tensor order = uploaded(unmoved, device);
  if (given.at.empty()) {
    return order;
  }

  tensor a = working_copy(loaded(given), device, true);
  const exponents scales = normalize_columns(a);
  if (a.at.rows > cols) {
    a = householder(a).r(device);  // Its columns have the same lengths and angles.
  }
  const element_type real = real_type_of(a.type.element);
  const tensor weights = uploaded_numbers(weights_for(scales, exponent_marks(real)), real, device);
  const column_search search =
      column_search_of(a, order, weights, workspace(device, real, cols, 1, true),
                       workspace(device, real, cols, 1, true));
  for (std::size_t step = 0; step < a.at.rows; ++step) {
    search.choose(step);
  }
  return order;
}

struct pivoted_qr_factors {
  pivoted_qr_factors(const tensor& a, device_context& device)
      : order(pivot_columns(a, device)), reordered(columns_in_order(a, order)) {
    std::vector<std::uint32_t> inverse(order.at.rows);
    for (std::uint32_t position = 0;
         const std::uint32_t column : downloaded<std::uint32_t>(order)) {
      inverse[column] = position++;
    }
    positions = uploaded(inverse, device);
  }

  tensor order;                     ///< The column at each position.
  tensor positions{tensor_type{}};  ///< The position of each column.
  qr_factors reordered;

  /// A solution with the first `rank` columns, in a new workspace on `device`.
  [[nodiscard]] tensor solved(const statement& b, std::size_t rank, device_context& device) const {
    const std::size_t cols = order.at.rows;
    const element_type type = reordered.parts.packed.type.element;
    const span used{0, rank};
    const auto run = [&](const statement& given) {
      const tensor sides = working_copy(given, device, true);
      reordered.parts.q.apply_adjoint(sides);
      substitute(block_of(reordered.parts.r(device), used, used), form_of<upper_tag>,
                 block_of(sides, used));
      tensor x = workspace(device, type, cols, sides.at.cols, true);
      copy_part(block_of(x, used), block_of(sides, used));
      set_zero(block_of(x, {rank}));
      return x;
    };
    exponents pivot_sizes = exponents_of(reordered.pivots);
    pivot_sizes.resize(rank);
    const tensor in_order =
        substitution{run, range_of(pivot_sizes).least, reordered.scales}.solve(b, device);
    return result_from(in_order, {.order = &positions});
  }

 private:
  static tensor columns_in_order(const tensor& a, const tensor& order) {
    tensor made = workspace(order.device(), a.type.element, a.at.rows, a.at.cols, true);
    copy_part(transposed(made), transposed(a), {.order = &order});
    return made;
  }
};

PERCH_DECL std::shared_ptr<const pivoted_qr_factors> pivoted_qr_of(const statement& a,
                                                                   device_context& device) {
  return std::make_shared<const pivoted_qr_factors>(in_memory(a, device), device);
}

PERCH_DECL const qr_factors& reordered_factors(const pivoted_qr_factors& factors) {
  return factors.reordered;
}

PERCH_DECL const tensor& column_order(const pivoted_qr_factors& factors) { return factors.order; }

PERCH_DECL std::size_t revealed_rank(const pivoted_qr_factors& factors,
                                     std::optional<double> cutoff) {
  const qr_factors& qr = factors.reordered;
  const tensor& a = qr.parts.packed;
  const auto longer = static_cast<double>(std::max(a.at.rows, a.at.cols));
  const double share =
      checked_cutoff(cutoff.value_or(longer * exponent_marks(a.type.element).epsilon), "a rank");
  const auto counts = [&](std::size_t i) {
    const auto least =
        shifted<double>(share * modulus_of(qr.pivots[0]), qr.scales[i] - qr.scales[0]);
    return modulus_of(qr.pivots[i]) > least;
  };
  std::size_t rank = 0;
  while (rank < qr.pivots.size() && counts(rank)) {
    ++rank;
  }
  return rank;
}

PERCH_DECL procedure_call basic_solution(const std::shared_ptr<const pivoted_qr_factors>& factors,
                                         statement b, std::optional<double> cutoff) {
  const std::size_t rank = revealed_rank(*factors, cutoff);
  return solution(
      loaded(factors->reordered.parts.packed), std::move(b),
      [factors, rank](const statement& /*a*/, const statement& sides, device_context& device) {
        return factors->solved(sides, rank, device);
      });
}

}  // namespace perch::detail::dense
