// Loops of statements as users write them, with their references.
#pragma once

#include "support.hpp"

namespace test {

/// Conjugate gradients on a dense or a sparse matrix, from a zero guess.
template <class Matrix, class Vector = vector<double>>
struct textbook_cg {
  textbook_cg(const Matrix& system, const Vector& b)
      : A(system), x(0.0 * b), r(b), p(b), q(b), rho(inner_prod(b, b)) {}

  void iterate() {
    q = prod(A, p);
    alpha = rho / inner_prod(p, q);
    x += alpha * p;
    r -= alpha * q;
    next_rho = inner_prod(r, r);
    p = r + (next_rho / rho) * p;
    rho = next_rho;
  }

  const Matrix& A;
  Vector x, r, p, q;
  scalar<double> rho;
  scalar<double> alpha{0, x.device()};
  scalar<double> next_rho{0, x.device()};
};

inline perch::csr_arrays<double> diffusion_on_a_line(size_t size) {
  std::vector<std::map<unsigned, double>> rows(size);
  for (unsigned i = 0; i < size; ++i) {
    rows[i][i] = 4;
    if (i > 0) {
      rows[i][i - 1] = rows[i - 1][i] = -1;
    }
  }
  perch::compressed_matrix<double> made;
  perch::copy(rows, made);
  perch::csr_arrays<double> arrays;
  perch::copy(made, arrays);
  return arrays;
}

template <class Matrix>
void softmax(const Matrix& A, Matrix& P) {
  const vector<float> greatest = max(A, perch::each_row);
  const vector<float> total = row_sum(element_exp(A - as_columns(greatest)));
  P = element_div(element_exp(A - as_columns(greatest)), as_columns(total));
}

template <class Matrix>
void check_softmax(const Matrix& P, const host<float>& a) {
  const host<double> powers = (a.colwise() - a.rowwise().maxCoeff()).cast<double>().array().exp();
  const host<double> exact = powers.array().colwise() / powers.rowwise().sum().array();
  const host<double> ratios = fetch(P).template cast<double>().cwiseQuotient(exact);
  CHECK((ratios.array() - 1).abs().template maxCoeff<Eigen::PropagateNaN>() <
        64 * std::numeric_limits<float>::epsilon());
}

}  // namespace test
