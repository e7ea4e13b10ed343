/// \file
/// Square matrices that one vector describes, with ViennaCL's layouts. `prod` multiplies a vector
/// by them without forming them, so the iterative solvers take them as operators.
#pragma once

#include <perch/backend/operations/fft/polynomial.hpp>
#include <perch/matrix.hpp>
#include <perch/signal/convolution.hpp>
#include <perch/signal/frequencies.hpp>
#include <perch/signal/transforms.hpp>
#include <perch/vector.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>

namespace perch {
namespace detail {

enum class matrix_structure : std::uint8_t { circulant, toeplitz, hankel, vandermonde };

}  // namespace detail

/// What `circulant_matrix` and the three others below have in common. Each is a matrix of order
/// `n`, with the `numbers()` and `elements()` that its own name describes.
template <solver_element T, detail::matrix_structure Kind>
class structured_matrix {
  using structure = detail::matrix_structure;
  static constexpr bool is_banded = Kind == structure::toeplitz || Kind == structure::hankel;
  static constexpr std::size_t elements_per_row = is_banded ? 2 : 1;

 public:
  using value_type = T;

  structured_matrix() = default;

  /// All its `elements()` are zero.
  /// \throws shape_error unless it is square.
  structured_matrix(std::size_t rows, std::size_t cols, perch::device place = default_device())
      : elements_(elements_for(rows, cols), place) {}

  /// From the numbers that `copy` takes, on their device or the given one.
  template <vector_operand X>
  explicit structured_matrix(const X& numbers) : elements_(arranged(numbers)) {}

  template <vector_operand X>
  structured_matrix(const X& numbers, perch::device place) : elements_(arranged(numbers), place) {}

  [[nodiscard]] std::size_t size1() const { return elements_.size() / elements_per_row; }
  [[nodiscard]] std::size_t size2() const { return size1(); }
  [[nodiscard]] std::size_t internal_size() const { return elements_.size(); }
  [[nodiscard]] perch::device device() const { return elements_.device(); }
  void migrate(perch::device place) { elements_.migrate(place); }

  [[nodiscard]] vector<T>& elements() { return elements_; }
  [[nodiscard]] const vector<T>& elements() const { return elements_; }

  /// If `preserve` is set, the `numbers()` that are still needed stay, and new ones are zero. Those
  /// of a Toeplitz matrix stay on their diagonals.
  void resize(std::size_t size, bool preserve = true) {
    vector<T> kept(elements_for(size, size) - (is_banded && size > 0 ? 1 : 0), device());
    const std::size_t old = size1();
    if (const std::size_t common = old < size ? old : size; preserve && common > 0) {
      const std::size_t count = is_banded ? 2 * common - 1 : common;
      const auto from = [&](std::size_t order) {
        const std::size_t first = Kind == structure::toeplitz ? order - common : 0;
        return range(first, first + count);
      };
      project(kept, from(size)) = project(vector<T>(numbers()), from(old));
    }
    elements_ = vector<T>(arranged(kept), device());
  }

  /// Writing an element changes all that must equal it.
  element_reference<T> operator()(std::size_t i, std::size_t j)
    requires(Kind != structure::vandermonde)
  {
    return elements_(index_of(i, j));
  }

  T operator()(std::size_t i, std::size_t j) const {
    const T element = elements_(index_of(i, j));
    if constexpr (Kind == structure::vandermonde) {
      T power = 1;
      for (std::size_t count = 0; count < j; ++count) {
        power *= element;
      }
      return power;
    } else {
      return element;
    }
  }

  /// The number whose powers are in row `i`.
  element_reference<T> operator()(std::size_t i)
    requires(Kind == structure::vandermonde)
  {
    return elements_(i);
  }

  structured_matrix& operator+=(const structured_matrix& other)
    requires(Kind != structure::vandermonde)
  {
    elements_ += other.elements_;
    return *this;
  }

  /// What `copy` exchanges with the host, as a lazy vector.
  [[nodiscard]] auto numbers() const {
    if constexpr (is_banded) {
      return reverse(detail::rotated(elements_, size1() + 1, size1() == 0 ? 0 : 2 * size1() - 1));
    } else {
      return detail::shared_operand(elements_);
    }
  }

  /// The matrix with all its elements, on the same device.
  [[nodiscard]] matrix<T> to_dense() const {
    const std::size_t n = size1();
    const auto i = detail::row_numbers(n, n);
    const auto j = detail::column_numbers(n, n);
    const auto at = [&](const auto& numbers, const auto& index) {
      return matrix<T>(
          detail::make_node<T, 2>({&detail::operations::unchecked_gather}, numbers, index),
          device());
    };
    if constexpr (Kind == structure::circulant) {
      return at(elements_, detail::wrapped(i - j, n, n));
    } else if constexpr (Kind == structure::toeplitz) {
      return at(numbers(), j + (n == 0 ? 0 : n - 1) - i);
    } else if constexpr (Kind == structure::hankel) {
      return at(numbers(), i + j);
    } else {
      return matrix<T>(where(j == 0, 1, element_pow(as_columns(elements_), element_cast<T>(j))),
                       device());
    }
  }

 private:
  static std::size_t elements_for(std::size_t rows, std::size_t cols) {
    detail::require_square(rows, cols, "a circulant, Toeplitz, Hankel or Vandermonde matrix");
    return detail::checked_bytes({detail::element_type::u8, 2}, rows, elements_per_row);
  }

  /// The diagonals of a Toeplitz matrix become the first column of a circulant one of twice its
  /// order, which has it as its corner.
  template <class X>
  static auto arranged(const X& numbers) {
    if constexpr (is_banded) {
      const std::size_t count = numbers.size();
      if (count % 2 == 0 && count != 0) {
        detail::fail<shape_error>(
            {"a Toeplitz or Hankel matrix of order n has 2n - 1 numbers, not ", count});
      }
      const std::size_t order = (count + 1) / 2;
      const auto k = detail::make_positions<1>({0, 2 * order, 1, 1, 0});
      const auto index =
          where(k < order, count / 2 - k, where(k > order, count / 2 + 2 * order - k, 0));
      return where(k == order, 0,
                   detail::make_node<T, 1>({&detail::operations::unchecked_gather},
                                           detail::as_argument<T>(numbers), index));
    } else {
      return detail::shared_operand(detail::as_argument<T>(numbers));
    }
  }

  [[nodiscard]] std::size_t index_of(std::size_t i, std::size_t j) const {
    const std::size_t n = size1();
    if (i >= n || j >= n) {
      detail::fail<shape_error>(
          {"index (", i, ", ", j, ") is out of range for ", detail::describe_shape(2, n, n)});
    }
    const std::size_t row = Kind == structure::hankel ? n - 1 - i : i;
    return Kind == structure::vandermonde ? i : (row + internal_size() - j) % internal_size();
  }

  vector<T> elements_;
};

/// Element (i, j) is `c((i - j) mod n)`. Its numbers, and its `elements()`, are the first column.
template <solver_element T>
using circulant_matrix = structured_matrix<T, detail::matrix_structure::circulant>;

/// Element (i, j) is `d(j - i + n - 1)`, so its `2n - 1` numbers go up the first column and then
/// along the first row. `elements()` has the first column, a zero, and the first row backwards.
template <solver_element T>
using toeplitz_matrix = structured_matrix<T, detail::matrix_structure::toeplitz>;

/// Element (i, j) is `d(i + j)`, so its `2n - 1` numbers go along the first row and then down the
/// last column. `elements()` is that of the Toeplitz matrix with the same numbers.
template <solver_element T>
using hankel_matrix = structured_matrix<T, detail::matrix_structure::hankel>;

/// Element (i, j) is `v(i)` to the power `j`. Its numbers, and its `elements()`, are `v`.
template <solver_element T>
using vandermonde_matrix = structured_matrix<T, detail::matrix_structure::vandermonde>;

inline namespace linalg {

/// The lazy product with a vector. A Vandermonde matrix takes `n * n` multiplications, and the
/// others go by convolution.
/// \throws shape_error if the sizes do not agree.
template <solver_element T, detail::matrix_structure Kind, vector_operand X>
[[nodiscard]] auto prod(const structured_matrix<T, Kind>& a, const X& x) {
  const std::size_t n = a.size1();
  if (n != x.size()) {
    detail::fail<shape_error>({"cannot multiply ", detail::describe_shape(2, n, n), " by ",
                               detail::describe_shape(1, x.size(), 1)});
  }
  const auto& factor = detail::as_argument<T>(x);
  if constexpr (Kind == detail::matrix_structure::vandermonde) {
    return detail::make_node<T, 1>({&detail::operations::polynomial}, a.elements(), factor);
  } else if constexpr (Kind == detail::matrix_structure::toeplitz) {
    return convolve(reverse(a.numbers()), factor, convolution_mode::valid);
  } else if constexpr (Kind == detail::matrix_structure::hankel) {
    return convolve(a.numbers(), reverse(factor), convolution_mode::valid);
  } else if constexpr (complex_element<T>) {
    return ifft(element_prod(fft(a.elements()), fft(factor)));
  } else {
    return irfft(element_prod(rfft(a.elements()), rfft(factor)), n);
  }
}

}  // namespace linalg
}  // namespace perch
