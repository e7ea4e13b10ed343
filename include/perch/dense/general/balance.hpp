/// \file
/// Parlett and Reinsch's balancing, on the host. It changes no digit of a matrix, and no
/// eigenvalue.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/backend/text.hpp>
#include <perch/dense/exponents.hpp>
#include <perch/dense/general/similarity.hpp>
#include <perch/error.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

namespace perch::detail::dense::general {

/// Element (i, j) of the balanced matrix is element (`order[i]`, `order[j]`) of the given one,
/// times two to the power `exponents[j] - exponents[i] + scale`.
struct balancing {
  std::vector<std::uint32_t> order;
  std::vector<int> exponents;
  int scale = 0;  ///< It makes the largest element about one.
};

template <host_number S>
class balancer {
 public:
  /// \param rows A square matrix, row by row.
  /// \throws numerical_error if it is not finite.
  balancer(std::vector<S> rows, std::size_t size)
      : a_(std::move(rows)), size_(size), exponents_(size), largest_(largest_exponent()) {
    if (largest_ == exponent_of_non_finite) {
      fail<numerical_error>({"the matrix is not finite: it holds a NaN or an infinity"});
    }
    // This copy keeps clear of both ends of the range.
    constexpr int reach = 900;
    shift_ = std::clamp(largest_, -reach / 2, reach) - largest_;
    if (shift_ != 0) {
      for (S& each : a_) {
        each = shifted<S>(each, shift_);
      }
    }
    for (std::uint32_t i = 0; i < size; ++i) {
      coupled_.push_back(i);
    }
  }

  /// Moves to the ends each row and column whose diagonal element is an eigenvalue, because it has
  /// nothing else among the lines that remain. Those eigenvalues then come out exactly.
  void isolate() {
    // These count the diagonal, and the other elements that are not zero.
    std::vector<std::size_t> in_row(size_, size_);
    std::vector<std::size_t> in_column(size_, size_);
    for (std::size_t i = 0; i < size_; ++i) {
      const S* const row = &at(i, 0);
      for (std::size_t j = 0; j < size_; ++j) {
        if (row[j] == S(0) && i != j) {
          --in_row[i];
          --in_column[j];
        }
      }
    }
    const auto is_alone = [&](std::uint32_t i) { return in_row[i] == 1 || in_column[i] == 1; };
    for (;;) {
      const auto found = std::find_if(coupled_.rbegin(), coupled_.rend(), is_alone);
      if (found == coupled_.rend()) {
        return;
      }
      const std::uint32_t line = *found;
      (in_row[line] == 1 ? last_ : first_).push_back(line);
      coupled_.erase(found.base() - 1);
      for (const std::uint32_t other : coupled_) {
        in_row[other] -= at(other, line) == S(0) ? 0U : 1U;
        in_column[other] -= at(line, other) == S(0) ? 0U : 1U;
      }
    }
  }

  /// Scales the other lines until each row is about as long as its column. As James, Langou and
  /// Lowery advise, the lengths include the diagonal, lest scaling that gains nothing spoil the
  /// eigenvectors.
  void equalize() {
    constexpr int most_passes = 100;
    for (int pass = 0; pass < most_passes; ++pass) {
      bool changed = false;
      for (const std::uint32_t line : suspects()) {
        changed = equalize(line) || changed;
      }
      if (!changed) {
        return;
      }
      largest_ = largest_exponent() - shift_;
    }
  }

  [[nodiscard]] balancing result() const {
    balancing made{first_, {}, -largest_};
    made.order.insert(made.order.end(), coupled_.begin(), coupled_.end());
    made.order.insert(made.order.end(), last_.rbegin(), last_.rend());
    for (const std::uint32_t line : made.order) {
      made.exponents.push_back(exponents_[line]);
    }
    return made;
  }

 private:
  /// A row and its column are left alone if their lengths differ by less than two to this power.
  static constexpr double slack = 1.25;

  S& at(std::size_t i, std::size_t j) { return a_[i * size_ + j]; }

  /// It is 0 for a matrix of zeros.
  [[nodiscard]] int largest_exponent() const {
    std::uint64_t bits = 0;
    for (const S& each : a_) {
      bits = std::max(bits, magnitude_bits(std::real(each)));
      if constexpr (std::same_as<S, complex_double>) {
        bits = std::max(bits, magnitude_bits(each.imag()));
      }
    }
    return bits == 0 ? 0 : exponent_of(std::bit_cast<double>(bits));
  }

  /// The lines that may be out of balance. Most matrices have none, and this finds that out in one
  /// pass in the order of memory.
  std::vector<std::uint32_t> suspects() {
    const double factor = std::ldexp(1.0, -largest_ - shift_);
    std::vector<double> of_rows(size_);
    std::vector<double> of_columns(size_);
    for (const std::uint32_t i : coupled_) {
      const S* const row = &at(i, 0);
      double sum = 0;
      for (const std::uint32_t j : coupled_) {
        const double square = squared(row[j] * factor);
        sum += square;
        of_columns[j] += square;
      }
      of_rows[i] = sum;
    }
    std::vector<std::uint32_t> found;
    for (const std::uint32_t i : coupled_) {
      const auto [least, most] = std::minmax(of_rows[i], of_columns[i]);
      if (least < 0x1p-900 || most > least * std::exp2(2 * slack)) {
        found.push_back(i);
      }
    }
    return found;
  }

  /// The binary logarithm of the length of a row or column, unless that is zero.
  [[nodiscard]] std::optional<double> log_length(const S* line, std::size_t step) const {
    double largest = 0;
    for (const std::uint32_t k : coupled_) {
      largest = std::max(largest, rough_size(line[k * step]));
    }
    if (largest == 0) {
      return std::nullopt;
    }
    double squares = 0;
    for (const std::uint32_t k : coupled_) {
      squares += squared(line[k * step] / largest);
    }
    return std::log2(largest) + std::log2(squares) / 2;
  }

  /// \return Whether it scaled the line.
  bool equalize(std::size_t line) {
    const std::optional<double> row = log_length(&at(line, 0), 1);
    const std::optional<double> column = log_length(&at(0, line), size_);
    if (!row || !column || std::abs(*row - *column) <= slack) {
      return false;
    }
    // The isolated lines do not count in the lengths, but their elements must stay in range.
    constexpr int most_exponent = 1000;
    int least = -most_exponent;
    int most = most_exponent;
    for (const std::uint32_t k : first_) {
      most = std::min(most, most_exponent - exponent_of(at(k, line)));
    }
    for (const std::uint32_t k : last_) {
      least = std::max(least, exponent_of(at(line, k)) - most_exponent);
    }
    const int step = std::clamp(static_cast<int>(std::lround((*row - *column) / 2)), least, most);
    const double up = std::ldexp(1.0, step);
    const double down = std::ldexp(1.0, -step);
    for (std::size_t k = 0; k < size_; ++k) {
      if (k != line) {
        at(line, k) *= down;
        at(k, line) *= up;
      }
    }
    exponents_[line] += step;
    return step != 0;
  }

  std::vector<S> a_;  ///< Times two to the power `shift_`.
  std::size_t size_;
  std::vector<int> exponents_;
  int largest_;  ///< The exponent of the largest element, without that factor.
  int shift_ = 0;
  std::vector<std::uint32_t> first_;    ///< The isolated columns.
  std::vector<std::uint32_t> last_;     ///< The isolated rows, from the last one up.
  std::vector<std::uint32_t> coupled_;  ///< The other lines.
};

}  // namespace perch::detail::dense::general
