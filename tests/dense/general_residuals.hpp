// LAPACK's scaled residuals for general eigenproblems, and the structure of their results.
#pragma once

#include "residuals.hpp"

namespace test {

inline bool is_hessenberg(const exact& a) {
  return a.rows() < 2 || is_upper(a.bottomRows(a.rows() - 1));
}

inline void check_similarity(const exact& a, const exact& q, const exact& form,
                             const precision_facts& type) {
  CHECK(factorization_residual(a, times(times(q, form), adjoint_of(q)), type) < most_residual);
  CHECK(orthogonality_residual(q, type) < most_residual);
}

template <class T>
void check_hessenberg(const exact& values, device place) {
  const matrix<T> A = on_device<T>(values, place);
  const exact a = on_host(A);
  const auto [Q, H] = hessenberg(A);
  const exact q = on_host(Q);
  CHECK(is_hessenberg(on_host(H)));
  CHECK((q.size() == 0 || q(0, 0) == 1.0));
  check_similarity(a, q, on_host(H), facts_of<T>);
  CHECK(on_host(A) == a);
}

/// Whether `t` has only standard blocks on its diagonal, with these eigenvalues.
inline bool is_schur_form(const exact& t, const exact& values, const precision_facts& type) {
  bool holds = type.is_complex ? is_upper(t) : is_hessenberg(t);
  for (Index i = 0; i < t.rows(); ++i) {
    if (i + 1 == t.rows() || t(i + 1, i) == 0.0) {
      holds = holds && values(i) == t(i, i);
      continue;
    }
    const double above = t(i, i + 1).real();
    const double below = t(i + 1, i).real();
    const double imaginary = std::sqrt(std::abs(above)) * std::sqrt(std::abs(below));
    const double rounding = 10 * type.epsilon * std::max(imaginary, type.smallest);
    holds = holds && (above < 0) != (below < 0) && t(i, i) == t(i + 1, i + 1) &&
            (i + 2 == t.rows() || t(i + 2, i + 1) == 0.0) && values(i).real() == t(i, i) &&
            std::abs(values(i).imag() - imaginary) <= rounding &&
            values(i + 1) == std::conj(values(i));
    ++i;
  }
  return holds;
}

template <class T>
void check_schur(const exact& values, device place) {
  const matrix<T> A = on_device<T>(values, place);
  const exact a = on_host(A);
  const auto form = schur(A);
  const exact t = on_host(form.T);
  REQUIRE(form.values.size() == A.size1());
  CHECK(is_schur_form(t, on_host(form.values), facts_of<T>));
  check_similarity(a, on_host(form.Q), t, facts_of<T>);
  CHECK(on_host(A) == a);
}

/// Whether each has the length one, and a real and positive element than which none is larger.
inline bool are_normalized(const exact& vectors, const precision_facts& type) {
  bool holds = true;
  for (Index j = 0; j < vectors.cols(); ++j) {
    long double squares = 0;  // In double, this sum would err by more than the bound.
    double largest = 0;
    double largest_real = 0;
    for (Index i = 0; i < vectors.rows(); ++i) {
      const std::complex<double> each = vectors(i, j);
      squares += std::norm(each);
      largest = std::max(largest, std::abs(each));
      largest_real = std::max(largest_real, each.imag() == 0 ? each.real() : 0);
    }
    const double rounding = most_residual * type.epsilon;
    holds =
        holds && std::abs(std::sqrt(squares) - 1) < rounding && largest < largest_real + rounding;
  }
  return holds;
}

/// Whether all are real, or in conjugate pairs with the positive imaginary part first.
inline bool are_paired(const exact& values, const exact& vectors) {
  bool holds = true;
  for (Index j = 0; j < values.size(); ++j) {
    const Index partner = values(j).imag() > 0 ? j + 1 : values(j).imag() < 0 ? j - 1 : j;
    holds =
        holds && partner >= 0 && partner < values.size() && values(partner) == std::conj(values(j));
    for (Index i = 0; holds && i < vectors.rows(); ++i) {
      holds = vectors(i, partner) == std::conj(vectors(i, j));
    }
  }
  return holds;
}

/// \return The eigenvalues.
template <class T>
exact check_general_eigen(const exact& given, device place,
                          const perch::eigen_options& options = {}) {
  const matrix<T> A = on_device<T>(given, place);
  const exact a = on_host(A);
  const auto found = general_eigen(A, options);
  exact values = on_host(found.values);
  const exact v = on_host(found.vectors);
  REQUIRE((values.rows() == a.rows() && v.rows() == a.rows() && v.cols() == a.rows()));
  CHECK(residual(times(a, v) - times_diagonal(v, values), norm_of(a), a.rows(), facts_of<T>) <
        most_residual);
  CHECK(are_normalized(v, facts_of<T>));
  CHECK((facts_of<T>.is_complex || are_paired(values, v)));
  CHECK(on_host(A) == a);
  return values;
}

/// The largest distance from an expected value to the nearest found one that is still unmatched.
inline double spectral_distance(exact found, const exact& expected) {
  REQUIRE(found.size() == expected.size());
  double largest = 0;
  for (Index i = 0; i < expected.size(); ++i) {
    for (Index other = i + 1; other < found.size(); ++other) {
      if (std::abs(found(other) - expected(i)) < std::abs(found(i) - expected(i))) {
        std::swap(found(i), found(other));
      }
    }
    const double distance = std::abs(found(i) - expected(i));
    largest = distance > largest || std::isnan(distance) ? distance : largest;
  }
  return largest;
}

/// `a` in other orthonormal coordinates.
inline exact turned(exact a, const precision_facts& type) {
  for (int round = 0; round < 3; ++round) {
    const exact u = random_exact(a.rows(), 1, type).normalized();
    a -= times(2 * u, times(adjoint_of(u), a));
    a -= times(times(a, 2 * u), adjoint_of(u));
  }
  return a;
}

/// Enough rows that the device sweeps the matrix, rather than leave it all to the host.
inline Index swept_size(const precision_facts& type) { return type.is_complex ? 58 : 86; }

}  // namespace test
