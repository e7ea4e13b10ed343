/// \file
/// Arnoldi's method with the implicit restarts of Sorensen (1992).
#pragma once

#include <perch/dense/general/eigen.hpp>
#include <perch/solvers/basis.hpp>
#include <perch/solvers/eigen/arnoldi.hpp>
#include <perch/solvers/eigen/hessenberg_shifts.hpp>
#include <perch/solvers/eigen/search.hpp>
#include <perch/solvers/measured_product.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace perch::detail::iterative {

/// It keeps `iterated V = V H + rest e`, where the row `e` has a one at its end.
template <solver_element T>
class arnoldi_search {
  using Real = real_of<T>;
  using Complex = std::complex<Real>;

 public:
  arnoldi_search(const arnoldi_problem& posed, vector<T> like)
      : posed_(posed),
        rest_(any_vector::owning(std::move(like))),
        iterated_(at_safe_size(posed.iterated, rest_)),
        basis_(rest_, posed.dimension, 0.9) {
    const wide_norm product = norm_of_product(posed.a, rest_);
    operator_size_ = std::ldexp(product.shifted, -product.shift) / real_value(norm_2(rest_));
    extend();
  }

  [[nodiscard]] std::size_t iterations() const { return products_; }

  [[nodiscard]] double estimate() const {
    const double unit = residual_unit(wanted_values(), operator_size_);
    double worst = 0;
    for (std::size_t n = 0; n < posed_.count; ++n) {
      const double error = rest_norm_ * std::abs(ritz_vector(order_[n]).back());
      worst = std::max(worst, posed_.shift ? error / std::abs(values_[order_[n]])
                                           : std::ldexp(error, -iterated_.shift()) / unit);
    }
    return worst;
  }

  /// The unwanted Ritz values are the shifts. More are kept than wanted, which speeds the last up.
  bool step() {
    if (posed_.dimension == rest_.size() || estimate() < epsilon * epsilon) {
      return false;
    }
    const auto is_first_of_pair = [&](std::size_t n) {
      return !complex_element<T> && values_[order_[n]].imag() > 0;
    };
    std::size_t kept = (posed_.count + posed_.dimension - 1) / 2;
    kept += is_first_of_pair(kept - 1) ? 1U : 0U;
    shifted_hessenberg shifted(std::move(h_), epsilon);
    for (std::size_t n = kept; n < posed_.dimension; n += is_first_of_pair(n) ? 2U : 1U) {
      shifted.apply(values_[order_[n]], is_first_of_pair(n));
    }
    truncate(std::move(shifted), kept);
    extend();
    return true;
  }

  eigenpairs<Complex, Complex> checked_pairs() {
    eigenpairs<Complex, Complex> found{
        wanted_values(), matrix<Complex>(rest_.size(), posed_.count, device(rest_.device())), {}};
    const double unit = residual_unit(found.values, operator_size_);
    for (std::size_t n = 0; n < posed_.count && is_finite(found.report.residual); ++n) {
      const auto [x, image] = combination(ritz_vector(order_[n]));
      column(found.vectors, n) = x;
      const double error = Real(perch::norm_2(image - found.values[n] * x)) / unit;
      found.report.residual = is_finite(error) ? std::max(found.report.residual, error) : error;
    }
    return found;
  }

 private:
  static constexpr double epsilon = epsilon_of(type_of<T>);

  [[nodiscard]] std::vector<number> ritz_vector(std::size_t k) const {
    std::vector<number> weights(values_.size());
    for (std::size_t i = 0; i < weights.size(); ++i) {
      weights[i] = vectors_[i * weights.size() + k];
    }
    return weights;
  }

  [[nodiscard]] std::vector<Complex> wanted_values() const {
    std::vector<Complex> wanted;
    for (std::size_t n = 0; n < posed_.count; ++n) {
      const number value =
          shifted_number(values_[order_[n]], -iterated_.shift(), element_type::f64);
      wanted.emplace_back(posed_.shift ? *posed_.shift + 1.0 / value : value);
    }
    return wanted;
  }

  /// A combination of the basis, and its product with `a`. A real operator gets each part by
  /// itself.
  std::pair<vector<Complex>, vector<Complex>> combination(std::vector<number> weights) {
    const device place(rest_.device());
    std::pair both{vector<Complex>(rest_.size(), place), vector<Complex>(rest_.size(), place)};
    scaled_operator a(posed_.a, 0);
    any_vector image = v_.like();
    for (const Complex unit :
         complex_element<T> ? std::vector<Complex>{1} : std::vector<Complex>{1, {0, 1}}) {
      basis_.combine(weights, v_);
      image = prod(a, v_);
      both.first += unit * perch::element_cast<Complex>(v_.as<vector<T>>());
      both.second += unit * perch::element_cast<Complex>(image.as<vector<T>>());
      for (number& weight : weights) {
        weight = weight.imag();
      }
    }
    return both;
  }

  /// Makes the rest orthogonal to the basis.
  /// \return Its parts along that.
  std::vector<number> orthogonalize_rest() {
    std::vector<number> parts = basis_.orthogonalize(rest_, h_.size());
    if (parts.empty()) {
      fail<numerical_error>({"Arnoldi's method met a product that is not finite"});
    }
    rest_norm_ = h_.size() == rest_.size() ? 0 : parts.back().real();
    parts.back() = 0;
    parts.resize(posed_.dimension);
    return parts;
  }

  /// Fills the basis up, and finds the Ritz pairs. Where nothing is left, it goes on with noise.
  void extend() {
    for (std::size_t k = h_.size(); k < posed_.dimension; ++k, ++products_) {
      if (k != 0) {
        h_.back()[k] = rest_norm_;
      }
      if (rest_norm_ == 0) {
        rest_ = noise(rest_.type(), rest_.size(), products_ + 1);
        if (k != 0) {
          orthogonalize_rest();
        }
        rest_norm_ = real_value(norm_2(rest_));
      }
      basis_.store(k, v_, rest_ / rest_norm_);
      rest_ = prod(iterated_, v_);
      h_.emplace_back();
      h_.back() = orthogonalize_rest();
    }
    find_ritz_pairs();
  }

  void find_ritz_pairs() {
    const std::size_t size = h_.size();
    std::vector<T> by_rows(size * size);
    for (std::size_t k = 0; k < by_rows.size(); ++k) {
      if constexpr (complex_element<T>) {
        by_rows[k] = static_cast<T>(h_[k % size][k / size]);
      } else {
        by_rows[k] = static_cast<T>(h_[k % size][k / size].real());
      }
    }
    const auto [values, vectors] =
        general_eigen(small_matrix(by_rows, size, device(rest_.device())));
    values_ = downloaded<Complex>(tensor_of(values));
    vectors_ = downloaded<Complex>(tensor_of(vectors));
    order_ = order_from(posed_.end, values_);
  }

  void truncate(shifted_hessenberg shifted, std::size_t kept) {
    std::vector<any_vector> turned;
    for (std::size_t k = 0; k <= kept; ++k) {
      basis_.combine(shifted.q[k], turned.emplace_back(v_.like()));
    }
    rest_ = constant_of(type_of<T>, shifted.q[kept - 1].back()) * rest_ +
            constant_of(type_of<T>, std::exchange(shifted.h[kept - 1][kept], 0)) * turned.back();
    for (std::size_t k = 0; k < kept; ++k) {
      basis_.store(k, v_, turned[k]);
    }
    h_ = std::move(shifted.h);
    h_.resize(kept);
    const std::vector<number> missed = orthogonalize_rest();
    for (std::size_t i = 0; i < kept; ++i) {
      h_.back()[i] += missed[i];
    }
  }

  const arnoldi_problem& posed_;
  any_vector rest_;
  any_vector v_ = rest_.like();
  scaled_operator iterated_;
  orthonormal_basis basis_;
  double operator_size_ = 0;
  double rest_norm_ = 0;
  std::size_t products_ = 0;
  std::vector<std::vector<number>> h_;  ///< By columns.
  std::vector<Complex> values_;
  std::vector<Complex> vectors_;    ///< Of H, row by row.
  std::vector<std::size_t> order_;  ///< Of the values, from the wanted end on.
};

template <solver_element T>
complex_eigenpairs<T> search_by_arnoldi(const arnoldi_problem& posed, vector<T> like,
                                        const arnoldi_options& options) {
  arnoldi_search<T> search(posed, std::move(like));
  return search_until_checked(search, options.tolerance, options.max_iterations, type_of<T>);
}

#define PERCH_INSTANTIATE(T)                                                          \
  template complex_eigenpairs<T> search_by_arnoldi(const arnoldi_problem&, vector<T>, \
                                                   const arnoldi_options&);
PERCH_FOR_SOLVER_ELEMENTS(PERCH_INSTANTIATE)
#undef PERCH_INSTANTIATE

}  // namespace perch::detail::iterative
