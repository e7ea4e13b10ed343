/// \file
/// Unitary similarity transformations of a small matrix on the host.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <concepts>
#include <cstddef>

namespace perch::detail::dense::general {

using complex_double = std::complex<double>;

/// The host computes in double precision, whatever the elements of the matrix are.
template <class S>
concept host_number = std::same_as<S, double> || std::same_as<S, complex_double>;

inline double conjugate(double a) { return a; }
inline double squared(double a) { return a * a; }
inline double rough_size(double a) { return std::abs(a); }
inline double times(double a, double b) { return a * b; }

inline complex_double conjugate(complex_double a) { return {a.real(), -a.imag()}; }
inline double squared(complex_double a) { return a.real() * a.real() + a.imag() * a.imag(); }
inline double rough_size(complex_double a) { return std::abs(a.real()) + std::abs(a.imag()); }

/// The operator also looks for infinities, which keeps a loop from being vectorised.
inline complex_double times(complex_double a, complex_double b) {
  return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
}

/// `a / b`, by a way on which no square underflows, even under the user's `-ffast-math`.
template <host_number S>
S quotient(S a, S b) {
  if constexpr (std::same_as<S, double>) {
    return a / b;
  } else {
    const double size = rough_size(b);
    const S direction = b / size;
    return times(a / size, conjugate(direction)) / squared(direction);
  }
}

/// `I - weight v adjoint(v)`, which takes a column to `image` times the first unit vector.
template <host_number S>
struct reflector {
  /// Overwrites the column with `v`, whose first element is one. No square in it may overflow.
  reflector(S* column, int count) : v(column), length(count), image(column[0]) {
    double tail = 0;
    for (int i = 1; i < length; ++i) {
      tail += rough_size(column[i]);
    }
    column[0] = 1;
    if (tail == 0) {
      return;
    }
    // A graded matrix has columns whose squares would underflow.
    const bool is_faint = tail + rough_size(image) < 0x1p-300;
    const double lift = is_faint ? 0x1p700 : 1;
    const S head = image * lift;
    double squares = squared(head);
    for (int i = 1; i < length; ++i) {
      column[i] *= lift;
      squares += squared(column[i]);
    }
    const double norm = std::sqrt(squares);
    double head_size = rough_size(head);
    S phase = std::real(head) < 0 ? -1 : 1;
    if constexpr (std::same_as<S, complex_double>) {
      if (head_size > 0x1p-500) {
        head_size = std::sqrt(squared(head));
        phase = head / head_size;
      }
    }
    const S scale = conjugate(phase) / (head_size + norm);
    for (int i = 1; i < length; ++i) {
      column[i] = times(column[i], scale);
    }
    image = phase * (is_faint ? -norm * 0x1p-700 : -norm);
    weight = 1 + head_size / norm;
  }

  const S* v;
  int length;
  S image;
  double weight = 0;
};

/// A square matrix `t`, and the unitary `q` for which `q t adjoint(q)` stays what it was. It views
/// memory in which each column of `q` is followed by that of `t`, so one loop transforms both.
template <host_number S>
class similarity {
 public:
  static constexpr std::size_t elements_for(std::size_t size) { return size * (2 * size + 2); }

  /// \param zeros As many as `elements_for(size)`. Then `t` is zero, and `q` the identity.
  similarity(S* zeros, int size) : data_(zeros), size_(size), pitch_(2 * size + 2) {
    for (int i = 0; i < size; ++i) {
      q(i, i) = 1;
    }
  }

  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] S& q(int i, int j) const { return data_[j * pitch_ + i]; }
  [[nodiscard]] S& t(int i, int j) const { return data_[j * pitch_ + size_ + i]; }

  /// Reflects the rows and columns from `at` on. In those rows it leaves out the columns before
  /// `left`, and in those columns the rows from `bottom` on.
  void reflect(const reflector<S>& h, int at, int left, int bottom) const {
    if (h.weight == 0) {
      return;
    }
    if (h.length == 3) {
      reflect_three(h, at, left, bottom);
    } else {
      reflect_rows(h, at, left);
      reflect_columns(h, at, bottom);
    }
  }

  /// Repeats what was done to `part`, which began as a copy of the diagonal block at `at`. There
  /// are only zeros to the left of that block, and below it.
  template <int Size>
  void adopt(const similarity& part, int at) const {
    std::array<S, std::size_t{Size} * Size> plain;
    std::array<S, std::size_t{Size} * Size> conjugated;
    for (int j = 0; j < Size; ++j) {
      std::copy_n(&part.t(0, j), Size, &t(at, at + j));
      std::copy_n(&part.q(0, j), Size, plain.data() + j * Size);
    }
    std::ranges::transform(plain, conjugated.begin(), [](S each) { return conjugate(each); });
    for (int j = at + Size; j < size_; ++j) {
      multiply_line<Size>(&t(at, j), 1, conjugated.data());
    }
    S* const columns = &q(0, at);
    for (int i = 0; i < size_ + at; ++i) {
      multiply_line<Size>(columns + i, pitch_, plain.data());
    }
  }

 private:
  template <int Size>
  static void multiply_line(S* line, std::ptrdiff_t step, const S* factor) {
    std::array<S, std::size_t{Size}> results;
    S* const sums = results.data();
    for (int j = 0; j < Size; ++j) {
      sums[j] = times(line[0], factor[j * Size]);
      for (int k = 1; k < Size; ++k) {
        sums[j] += times(line[k * step], factor[j * Size + k]);
      }
    }
    for (int j = 0; j < Size; ++j) {
      line[j * step] = sums[j];
    }
  }

  /// The QR iteration spends most of its time here.
  void reflect_three(const reflector<S>& h, int at, int left, int bottom) const {
    const double weight = h.weight;
    const auto reflect_line = [weight](S& x, S& y, S& z, S second, S third) {
      const S along = weight * (x + times(y, second) + times(z, third));
      x -= along;
      y -= times(along, conjugate(second));
      z -= times(along, conjugate(third));
    };
    const S second = h.v[1];
    const S third = h.v[2];
    for (int j = left; j < size_; ++j) {
      S* const x = &t(at, j);
      reflect_line(x[0], x[1], x[2], conjugate(second), conjugate(third));
    }
    S* const x = &q(0, at);
    S* const y = x + pitch_;
    S* const z = y + pitch_;
    for (int i = 0; i < size_ + bottom; ++i) {
      reflect_line(x[i], y[i], z[i], second, third);
    }
  }

  void reflect_rows(const reflector<S>& h, int at, int left) const {
    for (int j = left; j < size_; ++j) {
      S* const x = &t(at, j);
      S along = 0;
      for (int k = 0; k < h.length; ++k) {
        along += times(conjugate(h.v[k]), x[k]);
      }
      along *= h.weight;
      for (int k = 0; k < h.length; ++k) {
        x[k] -= times(along, h.v[k]);
      }
    }
  }

  void reflect_columns(const reflector<S>& h, int at, int bottom) const {
    constexpr int strip = 64;
    for (int first = 0; first < size_ + bottom; first += strip) {
      const int height = std::min(strip, size_ + bottom - first);
      std::array<S, strip> sums{};
      S* const along = sums.data();
      for (int k = 0; k < h.length; ++k) {
        const S* const x = &q(first, at + k);
        const S factor = h.v[k];
        for (int i = 0; i < height; ++i) {
          along[i] += times(x[i], factor);
        }
      }
      for (int k = 0; k < h.length; ++k) {
        S* const x = &q(first, at + k);
        const S factor = h.weight * conjugate(h.v[k]);
        for (int i = 0; i < height; ++i) {
          x[i] -= times(along[i], factor);
        }
      }
    }
  }

  S* data_;
  int size_;
  std::ptrdiff_t pitch_;
};

}  // namespace perch::detail::dense::general
