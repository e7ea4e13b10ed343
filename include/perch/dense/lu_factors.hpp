/// \file
/// What the factors of Gaussian elimination tell: solutions, the determinant and the condition.
#pragma once

#include <perch/dense/condition.hpp>
#include <perch/dense/determinant.hpp>
#include <perch/dense/elimination.hpp>
#include <perch/dense/solution.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace perch::detail::dense {

/// The factors, with partial pivoting, of a matrix that may be singular.
class pivoted_lu : public elimination {
 public:
  pivoted_lu(const statement& a, device_context& device)
      : elimination(a, device, true),
        singular_(first_zero(pivots) < pivots.size()),
        errors_(downloaded_numbers(column_errors)),
        largest_error_(range_of(exponents_of(errors_)).greatest),
        rows_(pivots.size()) {
    for (std::uint32_t i = 0; i < rows_.size(); ++i) {
      rows_[i] = i;
    }
    std::size_t i = 0;
    for (const std::uint32_t exchange : downloaded<std::uint32_t>(exchanges)) {
      const std::size_t other = i / leaf * leaf + exchange;
      is_odd_ = is_odd_ != (other != i);
      std::swap(rows_[i++], rows_[other]);
    }
    order = uploaded(rows_, device);
  }

  tensor order{tensor_type{}};  ///< For each row of the factors, that of the matrix.

  /// Whether a pivot is so far below the matrix's norm that its row's multipliers may have
  /// underflowed.
  [[nodiscard]] bool has_remote_pivot() const {
    return !pivots.empty() && pivot_sizes.least < largest_error_ + marks.digits + marks.faint;
  }

  /// Rounding seldom leaves a singular matrix an exact zero, so this also refuses a pivot that is
  /// smaller than the rounding error of what was subtracted from it. Scaling does not affect that.
  void require_solvable() const {
    if (singular_) {
      require_regular(pivots);
    }
    if (pivots.empty() || pivot_sizes.least > largest_error_ + marks.digits / 2) {
      return;
    }
    for (std::size_t index = 0; const wide error : downloaded_numbers(errors_of_pivots())) {
      const int shift = -exponent_of(pivots[index]);
      if (exponent_of(error) + shift > 1 ||
          modulus_of(pivots[index], shift) < modulus_of(error, shift)) {
        fail<numerical_error>({"the matrix is singular to working precision: pivot ", index,
                               " is only rounding error"});
      }
      ++index;
    }
  }

  /// A solution in a new workspace on `device`.
  /// \param row_scales By which the rows of the matrix were scaled, and so those of `b` must be.
  [[nodiscard]] tensor solved(const statement& b, const exponents& row_scales,
                              device_context& device) const {
    exponents in_order(row_scales.size());
    for (std::size_t i = 0; i < in_order.size(); ++i) {
      in_order[i] = row_scales[rows_[i]];
    }
    const auto run = [&](const statement& sides) {
      return substitute_twice(packed, form_of<unit_lower_tag>, second_triangle::upper, sides,
                              {.order = &order, .row_exponents = in_order}, device);
    };
    return substitution{run, pivot_sizes.least, scales}.solve(b, device);
  }

  /// \param row_scales By which the rows of the matrix were scaled, which this undoes.
  [[nodiscard]] long_product determinant(const exponents& row_scales) const {
    long_product made;
    made.multiply(is_odd_ ? -1 : 1);
    for (std::size_t i = 0; i < pivots.size(); ++i) {
      made.multiply(pivots[i], -exponent_at(scales, i) - exponent_at(row_scales, i));
    }
    return made;
  }

  /// Exchanges of rows leave the inverse's 1-norm alone.
  [[nodiscard]] double condition() const {
    if (singular_ || pivots.empty()) {
      return singular_ ? infinity_of<double>() : 1;
    }
    const auto [norm, norm_exponent] = unscaled_norm();

    // Small probes for a small matrix keep their solutions from overflowing. For a large one, they
    // are only as large as it takes against underflow, or else the sums on the way would overflow.
    const int size = largest_error_ + marks.digits;
    const int lowest = std::min(size, 0);
    const int highest = std::max(size + marks.faint, lowest);
    std::optional<double> estimate = inverse_norm(norm_exponent, highest);
    if (!estimate && highest > lowest) {
      estimate = inverse_norm(norm_exponent, lowest);
    }
    return estimate ? shifted<double>(norm / 2 * *estimate, 1) : infinity_of<double>();
  }

 private:
  /// For each pivot, epsilon times the sizes of the terms that were subtracted from it.
  [[nodiscard]] tensor errors_of_pivots() const {
    const element_type type = packed.type.element;
    const element_type real = real_type_of(type);
    statement work = loaded(packed);
    const node_index sizes = work.add({&functions::absolute.of(type), real, 2}, {work.root()});
    const node_index errors = add_terms(work, transposed(packed), measure::rounding_error);
    const node_index products = work.add({&functions::multiply.real, real, 2}, {sizes, errors});
    const node_index subtracted =
        add_split_at_diagonal(work, packed.at, products, add_constant(work, type, 0));
    work.add({&operations::reduce<reducers::sum, false>, real, 1}, {subtracted});
    return evaluate_new(work, &packed.device(), false);
  }

  /// The 1-norm of the unscaled matrix, as a number from 1 to 2 and an exponent.
  [[nodiscard]] std::pair<double, int> unscaled_norm() const {
    int exponent = exponent_of_zero;
    for (std::size_t j = 0; j < errors_.size(); ++j) {
      exponent = std::max(exponent, exponent_of(errors_[j].real()) - exponent_at(scales, j) - 1);
    }
    double norm = 1;
    for (std::size_t j = 0; j < errors_.size(); ++j) {
      norm = std::max(norm, shifted<double>(errors_[j].real(), -exponent_at(scales, j) - exponent));
    }
    return {norm, exponent + marks.digits - 1};
  }

  /// Estimates 2^`exponent` times the norm of the unscaled matrix's inverse.
  /// \param level The exponent by which the probes are scaled on their way through the factors.
  [[nodiscard]] std::optional<double> inverse_norm(int exponent, int level) const {
    const int most_scaled = range_of(scales).greatest;
    return estimate_norm(pivots.size(), [&](numbers values, bool adjoint) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        const int own = adjoint ? exponent_at(scales, i) - most_scaled : 0;
        values[i] = shifted<wide>(values[i], level + own);
      }
      const tensor x = numbers_like(packed, values);
      if (adjoint) {
        substitute_adjoint(packed, form_of<upper_tag>, x);
        substitute_adjoint(packed, form_of<unit_lower_tag>, x);
        return downloaded_numbers(x);
      }
      substitute(packed, form_of<unit_lower_tag>, x);
      substitute(packed, form_of<upper_tag>, x);
      values = downloaded_numbers(x);
      for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = shifted<wide>(values[i], exponent_at(scales, i) + exponent - level);
      }
      return values;
    });
  }

  bool singular_;
  bool is_odd_ = false;              ///< The number of exchanges.
  numbers errors_;                   ///< `column_errors`.
  int largest_error_;                ///< Its exponent.
  std::vector<std::uint32_t> rows_;  ///< `order`.
};

/// The LU factors of a matrix whose rows may be of any sizes.
///
/// The multipliers of a row that is far smaller than another underflow. Such rows are raised for
/// a second elimination, which gives the solutions and the determinant. That may pick other
/// pivots, so L, U and the permutation are always those of the first.
class lu_factors {
 public:
  /// \param a Square.
  lu_factors(const statement& a, device_context& device) : plain(a, device) {
    if (plain.has_remote_pivot()) {
      row_scales_ = scales_for(column_exponents(transposed(in_memory(a, device))));
    }
    if (!row_scales_.empty()) {
      const tensor scaled = working_copy(a, device, false);
      rescale(scaled, row_scales_, {});
      raised_.emplace(loaded(scaled), device);
    }
  }

  pivoted_lu plain;

  void require_solvable() const { best().require_solvable(); }

  /// A solution in a new workspace on `device`.
  [[nodiscard]] tensor solved(const statement& b, device_context& device) const {
    return best().solved(b, row_scales_, device);
  }

  [[nodiscard]] long_product determinant() const { return best().determinant(row_scales_); }

 private:
  [[nodiscard]] const pivoted_lu& best() const { return raised_ ? *raised_ : plain; }

  /// Rows are raised no further than they must be, since the right sides rise with them.
  [[nodiscard]] exponents scales_for(exponents sizes) const {
    const int floor = range_of(sizes).greatest + plain.marks.least + plain.marks.digits;
    for (int& size : sizes) {
      size = size == exponent_of_zero ? 0 : std::max(floor - size, 0);
    }
    return unless_trivial(std::move(sizes));
  }

  exponents row_scales_;
  std::optional<pivoted_lu> raised_;
};

}  // namespace perch::detail::dense
