/// \file
/// What the factors of Gaussian elimination tell: solutions, the determinant and the condition.
#pragma once

#include <perch/dense/condition.hpp>
#include <perch/dense/determinant.hpp>
#include <perch/dense/elimination.hpp>
#include <perch/dense/solution.hpp>
#include <perch/generators.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

namespace perch::detail::dense {

/// Overwrites `x` with the solution for the product of the two triangles in `packed`.
inline void substitute_lu(const tensor& packed, const tensor& x) {
  substitute(packed, form_of<unit_lower_tag>, x);
  substitute(packed, form_of<upper_tag>, x);
}

/// The factors, with partial pivoting, of a matrix that may be singular.
template <solver_element T>
class lu_factors : public elimination<T> {
  using Real = real_of<T>;
  using marks = exponent_marks<T>;

 public:
  using elimination<T>::packed;
  using elimination<T>::pivots;
  using elimination<T>::scales;

  lu_factors(const statement& a, device_context& device)
      : elimination<T>(a, device, true), singular_(first_zero(pivots) < pivots.size()) {
    std::vector<std::uint32_t> rows(pivots.size());
    std::iota(rows.begin(), rows.end(), 0U);
    std::size_t i = 0;
    for (const std::uint32_t exchange : downloaded<std::uint32_t>(this->exchanges)) {
      const std::size_t other = i / leaf * leaf + exchange;
      determinant.multiply(other == i ? pivots[i] : -pivots[i], -exponent_at(scales, i));
      std::swap(rows[i++], rows[other]);
    }
    order = uploaded(rows, device);
  }

  /// Rounding seldom leaves a singular matrix an exact zero, so this also refuses a pivot that is
  /// smaller than the rounding error of what was subtracted from it. Scaling does not affect that.
  void require_solvable() const {
    require_regular(pivots);
    const int norm_error = range_of(exponents_of(errors_on_host())).greatest;
    if (pivots.empty() || this->pivot_sizes.least > norm_error + marks::digits / 2) {
      return;
    }
    const std::size_t size = pivots.size();
    const auto factors = viewed_as<T>(packed);
    const auto errors = element_abs(std::numeric_limits<Real>::epsilon() * factors);
    const vector<Real> subtracted =
        row_sum(where(row_numbers(size, size) > column_numbers(size, size),
                      element_prod(element_abs(factors), trans(errors)), 0));
    for (std::size_t index = 0; const Real error : downloaded<Real>(tensor_of(subtracted))) {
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
  [[nodiscard]] tensor solved(const statement& b, device_context& device) const {
    const auto run = [&](const statement& given) {
      const tensor sides = in_memory(given, device);
      tensor x = workspace(device, type_of<T>, sides.at.rows, sides.at.cols, false);
      copy_part(x, sides, {.order = &order});
      substitute_lu(packed, x);
      return x;
    };
    return substitution<T>{run, this->pivot_sizes.least, scales}.solve(b, device);
  }

  /// Exchanges of rows leave the inverse's 1-norm alone.
  [[nodiscard]] Real condition() const {
    if (singular_ || pivots.empty()) {
      return singular_ ? infinity_of<Real>() : 1;
    }
    const std::vector<Real> errors = errors_on_host();
    const auto [norm, norm_exponent] = norm_from(errors);

    // Small probes for a small matrix keep their solutions from overflowing. For a large one, they
    // are only as large as it takes against underflow, or else the sums on the way would overflow.
    const int size = range_of(exponents_of(errors)).greatest + marks::digits;
    const int lowest = std::min(size, 0);
    const int highest = std::max(size + marks::faint, lowest);
    std::optional<double> estimate = inverse_norm(norm_exponent, highest);
    if (!estimate && highest > lowest) {
      estimate = inverse_norm(norm_exponent, lowest);
    }
    return estimate ? shifted<Real>(norm / 2 * *estimate, 1) : infinity_of<Real>();
  }

  tensor order{tensor_type{}};
  long_product<T> determinant;

 private:
  [[nodiscard]] std::vector<Real> errors_on_host() const {
    return downloaded<Real>(tensor_of(this->column_errors));
  }

  /// The 1-norm of the unscaled matrix, as a number from 1 to 2 and an exponent.
  [[nodiscard]] std::pair<double, int> norm_from(const std::vector<Real>& errors) const {
    int exponent = exponent_of_zero;
    for (std::size_t j = 0; j < errors.size(); ++j) {
      exponent = std::max(exponent, exponent_of(errors[j]) - exponent_at(scales, j) - 1);
    }
    double norm = 1;
    for (std::size_t j = 0; j < errors.size(); ++j) {
      norm = std::max(norm, shifted<double>(errors[j], -exponent_at(scales, j) - exponent));
    }
    return {norm, exponent + marks::digits - 1};
  }

  /// Estimates 2^`exponent` times the norm of the unscaled matrix's inverse.
  /// \param level The exponent by which the probes are scaled on their way through the factors.
  [[nodiscard]] std::optional<double> inverse_norm(int exponent, int level) const {
    const int most_scaled = range_of(scales).greatest;
    return estimate_norm<T>(pivots.size(), [&](std::vector<T> values, bool adjoint) {
      for (std::size_t i = 0; i < values.size(); ++i) {
        const int own = adjoint ? exponent_at(scales, i) - most_scaled : 0;
        values[i] = shifted<T>(values[i], level + own);
      }
      const tensor x = uploaded(values, packed.device());
      if (adjoint) {
        substitute_adjoint(packed, form_of<upper_tag>, x);
        substitute_adjoint(packed, form_of<unit_lower_tag>, x);
        return downloaded<T>(x);
      }
      substitute_lu(packed, x);
      values = downloaded<T>(x);
      for (std::size_t i = 0; i < values.size(); ++i) {
        values[i] = shifted<T>(values[i], exponent_at(scales, i) + exponent - level);
      }
      return values;
    });
  }

  bool singular_;
};

template <solver_matrix A>
lu_factors<value_of<A>> lu_of(const A& a, device place, const char* user) {
  require_square(shape_of(a), user);
  return {lowered(a), context_of(place)};
}

}  // namespace perch::detail::dense
