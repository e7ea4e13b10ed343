/// \file
/// The bodies of `compact_forms.hpp`.
#pragma once

#include <perch/dense/compact_forms.hpp>
#include <perch/dense/divide_and_conquer.hpp>
#include <perch/dense/qr_factors.hpp>
#include <perch/dense/real_band.hpp>

#include <algorithm>
#include <cstddef>
#include <vector>

namespace perch::detail::dense {

PERCH_DECL tensor packed_qr(const statement& a, std::vector<double>& weights) {
  device_context& device = a.leftmost_device();
  const qr_factors factors(working_copy(a, device, true));
  const tensor r = factors.parts.r(device);
  rescale(r, {}, negated(factors.scales));

  tensor made = result_from(factors.parts.packed, {part::lower});
  weights.clear();
  for (const wide norm : downloaded_numbers(
           measure_columns(block_of(made, all, {0, r.at.rows}), measure::euclidean_norm))) {
    weights.push_back(2 / (norm.real() * norm.real()));
  }
  const tensor top = block_of(made, {0, r.at.rows});
  statement work = loaded(top);
  const node_index below = work.root();
  add_split_at_diagonal(work, top.at, below, work.add(r));
  assign_elements(top, work);
  return made;
}

PERCH_DECL tensor times_packed_q(const statement& packed, const std::vector<double>& weights,
                                 bool adjoint, const statement& b, device_context& device) {
  const tensor stored = in_memory(packed, device);
  const std::size_t count = std::min(stored.at.rows, stored.at.cols);
  tensor c = working_copy(b, device, true);
  if (weights.size() < count || c.at.rows != stored.at.rows) {
    fail<shape_error>({"cannot apply the reflectors in ", stored.shape(), " with ", weights.size(),
                       " betas to ", c.at.rows, " rows"});
  }

  // A weight of zero is no reflection. Otherwise it gives the diagonal of G.
  numbers is_used(count);
  numbers diagonal(count);
  for (std::size_t j = 0; j < count; ++j) {
    is_used[j] = is_zero(weights[j]) ? 0 : 1;
    diagonal[j] = is_zero(weights[j]) ? 1 : 2 / weights[j];
  }
  const tensor kept = numbers_like(c, is_used);
  const tensor squares = numbers_like(c, diagonal);
  const reflectors q(workspace_like(c, stored.at.rows, count, true));
  copy_part(q.vectors, stored, {.taken = part::unit_lower, .col_scales = &kept});
  q.compute_grams();
  for (std::size_t start = 0; start < count; start += q.width) {
    copy_part(diagonal_of(q.gram_at(start), 0), block_of(squares, {start}));
  }
  if (adjoint) {
    q.apply_adjoint(c);
  } else {
    q.apply(c);
  }
  return c;
}

PERCH_DECL decomposition decompose_tridiagonal(const tridiagonal_matrix& a, element_type type,
                                               device_context& device, bool with_vectors) {
  const std::size_t size = a.diagonal.size();
  if (a.beside.size() != size) {
    fail<shape_error>({"a tridiagonal matrix needs ", size,
                       " elements beside its diagonal, of which the first does not count, but got ",
                       a.beside.size()});
  }
  numbers elements(2 * size);
  for (std::size_t i = 0; i < size; ++i) {
    elements[2 * i] = a.diagonal[i];
    elements[2 * i + 1] = i + 1 < size ? a.beside[i + 1] : 0;
  }
  const tensor band = uploaded_numbers(elements, type, device);
  const bool is_nothing = largest_exponent(band) == exponent_of_zero;
  const int scale = normalize(band);

  decomposition made;
  if (size == 0 || !with_vectors) {
    made.values = zeros_like(band, size);
    made.right = allocate_tensor(device, {type, 2}, size, 0);
    if (!is_nothing) {
      bisect_eigenvalues(made.values, band);
      rescale(made.values, {}, {-scale});
    }
    return made;
  }
  const real_band turned(band, false);
  const divide_and_conquer solved(device, type, turned.elements, false, false);
  made.values = unscaled_values(solved.values(), scale, type, device);
  made.right = allocate_tensor(device, {type, 2}, size, size);
  arrange_vectors(made.right, solved.right, solved.order(), turned.col_phases);
  return made;
}

}  // namespace perch::detail::dense
