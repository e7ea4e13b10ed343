// Test matrices, and LAPACK's scaled residuals of each solver.
#pragma once

#include <perch/dense.hpp>

#include <cstdlib>
#include <string_view>

#include "exact.hpp"
#include "support.hpp"

namespace test {

inline constexpr double most_residual = 30;

/// Whether to try every type on every family of kernels, and larger matrices.
inline bool is_wide_sweep() { return std::getenv("PERCH_TEST_SOLVERS") != nullptr; }

/// The GPU's kernels. In groups of 64 they have one tile for products, and so few programs to
/// build. With little local memory, test sizes reach the kernels for matrices that exceed it.
inline device solver_gpu() {
  static const device chosen =
      is_wide_sweep() ? kernel_devices().back() : simulated(kernel_devices().back(), [](auto& can) {
        can.group_size = 64;
        can.local_bytes = 10 << 10;
      });
  return chosen;
}

/// Calls `check` with a value of an element type, and a device.
/// \param only "cpu" or "gpu" keeps to that device. It gets its usual type if the sweep has none
/// for it.
template <class Check>
void for_each_setting(const Check& check, std::string_view only = "") {
  const device cpu = kernel_devices().front();
  const device gpu = solver_gpu();
  std::string_view wanted = is_wide_sweep() ? std::getenv("PERCH_TEST_SOLVERS") : "";
  if (wanted != "all" && (!is_wide_sweep() || wanted.find(only) == std::string_view::npos)) {
    wanted = "cpu:d gpu:c";
  }
  const auto run = [&](auto value, const std::string& letter) {
    for (const auto& [place, name] : {std::pair{cpu, "cpu:" + letter}, {gpu, "gpu:" + letter}}) {
      if (name.starts_with(only) &&
          (wanted == "all" || wanted.find(name) != std::string_view::npos)) {
        const std::string setting = name;
        INFO(setting);
        check(value, place);
      }
    }
  };
  run(float(), "s");
  run(double(), "d");
  run(std::complex<float>(), "c");
  run(std::complex<double>(), "z");
}

/// What the checks need to know of an element type.
struct precision_facts {
  double epsilon, smallest;
  bool is_complex;
};

template <class T, class Limits = std::numeric_limits<perch::detail::real_of<T>>>
inline constexpr precision_facts facts_of{Limits::epsilon() / 2, Limits::min(),
                                          perch::complex_element<T>};

template <class T>
matrix<T> on_device(const exact& values, device place) {
  std::vector<T> rounded;
  for (Index i = 0; i < values.rows(); ++i) {
    for (Index j = 0; j < values.cols(); ++j) {
      if constexpr (perch::complex_element<T>) {
        rounded.emplace_back(values(i, j));
      } else {
        rounded.push_back(static_cast<T>(values(i, j).real()));
      }
    }
  }
  matrix<T> made(static_cast<size_t>(values.rows()), static_cast<size_t>(values.cols()), place);
  perch::copy(rounded, made);
  return made;
}

/// Of a vector, or a row-major matrix.
template <class X>
exact on_host(const X& x) {
  const auto values = values_of(x);
  exact made(tensor_of(x).at.rows, tensor_of(x).at.cols);
  for (Index n = 0; n < made.size(); ++n) {
    made(n / made.cols(), n % made.cols()) =
        static_cast<std::complex<double>>(values[static_cast<size_t>(n)]);
  }
  return made;
}

inline exact random_exact(Index rows, Index cols, const precision_facts& type) {
  const exact values =
      random_host<std::complex<double>>(static_cast<size_t>(rows), static_cast<size_t>(cols));
  return type.is_complex ? values : exact(values.real());
}

/// The matrix with the given singular values, or if `hermitian` eigenvalues, in random directions.
template <class Value>
exact with_spectrum(Index rows, Index cols, const precision_facts& type, bool hermitian,
                    Value value_at) {
  exact a = exact::Zero(rows, cols);
  for (Index i = 0; i < std::min(rows, cols); ++i) {
    a(i, i) = value_at(static_cast<double>(i) / static_cast<double>(std::min(rows, cols)));
  }
  for (int round = 0; round < 8 && a.size() > 0; ++round) {
    const exact u = random_exact(rows, 1, type).normalized();
    const exact v = hermitian ? u : exact(random_exact(cols, 1, type).normalized());
    a -= times(2 * u, times(adjoint_of(u), a));
    a -= times(times(a, 2 * v), adjoint_of(v));
  }
  return a;
}

enum class kind : std::uint8_t { random, ill_conditioned, graded, tiny, huge, rank_deficient };

inline constexpr std::array regular_kinds{kind::random, kind::ill_conditioned, kind::graded,
                                          kind::tiny, kind::huge};

/// \param definite Makes it Hermitian, and positive definite if it has full rank.
inline exact test_matrix(kind wanted, Index rows, Index cols, const precision_facts& type,
                         bool definite = false) {
  if (wanted == kind::ill_conditioned || wanted == kind::rank_deficient) {
    return with_spectrum(rows, cols, type, definite, [&](double at) {
      return wanted == kind::ill_conditioned ? std::pow(200 * type.epsilon, at)
             : at < 0.5                      ? 1 - at
                                             : 0;
    });
  }
  exact a = random_exact(rows, cols, type);
  if (definite) {
    a = times(a, adjoint_of(a)) / static_cast<double>(rows) + identity(rows) / 8;
  }
  const auto grade = [&](Index line) {
    return std::pow(type.epsilon, static_cast<double>(line * 7 % 11) / 11);
  };
  for (Index n = 0; n < a.size(); ++n) {
    a(n) *= wanted == kind::graded ? grade(n % rows) * grade(n / rows)
            : wanted == kind::tiny ? type.smallest / type.epsilon
            : wanted == kind::huge ? type.epsilon / type.smallest
                                   : 1;
  }
  return a;
}

/// The norm of `difference` over `size * scale * epsilon`, which is zero for no difference.
inline double residual(const exact& difference, double scale, Index size,
                       const precision_facts& type) {
  const double norm = norm_of(difference);
  return norm == 0 ? 0 : norm / scale / (static_cast<double>(size) * type.epsilon);
}

inline double factorization_residual(const exact& a, const exact& product,
                                     const precision_facts& type) {
  REQUIRE(product.rows() == a.rows());
  REQUIRE(product.cols() == a.cols());
  return residual(a - product, norm_of(a), std::max(a.rows(), a.cols()), type);
}

inline double orthogonality_residual(const exact& q, const precision_facts& type) {
  return residual(times(adjoint_of(q), q) - identity(q.cols()), 1, q.rows(), type);
}

/// Without a factor of the size, as LAPACK has it for LU and Cholesky.
inline double solution_residual(const exact& a, const exact& x, const exact& b,
                                const precision_facts& type) {
  REQUIRE(x.rows() == a.cols());
  REQUIRE(x.cols() == b.cols());
  return residual(times(a, x) - b, norm_of(a) * norm_of(x), 1, type);
}

inline bool is_upper(const exact& a) {
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = j + 1; i < a.rows(); ++i) {
      if (a(i, j) != 0.0) {
        return false;
      }
    }
  }
  return true;
}

/// `a` with NaN above its diagonal, where nothing should look.
inline exact lower_only(exact a) {
  for (Index j = 1; j < a.cols(); ++j) {
    a.col(j).head(j).setConstant(not_a_number<double>);
  }
  return a;
}

/// Right sides for which the solution is of moderate size.
template <class T>
matrix<T> sides_for(const exact& a, device place, Index count = 2) {
  return on_device<T>(times(a, random_exact(a.cols(), count, facts_of<T>)), place);
}

template <class T>
void check_lu(const exact& values, device place) {
  const matrix<T> A = on_device<T>(values, place);
  const exact a = on_host(A);
  const perch::lu_factorization lu(A);
  const exact l = on_host(lu.L());
  const exact u = on_host(lu.U());
  exact permuted = a;
  for (Index i = 0; const std::uint32_t row : values_of(lu.permutation())) {
    permuted.row(i++) = a.row(row);
  }
  CHECK((is_upper(u) && is_upper(adjoint_of(l))));
  CHECK((l.size() == 0 || l.cwiseAbs().maxCoeff() <= (facts_of<T>.is_complex ? 1.415 : 1)));
  CHECK(factorization_residual(permuted, times(l, u), facts_of<T>) < most_residual);
  const matrix<T> B = sides_for<T>(a, place);
  CHECK(solution_residual(a, on_host(matrix<T>(lu.solve(B))), on_host(B), facts_of<T>) <
        most_residual);
  CHECK(on_host(A) == a);
}

template <class T>
void check_cholesky(const exact& values, device place) {
  const exact a = on_host(on_device<T>(values, place));
  const perch::cholesky_factorization cholesky(on_device<T>(lower_only(values), place));
  const exact l = on_host(cholesky.L());
  CHECK(is_upper(adjoint_of(l)));
  CHECK(factorization_residual(a, times(l, adjoint_of(l)), facts_of<T>) < most_residual);
  const matrix<T> B = sides_for<T>(a, place);
  CHECK(solution_residual(a, on_host(matrix<T>(cholesky.solve(B))), on_host(B), facts_of<T>) <
        most_residual);
}

template <class T>
void check_qr(const exact& values, device place) {
  const matrix<T> A = on_device<T>(values, place);
  const exact a = on_host(A);
  const perch::qr_factorization qr(A);
  const exact q = on_host(qr.Q());
  const exact r = on_host(qr.R());
  CHECK(q.cols() == std::min(a.rows(), a.cols()));
  CHECK(is_upper(r));
  for (Index i = 0; i < r.rows(); ++i) {
    REQUIRE(r(i, i) == std::abs(r(i, i)));
  }
  CHECK(factorization_residual(a, times(q, r), facts_of<T>) < most_residual);
  CHECK(orthogonality_residual(q, facts_of<T>) < most_residual);
  CHECK(on_host(A) == a);
}

template <class T>
void check_pivoted_qr(const exact& values, device place) {
  const matrix<T> A = on_device<T>(values, place);
  const exact a = on_host(A);
  const perch::pivoted_qr_factorization qr(A);
  const exact q = on_host(qr.Q());
  const exact r = on_host(qr.R());
  exact permuted = a;
  for (Index j = 0; const std::uint32_t column : values_of(qr.permutation())) {
    permuted.col(j++) = a.col(column);
  }
  CHECK(is_upper(r));
  CHECK(factorization_residual(permuted, times(q, r), facts_of<T>) < most_residual);
  CHECK(orthogonality_residual(q, facts_of<T>) < most_residual);

  // To within rounding, no later column has more left than the one that was chosen.
  const double size = std::max(norm_of(a), facts_of<T>.smallest);
  for (Index i = 0; i < r.rows(); ++i) {
    const exact rest = (r.bottomRightCorner(r.rows() - i, r.cols() - i) * (1 / size));
    REQUIRE(rest.colwise().norm().maxCoeff() <=
            rest(0, 0).real() + most_residual * facts_of<T>.epsilon);
  }
}

inline exact times_diagonal(exact a, const exact& values) {
  for (Index j = 0; j < a.cols(); ++j) {
    a.col(j) *= values(j);
  }
  return a;
}

inline bool is_rising(const exact& values) {
  return std::is_sorted(values.data(), values.data() + values.size(),
                        [](auto a, auto b) { return a.real() < b.real(); });
}

template <class T>
void check_eigen(const exact& values, device place) {
  const exact a = on_host(on_device<T>(values, place));
  const auto [sizes, vectors] = symmetric_eigen(on_device<T>(lower_only(values), place));
  const exact v = on_host(vectors);
  CHECK(is_rising(on_host(sizes)));
  CHECK(factorization_residual(a, times(times_diagonal(v, on_host(sizes)), adjoint_of(v)),
                               facts_of<T>) < most_residual);
  CHECK(orthogonality_residual(v, facts_of<T>) < most_residual);
}

template <class T>
void check_svd(const exact& values, device place) {
  const matrix<T> A = on_device<T>(values, place);
  const exact a = on_host(A);
  const auto [U, sizes, V] = svd(A);
  const exact u = on_host(U);
  const exact s = on_host(sizes);
  const exact v = on_host(V);
  REQUIRE(s.rows() == std::min(a.rows(), a.cols()));
  CHECK((is_rising(-s) && (s.size() == 0 || s(s.size() - 1).real() >= 0)));
  CHECK(factorization_residual(a, times(times_diagonal(u, s), adjoint_of(v)), facts_of<T>) <
        most_residual);
  CHECK(orthogonality_residual(u, facts_of<T>) < most_residual);
  CHECK(orthogonality_residual(v, facts_of<T>) < most_residual);
  CHECK(on_host(A) == a);
}

/// Sizes 0 and 1, those around a panel and a block, and some of several blocks.
inline std::vector<Index> test_sizes() {
  std::vector<Index> sizes{0, 1, 2, 3, 31, 32, 33, 63, 64, 65, 130};
  if (is_wide_sweep()) {
    sizes.insert(sizes.end(), {127, 128, 129, 257, 515});
  }
  return sizes;
}

}  // namespace test
