/// \file
/// The Cholesky factor of a matrix of any scale.
#pragma once

#include <perch/dense/blocks.hpp>
#include <perch/dense/operands.hpp>
#include <perch/dense/scaling.hpp>
#include <perch/dense/solution.hpp>
#include <perch/dense/substitute.hpp>

#include <algorithm>
#include <cstddef>

namespace perch::detail::dense {

/// Takes the products of a block of finished rows from the rest of the matrix.
inline void subtract_finished_rows(const tensor& a, span block) {
  const span rest{block.end};
  const tensor rows = block_of(a, block, rest);
  subtract_product(block_of(a, rest, rest), adjoint_of(rows), rows, triangle::upper);
}

/// \param given The matrix. It is `a` itself, unless it `spares_cholesky_copy`.
/// \return The factor's diagonal, which the kernel gathers to spare a launch.
inline numbers factorize_cholesky_by_tiles(const tensor& a, const tensor& given) {
  const std::size_t size = a.at.rows;
  const tensor roots = allocate_tensor(a.device(), {a.type.element, 1}, size, 1);
  cholesky_launcher launcher =
      cholesky_launcher_of(a, zeros_like(a, tile_counter_elements(size)), roots);
  for (span block{0, 0}; block.end < size;) {
    block = {block.end, block.end + launcher.height_for(size - block.end)};
    finish_rows(launcher, block.first, block.end, given);
    subtract_finished_rows(a, block);
  }
  return downloaded_numbers(roots);
}

/// Within a block, rows are updated only when their turn comes.
inline void factorize_cholesky_by_products(const tensor& a) {
  const std::size_t size = a.at.rows;
  const std::size_t height = block_width(a.device(), size);
  for (std::size_t start = 0; start < size; start += height) {
    if (const tensor rest = block_of(a, {start}, {start}); goes_by_stripes(rest)) {
      factorize_striped_cholesky(transposed(rest), transposed(rest),
                                 zeros_like(a, stripe_counter_elements));
      return;
    }
    for (std::size_t j = start; j < std::min(start + height, size); j += leaf) {
      const span done{start, j};
      const span own{j, j + leaf};
      subtract_product(block_of(a, own, {j}), adjoint_of(block_of(a, done, own)),
                       block_of(a, done, {j}));
      factorize_small_cholesky(block_of(a, own, own));
      substitute_adjoint(block_of(a, own, own), form_of<upper_tag>, block_of(a, own, {own.end}));
    }
    subtract_finished_rows(a, {start, start + height});
  }
}

/// Overwrites the upper triangle of a row-major matrix with its factor U, and spoils the lower one.
/// \return The diagonal of U.
inline numbers factorize_cholesky(const tensor& a) {
  if (is_small_to_factorize(a)) {
    factorize_whole_cholesky(a);
  } else if (!a.at.empty() && goes_by_tiles(a)) {
    return factorize_cholesky_by_tiles(a, a);
  } else {
    factorize_cholesky_by_products(a);
  }
  return diagonal_on_host(a, a.device());
}

/// Whether a kernel can take the matrix from where it is, which spares a copy.
inline bool cholesky_reads_directly(const tensor& given) {
  return spares_cholesky_copy(given) || (goes_by_stripes(given) && !is_small_to_factorize(given));
}

/// Writes the factor of a matrix for which `cholesky_reads_directly` to a column-major `lower`.
/// \return The factor's diagonal.
inline numbers factorize_cholesky_from(const tensor& given, const tensor& lower) {
  if (spares_cholesky_copy(given)) {
    return factorize_cholesky_by_tiles(transposed(lower), transposed(given));
  }
  factorize_striped_cholesky(lower, given, zeros_like(lower, stripe_counter_elements));
  return diagonal_on_host(lower, lower.device());
}

/// `S A S = L adjoint(L)`, where the diagonal S has powers of two. It is the identity unless A
/// itself fails, or has pivots that show signs of underflow.
class cholesky_factors {
 public:
  /// \param a Square.
  cholesky_factors(const statement& a, device_context& device) {
    factorize(a, device);
    const exponent_marks marks(lower.type.element);
    if (first_failure_ < roots.size() || least_pivot_ < marks.faint) {
      scales = scales_for(diagonal_on_host(in_memory(a, device), device), marks);
    }
    if (!scales.empty()) {
      factorize(a, device);
    }
    if (first_failure_ < roots.size()) {
      refuse(roots[first_failure_], first_failure_);
    }
  }

  tensor lower{tensor_type{}};
  exponents scales;  ///< Of S.
  numbers roots;     ///< The diagonal of L.

  /// A solution in a new workspace on `device`.
  [[nodiscard]] tensor solved(const statement& b, device_context& device) const {
    const auto run = [&](const statement& sides) {
      return substitute_twice(lower, form_of<lower_tag>, second_triangle::adjoint, sides,
                              {.row_exponents = scales}, device);
    };
    return substitution{run, least_pivot_, scales}.solve(b, device);
  }

 private:
  void factorize(const statement& a, device_context& device) {
    lower = tensor(lower.type);  // Makes room for the next.
    const tensor stored = stored_elements(a);
    const bool is_ready = scales.empty() && is_at_hand(stored, device) && !stored.at.empty();
    if (is_ready && cholesky_reads_directly(stored)) {
      lower = workspace_like(stored, stored.at.rows, stored.at.cols, true);
      roots = factorize_cholesky_from(stored, lower);
    } else {
      lower = working_copy(a, device, true);
      rescale(lower, scales, scales);
      roots = factorize_cholesky(transposed(lower));
    }

    // The device is idle by now, so each root is looked at only once.
    least_pivot_ = 0;
    for (first_failure_ = 0; first_failure_ < roots.size(); ++first_failure_) {
      const unpacked root(roots[first_failure_].real());
      if (!is_positive(root)) {
        break;
      }
      least_pivot_ = std::min(least_pivot_, 2 * root.exponent);
    }
  }

  /// Takes the elements of the diagonal that are small, or close to overflow, to about one.
  static exponents scales_for(const numbers& diagonal, const exponent_marks& marks) {
    exponents made;
    for (const wide value : diagonal) {
      const unpacked parts(value.real());
      const bool is_extreme =
          parts.exponent < -marks.digits || parts.exponent > marks.levels.front();
      made.push_back(is_extreme && is_positive(parts) ? -parts.exponent / 2 : 0);
    }
    return unless_trivial(made);
  }

  static bool is_positive(const unpacked& value) {
    return !value.negative && value.exponent != exponent_of_zero &&
           value.exponent != exponent_of_non_finite;
  }

  [[noreturn]] static void refuse(wide root, std::size_t index) {
    if (!is_finite(root)) {
      refuse_non_finite("pivot", index);
    }
    fail<numerical_error>({"the matrix is not positive definite: pivot ", index,
                           is_zero(root) ? " is zero" : " is negative"});
  }

  int least_pivot_ = 0;            ///< Its exponent, or zero if that is less.
  std::size_t first_failure_ = 0;  ///< The first root that is not positive, or their number.
};

}  // namespace perch::detail::dense
