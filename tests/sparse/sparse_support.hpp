#pragma once

#include <perch/solvers.hpp>
#include <perch/solvers/preconditioners/incomplete_factors.hpp>
#include <perch/sparse.hpp>

#include <complex>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "support.hpp"

namespace test {

using perch::compressed_matrix;
using perch::coordinate_matrix;
using perch::csr_arrays;
using perch::sliced_ell_matrix;
using perch::triplet;

/// The devices for a test whose GPU kernels other tests run, such as those under Oclgrind.
inline std::vector<device> usual_devices() {
  return is_thorough() ? kernel_devices() : std::vector{perch::default_device()};
}

/// Rows of about the given lengths, with whole numbers at random columns.
template <class T>
csr_arrays<T> random_rows(const std::vector<size_t>& lengths, size_t cols) {
  std::vector<triplet<T>> entries;
  for (size_t i = 0; i < lengths.size(); ++i) {
    const size_t gap = cols / std::max<size_t>(lengths[i], 1);
    for (size_t n = 0; n < lengths[i]; ++n) {
      entries.push_back({i, n * gap + between(0, gap - 1), whole_numbers<T>(1)(0)});
    }
  }
  return perch::to_csr(lengths.size(), cols, entries);
}

inline std::vector<size_t> lengths_up_to(size_t most, size_t rows) {
  std::vector<size_t> lengths(rows);
  for (size_t& length : lengths) {
    length = between(0, most);
  }
  return lengths;
}

/// The negative Laplacian on a grid, with `drift` added to the entries before the diagonal and
/// taken from those after it.
template <class T>
csr_arrays<T> stencil(const std::vector<size_t>& sides, T drift = T()) {
  size_t size = 1;
  for (const size_t side : sides) {
    size *= side;
  }
  std::vector<triplet<T>> entries;
  for (size_t i = 0; i < size; ++i) {
    for (size_t step = 1; const size_t side : sides) {
      entries.push_back({i, i, T(2)});
      if (i / step % side > 0) {
        entries.push_back({i, i - step, drift - T(1)});
        entries.push_back({i - step, i, -drift - T(1)});
      }
      step *= side;
    }
  }
  return perch::to_csr(size, size, entries);
}

template <class T>
T& at(host<T>& a, size_t i, size_t j = 0) {
  return a(static_cast<Eigen::Index>(i), static_cast<Eigen::Index>(j));
}

template <class T>
host<T> times(const csr_arrays<T>& a, host<T> x) {
  host<T> y = host<T>::Zero(static_cast<Eigen::Index>(a.rows), x.cols());
  perch::detail::for_each_entry(a, [&](size_t i, size_t j, T value) {
    for (size_t c = 0; std::cmp_less(c, x.cols()); ++c) {
      at(y, i, c) += value * at(x, j, c);
    }
  });
  return y;
}

template <class T>
csr_arrays<T> transposed(const csr_arrays<T>& a) {
  std::vector<triplet<T>> entries;
  perch::detail::for_each_entry(
      a, [&](size_t i, size_t j, T value) { entries.push_back({j, i, value}); });
  return perch::to_csr(a.cols, a.rows, entries);
}

template <class T>
csr_arrays<T> times(const csr_arrays<T>& a, const csr_arrays<T>& b) {
  std::vector<triplet<T>> entries;
  perch::detail::for_each_entry(a, [&](size_t i, size_t j, T value) {
    for (size_t k = b.row_starts[j]; k < b.row_starts[j + 1]; ++k) {
      entries.push_back({i, b.columns[k], value * b.values[k]});
    }
  });
  return perch::to_csr(a.rows, b.cols, entries);
}

template <perch::sparse_operand X>
csr_arrays<typename X::value_type> rows_of(const X& a) {
  csr_arrays<typename X::value_type> rows;
  perch::copy(a, rows);
  return rows;
}

/// Adds to the diagonal, which must be stored.
template <class T>
csr_arrays<T> shifted(csr_arrays<T> a, T shift) {
  for (const std::uint32_t k : perch::detail::diagonal_entries(a, "a shift")) {
    a.values[k] += shift;
  }
  return a;
}

/// A stencil with rows that sum to zero, which is singular.
inline csr_arrays<double> neumann_stencil(const std::vector<size_t>& sides) {
  auto a = stencil<double>(sides);
  const host<double> sums =
      times<double>(a, host<double>::Ones(static_cast<Eigen::Index>(a.rows), 1));
  for (int i = 0; const std::uint32_t k : perch::detail::diagonal_entries(a, "a test")) {
    a.values[k] -= sums(i++);
  }
  return a;
}

template <class T>
csr_arrays<T> diagonal_rows(const std::vector<T>& diagonal) {
  std::vector<triplet<T>> entries(diagonal.size());
  for (size_t i = 0; i < diagonal.size(); ++i) {
    entries[i] = {i, i, diagonal[i]};
  }
  return perch::to_csr(diagonal.size(), diagonal.size(), entries);
}

template <class Action>
void for_each_method(double tolerance, size_t iterations, const Action& action) {
  action(perch::cg_tag(tolerance, iterations));
  action(perch::minres_tag(tolerance, iterations));
  action(perch::bicgstab_tag(tolerance, iterations));
  action(perch::gmres_tag(tolerance, iterations));
}

/// Is summed in long double, since the terms of a row cancel near a solution.
template <class T>
host<T> residual_of(const csr_arrays<T>& a, host<T> x, const host<T>& b) {
  using wide =
      std::conditional_t<perch::complex_element<T>, std::complex<long double>, long double>;
  host<wide> r = b.template cast<wide>();
  perch::detail::for_each_entry(
      a, [&](size_t i, size_t j, T value) { at(r, i) -= wide(value) * wide(at(x, j)); });
  return r.template cast<T>();
}

/// A system with a random right side, whose solutions are judged on the host.
template <class T>
struct test_system {
  explicit test_system(csr_arrays<T> matrix_rows, device place = perch::default_device())
      : rows(std::move(matrix_rows)),
        right(random_host<T>(rows.rows)),
        a(rows, place),
        b(to_vector(right, place)) {}

  [[nodiscard]] double residual(const vector<T>& x) const {
    return residual_of(rows, fetch(x), right).stableNorm() / right.stableNorm();
  }

  /// Whether `tag` tells of convergence, and the host agrees.
  template <class Tag>
  [[nodiscard]] bool is_solved(const vector<T>& x, const Tag& tag) const {
    const double actual = residual(x);
    const double rounding = 100 * Eigen::NumTraits<T>::epsilon();
    const bool solved = tag.report().converged() && actual <= tag.tolerance() + rounding &&
                        std::abs(actual - tag.error()) <= rounding;
    if (!solved) {
      MESSAGE(std::string(to_string(tag.report().status)), " after ", tag.iters(), " at ",
              tag.error(), ", really ", actual);
    }
    return solved;
  }

  csr_arrays<T> rows;
  host<T> right;
  compressed_matrix<T> a;
  vector<T> b;
};

}  // namespace test
