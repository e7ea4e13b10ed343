/// \file
/// LU factorization, and what rests on it: general systems, inverses and determinants.
#pragma once

#include <perch/dense/blocks.hpp>
#include <perch/dense/condition.hpp>
#include <perch/dense/determinant.hpp>
#include <perch/dense/operands.hpp>
#include <perch/dense/triangular.hpp>
#include <perch/generators.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <numeric>
#include <utility>
#include <vector>

namespace perch {
namespace detail::dense {

/// Overwrites a square row-major matrix with L and U. Within a block, each panel and its rows of U
/// are updated only when their turn comes, as in Crout's method, which takes the fewest launches.
/// \return For each row, the one with which it was exchanged, counted from the start of its panel.
inline tensor factorize_lu(const tensor& a, bool pivoting) {
  device_context& device = a.device();
  const std::size_t size = a.at.rows;
  const std::size_t width = block_for(device.link.can, size);
  tensor exchanges = allocate_tensor(device, {element_type::u32, 1}, size, 1);
  panel_launcher panels(placed(zeros_like(a, 1)));
  for (std::size_t start = 0; start < size; start += width) {
    const span block{start, start + width};
    for (std::size_t j = start; j < std::min(block.end, size); j += leaf) {
      const span done{start, j};
      const span own{j, j + leaf};
      const tensor panel = block_of(a, {j}, own);
      const resident own_exchanges = placed(block_of(exchanges, own));
      subtract_product(panel, block_of(a, {j}, done), block_of(a, done, own));
      panels.lu(placed(panel), own_exchanges, pivoting);
      if (pivoting && size > leaf) {
        launch_exchanges(placed(block_of(a, {j})), j, own_exchanges);
      }
      const tensor beside = block_of(a, own, {own.end});
      subtract_product(beside, block_of(a, own, done), block_of(a, done, {own.end}));
      substitute(block_of(a, own, own), form_of<unit_lower_tag>, beside);
    }
    const span rest{block.end};
    subtract_product(block_of(a, rest, rest), block_of(a, rest, block), block_of(a, block, rest));
  }
  return exchanges;
}

/// The factors of a matrix that may be singular.
template <solver_element T>
struct lu_factors {
  /// \param a Square and row-major. It is overwritten.
  explicit lu_factors(tensor a) : packed(std::move(a)), norm(norm_1(viewed_as<T>(packed))) {
    device_context& device = packed.device();
    const tensor exchanges = factorize_lu(packed, true);
    pivots = diagonal_on_host<T>(packed, device);
    singular = first_zero(pivots) < pivots.size();

    std::vector<std::uint32_t> rows(pivots.size());
    std::iota(rows.begin(), rows.end(), 0U);
    for (std::size_t i = 0; const std::uint32_t exchange : downloaded<std::uint32_t>(exchanges)) {
      const std::size_t other = i / leaf * leaf + exchange;
      determinant.multiply(other == i ? pivots[i] : -pivots[i]);
      std::swap(rows[i++], rows[other]);
    }
    order = uploaded(rows, device);
  }

  /// Rounding seldom leaves a singular matrix an exact zero, so this also refuses a pivot that is
  /// smaller than the rounding error of what was subtracted from it. Scaling does not affect that.
  void require_solvable() const {
    using Real = real_of<T>;
    constexpr Real epsilon = std::numeric_limits<Real>::epsilon();
    require_regular(pivots);
    const Real suspect = std::sqrt(epsilon) * static_cast<Real>(norm);
    if (std::none_of(pivots.begin(), pivots.end(),
                     [&](T each) { return std::abs(each) < suspect; })) {
      return;
    }
    const std::size_t size = pivots.size();
    const auto sizes = element_abs(viewed_as<T>(packed));
    const vector<Real> subtracted =
        row_sum(where(row_numbers(size, size) > column_numbers(size, size),
                      element_prod(sizes, trans(sizes)), 0));
    for (std::size_t index = 0; const Real terms : downloaded<Real>(tensor_of(subtracted))) {
      if (std::abs(pivots[index]) < epsilon * terms) {
        fail<numerical_error>({"the matrix is singular to working precision: pivot ", index,
                               " is only rounding error"});
      }
      ++index;
    }
  }

  /// A solution in a new workspace on `device`.
  template <array_operand B>
  [[nodiscard]] tensor solved(const B& b, device_context& device) const {
    const tensor sides = in_memory(b, device);
    tensor x = workspace(device, type_of<T>, sides.at.rows, sides.at.cols, false);
    copy_part(x, sides, {.order = &order});
    substitute(packed, form_of<unit_lower_tag>, x);
    substitute(packed, form_of<upper_tag>, x);
    return x;
  }

  /// Exchanges of rows leave the inverse's 1-norm alone. Scaling the probes by the matrix's norm
  /// keeps them in range whenever the condition number is.
  [[nodiscard]] real_of<T> condition() const {
    if (singular || pivots.empty()) {
      return singular ? std::numeric_limits<real_of<T>>::infinity() : 1;
    }
    const real_of<T> size = norm;
    const real_of<T> scale = std::min<real_of<T>>(size, 1);
    return size / scale * estimate_norm<T>(pivots.size(), [&](std::vector<T> probe, bool adjoint) {
             for (T& value : probe) {
               value *= scale;
             }
             const tensor x = uploaded(probe, packed.device());
             if (adjoint) {
               substitute_adjoint(packed, form_of<upper_tag>, x);
               substitute_adjoint(packed, form_of<unit_lower_tag>, x);
             } else {
               substitute(packed, form_of<unit_lower_tag>, x);
               substitute(packed, form_of<upper_tag>, x);
             }
             return downloaded<T>(x);
           });
  }

  tensor packed;
  scalar<real_of<T>> norm;
  tensor order{tensor_type{}};
  std::vector<T> pivots;
  long_product<T> determinant;
  bool singular = false;
};

template <solver_matrix A>
lu_factors<value_of<A>> lu_of(const A& a, device place, const char* user) {
  require_square(shape_of(a), user);
  return lu_factors<value_of<A>>(working_copy(a, context_of(place), false));
}

}  // namespace detail::dense

/// `P A = L U`, by Gaussian elimination with partial pivoting. It never changes once it is made, so
/// copies share its factors, and any number of threads may use it.
template <solver_element T>
class lu_factorization {
 public:
  using real_type = detail::real_of<T>;

  /// Factorizes on the matrix's device, and waits.
  /// \throws numerical_error for a pivot that is zero to working precision, or not finite.
  template <solver_matrix A>
    requires std::same_as<detail::value_of<A>, T>
  explicit lu_factorization(const A& a) : lu_factorization(a, detail::home_of(a)) {}

  template <solver_matrix A>
    requires std::same_as<detail::value_of<A>, T>
  lu_factorization(const A& a, perch::device place)
      : factors_(std::make_shared<const detail::dense::lu_factors<T>>(
            detail::dense::lu_of(a, place, "an LU factorization"))) {
    factors_->require_solvable();
  }

  [[nodiscard]] perch::device device() const { return perch::device(factors_->packed.device()); }

  /// The lazy solution of `A x = b`.
  template <right_sides_of<T> B>
  [[nodiscard]] auto solve(const B& b) const {
    return detail::dense::solution(
        factors_->packed.at, b, detail::dense::home_at(factors_->packed),
        [kept = factors_](const auto& sides, auto& place) { return kept->solved(sides, place); });
  }

  /// The lazy inverse of `A`.
  [[nodiscard]] auto inverse() const { return solve(identity_matrix<T>(factors_->pivots.size())); }

  /// Lower triangular, with ones on its diagonal.
  [[nodiscard]] matrix<T> L() const {
    return detail::dense::matrix_of<T>(factors_->packed, {detail::dense::part::unit_lower});
  }

  [[nodiscard]] matrix<T> U() const {
    return detail::dense::matrix_of<T>(factors_->packed, {detail::dense::part::upper});
  }

  /// Row `i` of `L U` is row `permutation()(i)` of `A`.
  [[nodiscard]] vector<std::uint32_t> permutation() const {
    return detail::dense::viewed_as<std::uint32_t, 1>(factors_->order);
  }

  [[nodiscard]] T determinant() const { return factors_->determinant.value(); }
  [[nodiscard]] signed_logarithm<T> log_determinant() const {
    return factors_->determinant.logarithm();
  }

  /// A lower bound on the condition number in the 1-norm, usually within a factor of 3.
  [[nodiscard]] real_type condition_estimate() const { return factors_->condition(); }

 private:
  std::shared_ptr<const detail::dense::lu_factors<T>> factors_;
};

template <solver_matrix A, class... Device>
lu_factorization(const A&, Device...) -> lu_factorization<detail::value_of<A>>;

inline namespace linalg {

/// The lazy solution of `a x = b`, by LU with partial pivoting.
/// \throws numerical_error from the statement, if `a` is singular or the solution is not finite.
template <solver_matrix A, right_sides_of<detail::value_of<A>> B>
[[nodiscard]] auto solve(const A& a, const B& b) {
  namespace dense = detail::dense;
  const detail::window shape = detail::shape_of(a);
  dense::require_square(shape, "solve, unlike least_squares,");
  return dense::solution(shape, b, dense::home_with(a),
                         [kept = detail::shared_operand(a)](const auto& sides, auto& place) {
                           const auto factors = dense::lu_of(kept, device(place), "solve");
                           factors.require_solvable();
                           return factors.solved(sides, place);
                         });
}

/// `b = solve(a, b)`. If it throws, `b` is unchanged.
template <solver_matrix A, writable_operand B>
  requires right_sides_of<B, detail::value_of<A>>
void inplace_solve(const A& a, B&& b) {
  b = solve(a, b);
}

/// The lazy inverse. To apply it, `solve` is quicker and more accurate.
template <solver_matrix A>
[[nodiscard]] auto inverse(const A& a) {
  const std::size_t size = detail::dense::require_square(detail::shape_of(a), "inverse");
  return solve(a, identity_matrix<detail::value_of<A>>(size));
}

/// Zero for a singular matrix. It waits, as do the next two.
template <solver_matrix A>
[[nodiscard]] detail::value_of<A> determinant(const A& a) {
  return detail::dense::lu_of(a, detail::home_of(a), "determinant").determinant.value();
}

template <solver_matrix A>
[[nodiscard]] signed_logarithm<detail::value_of<A>> log_determinant(const A& a) {
  return detail::dense::lu_of(a, detail::home_of(a), "log_determinant").determinant.logarithm();
}

/// As `lu_factorization::condition_estimate`, and infinite for a singular matrix.
template <solver_matrix A>
[[nodiscard]] detail::real_of<detail::value_of<A>> condition_estimate(const A& a) {
  return detail::dense::lu_of(a, detail::home_of(a), "condition_estimate").condition();
}

/// Overwrites `a` with L and U, **without pivoting**, as ViennaCL does. That is stable only for
/// such matrices as diagonally dominant ones. If it throws, `a` is unchanged.
template <writable_operand A>
  requires solver_matrix<A>
void lu_factorize(A&& a) {
  namespace dense = detail::dense;
  using T = detail::value_of<A>;
  const std::size_t size = dense::require_square(detail::shape_of(a), "lu_factorize");
  const detail::tensor packed = dense::working_copy(a, context_of(a.device()), false);
  dense::factorize_lu(packed, false);
  const std::vector<T> pivots = dense::diagonal_on_host<T>(packed, packed.device());
  if (const std::size_t zero = dense::first_zero(pivots); zero < size) {
    detail::fail<numerical_error>(
        {"pivot ", zero,
         " is zero, and lu_factorize exchanges no rows: use solve, or an lu_factorization"});
  }
  a = dense::viewed_as<T>(packed);
}

/// Overwrites `b` with the solution, given what `lu_factorize` left in `a`.
template <solver_matrix A, writable_operand B>
  requires right_sides_of<B, detail::value_of<A>>
void lu_substitute(const A& a, B&& b) {
  b = solve(a, solve(a, b, unit_lower_tag()), upper_tag());
}

}  // namespace linalg
}  // namespace perch
