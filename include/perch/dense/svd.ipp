/// \file
/// The bodies of `svd.hpp`.
#pragma once

#include <perch/dense/bidiagonalize.hpp>
#include <perch/dense/divide_and_conquer.hpp>
#include <perch/dense/operands.hpp>
#include <perch/dense/qr_factors.hpp>
#include <perch/dense/real_band.hpp>
#include <perch/dense/solution.hpp>
#include <perch/dense/svd.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace perch::detail::dense {

/// The decomposition of a matrix times 2^`scale`, whose values are in range whatever the matrix's.
struct scaled_svd {
  tensor u{tensor_type{}};
  std::vector<double> values;
  int scale = 0;
  tensor v{tensor_type{}};

  /// The shortest `x` for which `A x` is nearest to `b`, in a new workspace on `device`.
  /// \param cutoff From 0 to 1.
  [[nodiscard]] tensor nearest(const statement& b, double cutoff, device_context& device) const {
    // A value's inverse might overflow, so its fraction and its exponent are inverted apart.
    numbers fractions(values.size());
    exponents powers(values.size());
    for (std::size_t i = 0; i < values.size() && values[i] > cutoff * values.front(); ++i) {
      powers[i] = -exponent_of(values[i]);
      fractions[i] = 1 / shifted<double>(values[i], powers[i]);
    }
    const tensor row_scales = uploaded_numbers(fractions, u.type.element, device);
    const auto run = [&](const statement& given) {
      const tensor sides = in_memory(given, device);
      const tensor along = workspace_like(row_scales, values.size(), sides.at.cols, false);
      tensor x = workspace_like(row_scales, v.at.rows, sides.at.cols, false);
      assign_product(along, adjoint_of(u), sides);
      copy_part(along, along, {.row_scales = &row_scales, .row_exponents = powers});
      assign_product(x, v, along);
      return x;
    };
    const substitution steps{run, -range_of(powers).greatest, exponents(v.at.rows, scale)};
    return steps.solve(b, device);
  }
};

/// A tall matrix is first reduced to the R of its QR factorization.
/// \param a Column-major, neither wide nor empty. It is overwritten.
inline scaled_svd decompose_tall(const tensor& a, bool with_vectors) {
  const std::size_t size = a.at.cols;
  const int scale = normalize(a);
  std::optional<householder> reduced;
  const tensor square = a.at.rows > size ? reduced.emplace(a).r(a.device()) : a;
  const tensor mirrored = workspace_like(a, size, size, true);
  const real_band band(bidiagonalize(square, mirrored), true);
  const divide_and_conquer solved(a.device(), a.type.element, band.elements, true, with_vectors);
  if (!with_vectors) {
    return {.values = solved.values(), .scale = scale};
  }

  const std::vector<std::uint32_t> order = solved.order();
  const tensor u = workspace_like(a, a.at.rows, size, true);
  const tensor top = block_of(u, {0, size});
  restore_vectors(top, solved.right, order, band.col_phases,
                  block_of(mirrored, all, {0, size - 1}));
  tensor v = result_from(top);
  restore_vectors(top, solved.left, order, band.row_phases, square);
  if (reduced) {
    set_zero(block_of(u, {size}));
    reduced->q.apply(u);
  }
  return {result_from(u), solved.values(), scale, std::move(v)};
}

inline scaled_svd decompose(statement a, device_context& device, bool with_vectors) {
  const node whole = value_of_statement(a);
  if (whole.at.empty()) {
    return {.u = allocate_tensor(device, {whole.type, 2}, whole.at.rows, 0),
            .values = {},
            .v = allocate_tensor(device, {whole.type, 2}, whole.at.cols, 0)};
  }
  if (whole.at.rows >= whole.at.cols) {
    return decompose_tall(working_copy(a, device, true), with_vectors);
  }
  scaled_svd mirrored =
      decompose_tall(working_copy(adjoint_statement(a), device, true), with_vectors);
  std::swap(mirrored.u, mirrored.v);
  return mirrored;
}

PERCH_DECL decomposition svd_of(const statement& a, bool with_vectors) {
  device_context& device = a.leftmost_device();
  scaled_svd made = decompose(a, device, with_vectors);
  return {std::move(made.u), unscaled_values(made.values, made.scale, a[a.root()].type, device),
          std::move(made.v)};
}

PERCH_DECL procedure_call svd_solution(statement a, statement b, double cutoff) {
  const double share = checked_cutoff(cutoff, "least_squares");
  return solution(std::move(a), std::move(b),
                  [share](const statement& system, const statement& sides, device_context& device) {
                    return decompose(system, device, true).nearest(sides, share, device);
                  });
}

}  // namespace perch::detail::dense
