/// \file
/// The bodies of `by_products.hpp`.
#pragma once

#include <perch/fuse.hpp>
#include <perch/solvers/preconditioners/balanced.hpp>
#include <perch/solvers/preconditioners/by_products.hpp>
#include <perch/solvers/preconditioners/kept_matrix.hpp>
#include <perch/solvers/preconditioners/sparse_inverses.hpp>

#include <complex>
#include <cstddef>
#include <utility>

namespace perch::detail::iterative {

void apply_inverse(const approximate_inverse& m, const tensor& b, const tensor& x) {
  require_right_side(m.rows, b);
  const any_array given(b);
  fuse([&] {
    any_array{x} =
        m.times(m.shift == 0 ? given : evaluated(times_power_of_two(given, m.shift), &x.device()),
                x.device());
  });
}

inline auto times_matrix(kept_matrix m) {
  return [m = std::move(m)](const any_array& b, device_context& /*place*/) { return prod(m, b); };
}

template <solver_element T>
approximate_inverse inverse_by<T>::block_jacobi(const any_sparse& a, std::size_t block) {
  constexpr std::size_t largest = 256;
  if (block == 0 || block > largest) {
    fail<error>({"block Jacobi takes blocks of 1 to ", largest, " rows, not ", block});
  }
  approximate_inverse made{a.pattern->rows};
  require_whole_nodes(made.rows, block);
  const first_row singular(a.home);
  made.times = times_matrix(
      inverse_blocks<T>(keep_balanced<T>(a, made.shift), block, no_indices(), singular));
  if (const auto row = singular.found()) {
    fail<numerical_error>({"the diagonal block of row ", *row, " is singular or not finite"});
  }
  return made;
}

/// The factors of `kernels/sparse/sweeps.cl`, starting from the matrix itself.
template <solver_element T>
kept_matrix swept_factors(const kept_matrix& a, const tensor& diagonal,
                          const sweep_settings& settings) {
  const sparse_kernels kernels = a.kernels(families::sparse_sweeps);
  const std::size_t is_definite = settings.is_definite ? 1 : 0;
  const first_row bad(a.home());
  kernels.for_each("check_pivots", a.rows(), is_definite, diagonal, a.values, bad.for_kernel());
  if (const auto row = bad.found()) {
    fail<numerical_error>({"the diagonal of row ", *row, " is missing, or is not finite and ",
                           settings.is_definite ? "positive" : "other than zero",
                           ", so it cannot be a pivot"});
  }
  const shared_pattern by_columns = a.pattern->longest_row > hub_length(a.rows(), a.nnz())
                                        ? transposed_pattern(a.pattern)
                                        : std::make_shared<const sparse_pattern>();
  kept_matrix factors = a;
  for (std::size_t sweep = 0; sweep < settings.sweeps; ++sweep) {
    tensor next = a.new_numbers(a.nnz());
    for_entries(kernels, "sweep", *a.pattern, is_definite, diagonal, by_columns->starts,
                by_columns->columns, a.values, factors.values, output{next});
    factors.values = std::move(next);
  }
  return factors;
}

/// Jacobi's iteration for a triangle with ones on its diagonal, of which the last step stays lazy.
inline any_expression iterate_triangle(const kept_matrix& strict, const any_array& b,
                                       std::size_t iterations) {
  any_expression x = b;
  for (std::size_t done = 0; done < iterations; ++done) {
    x = b - prod(strict, done == 0 ? b : evaluated(x, &b.elements().device()));
  }
  return x;
}

template <solver_element T>
approximate_inverse inverse_by<T>::chow_patel(const any_sparse& a, const sweep_settings& settings) {
  approximate_inverse made{a.pattern->rows};
  kept_matrix whole = keep_balanced<T>(a, made.shift);
  if (settings.is_definite) {
    const kept_matrix above = adjoint_of<T>({tril(whole.as<T>(), -1), a.home});
    whole = {above.as<T>() + tril(whole.as<T>()), a.home};
  }
  const tensor diagonal = diagonal_positions(*whole.pattern);
  const kept_matrix factors = swept_factors<T>(whole, diagonal, settings);
  const vector<T> inverse_pivots(
      element_div(T(1), picked(as_operand<T>(factors.values), as_operand(diagonal))), a.home);
  // The factors are (I + L inverse(D)) D (I + inverse(D) U), so the division joins a product.
  made.times = [lower =
                    kept_matrix(tril(scale_columns(factors.as<T>(), inverse_pivots), -1), a.home),
                upper = kept_matrix(triu(scale_rows(factors.as<T>(), inverse_pivots), 1), a.home),
                inverse = untyped(inverse_pivots), iterations = settings.jacobi_iterations](
                   const any_array& b, device_context& place) {
    const any_expression divided = element_prod(inverse, iterate_triangle(lower, b, iterations));
    return iterate_triangle(upper, evaluated(divided, &place), iterations);
  };
  return made;
}

template <solver_element T>
approximate_inverse inverse_by<T>::spai(const any_sparse& a, const pattern_search& search) {
  approximate_inverse made{a.pattern->rows};
  const csr_arrays<T> rows = download_balanced<T>(a, made.shift);
  const csr_arrays<T> columns = transposed_rows(rows);
  const csr_arrays<T> inverse = search.is_right
                                    ? transposed_rows(left_inverse(columns, rows, search, "column"))
                                    : left_inverse(rows, columns, search, "row");
  made.times = times_matrix(kept_matrix(upload_rows(inverse, a.home)));
  return made;
}

template <solver_element T>
approximate_inverse inverse_by<T>::fspai(const any_sparse& a, const pattern_search& search) {
  approximate_inverse made{a.pattern->rows};
  const kept_matrix factor(upload_rows(
      inverse_factor(mirrored_from_below(download_balanced<T>(a, made.shift)), search), a.home));
  made.times = [factor, turned = adjoint_of<T>(factor)](const any_array& b, device_context& place) {
    return prod(turned, evaluated(prod(factor, b), &place));
  };
  return made;
}

#ifdef PERCH_SEPARATE_COMPILATION
template struct inverse_by<float>;
template struct inverse_by<double>;
template struct inverse_by<std::complex<float>>;
template struct inverse_by<std::complex<double>>;
#endif

}  // namespace perch::detail::iterative
