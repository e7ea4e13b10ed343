/// \file
/// Gaussian elimination, on a matrix of any scale.
#pragma once

#include <perch/dense/blocks.hpp>
#include <perch/dense/operands.hpp>
#include <perch/dense/scaling.hpp>
#include <perch/dense/substitute.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>

namespace perch::detail::dense {

/// Takes the columns from `start` on, each panel in one launch with the update of the one before.
inline void finish_lu_looking_ahead(const tensor& a, std::size_t start, const tensor& exchanges,
                                    bool pivoting, lu_panels& panels) {
  const std::size_t last = (a.at.rows - 1) / leaf * leaf;
  for (std::size_t j = start; j <= last; j += leaf) {
    const span rows{j == start ? j : j - leaf};
    panels.look_ahead(block_of(a, rows), j, j - rows.first, block_of(exchanges, rows), pivoting);
  }
  if (pivoting && last > 0) {
    exchange_rows(block_of(a, {last}), last, block_of(exchanges, {last}));
  }
}

/// Overwrites a square row-major matrix with L and U. Within a block, each panel and its rows of U
/// are updated only when their turn comes, as in Crout's method, which takes the fewest launches.
/// \return For each row, the one with which it was exchanged, counted from the start of its panel.
inline tensor factorize_lu(const tensor& a, bool pivoting) {
  device_context& device = a.device();
  const std::size_t size = a.at.rows;
  const std::size_t width = block_width(device, size);
  tensor exchanges = allocate_tensor(device, {element_type::u32, 1}, size, 1);
  if (is_small_to_factorize(a)) {
    factorize_whole_lu(a, exchanges, pivoting);
    return exchanges;
  }
  std::optional<lu_panels> panels;
  for (std::size_t start = 0; start < size; start += width) {
    const tensor rest = block_of(a, {start}, {start});
    if (goes_by_stripes(rest)) {
      factorize_striped_lu(rest, block_of(a, {start}), block_of(exchanges, {start}), pivoting,
                           zeros_like(a, stripe_counter_elements));
      break;
    }
    if (!panels) {
      panels.emplace(zeros_like(a, mailbox_elements_for(a)));
    }
    if (suits_lu_look_ahead(rest)) {
      finish_lu_looking_ahead(a, start, exchanges, pivoting, *panels);
      break;
    }
    const span block{start, start + width};
    for (std::size_t j = start; j < std::min(block.end, size); j += leaf) {
      const span done{start, j};
      const span own{j, j + leaf};
      const tensor panel = block_of(a, {j}, own);
      const tensor own_exchanges = block_of(exchanges, own);
      subtract_product(panel, block_of(a, {j}, done), block_of(a, done, own));
      panels->factorize(panel, own_exchanges, pivoting);
      if (pivoting && size > leaf) {
        exchange_rows(block_of(a, {j}), j, own_exchanges);
      }
      const tensor beside = block_of(a, own, {own.end});
      subtract_product(beside, block_of(a, own, done), block_of(a, done, {own.end}));
      substitute(block_of(a, own, own), form_of<unit_lower_tag>, beside);
    }
    const span later{block.end};
    subtract_product(block_of(a, later, later), block_of(a, later, block),
                     block_of(a, block, later));
  }
  return exchanges;
}

/// `P A S = L U`, where the diagonal S has powers of two. Those change neither P nor L.
///
/// S is the identity unless the pivots of A itself show signs of overflow or underflow.
struct elimination {
  /// \param a Square.
  elimination(const statement& a, device_context& device, bool pivoting) : marks(a[a.root()].type) {
    eliminate(a, device, pivoting);
    if (!overflows() && pivot_sizes.least >= marks.faint) {
      return;
    }
    const exponents sizes = column_exponents(in_memory(a, device));
    if (range_of(sizes).greatest == exponent_of_non_finite) {
      return;
    }
    const auto try_below = [&](int ceiling) {
      if (exponents next = scales_for(sizes, ceiling); next != scales) {
        scales = std::move(next);
        eliminate(a, device, pivoting);
      }
    };
    try_below(marks.greatest);
    for (const int level : marks.levels) {
      if (overflows()) {
        try_below(level);
      }
    }
  }

  exponent_marks marks;
  tensor packed{tensor_type{}};     ///< L and U.
  tensor exchanges{tensor_type{}};  ///< As `factorize_lu` gives them.
  exponents scales;                 ///< Of S.
  numbers pivots;
  exponent_range pivot_sizes;

  /// The `measure::rounding_error` of each column of `A S`. Only with pivoting.
  tensor column_errors{tensor_type{}};

  /// U for the matrix itself.
  [[nodiscard]] tensor upper() const {
    return result_from(packed, {.taken = part::upper, .col_exponents = negated(scales)});
  }

 private:
  void eliminate(const statement& a, device_context& device, bool pivoting) {
    packed = tensor(packed.type);  // Makes room for the next.
    packed = working_copy(a, device, false);
    rescale(packed, {}, scales);
    if (pivoting) {
      column_errors = measure_columns(packed, measure::rounding_error);
    }
    exchanges = factorize_lu(packed, pivoting);
    pivots = diagonal_on_host(packed, device);
    pivot_sizes = range_of(exponents_of(pivots));
  }

  /// Any overflow reaches a pivot. The search for a complex one adds the sizes of its parts.
  [[nodiscard]] bool overflows() const {
    return pivot_sizes.greatest > marks.greatest - (is_complex(packed.type.element) ? 1 : 0);
  }

  /// Raises small columns to about one, and lowers none further than to `ceiling`.
  [[nodiscard]] exponents scales_for(exponents sizes, int ceiling) const {
    for (int& size : sizes) {
      const int wanted = std::min(size < -marks.digits ? 0 : size, ceiling);
      size = size == exponent_of_zero ? 0 : wanted - size;
    }
    return unless_trivial(std::move(sizes));
  }
};

}  // namespace perch::detail::dense
