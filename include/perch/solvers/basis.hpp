/// \file
/// An orthonormal basis that grows a vector at a time.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/container/slice.hpp>
#include <perch/fuse.hpp>
#include <perch/solvers/powers_of_two.hpp>
#include <perch/solvers/untyped/arithmetic.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <utility>
#include <vector>

namespace perch::detail::iterative {

/// Ordinary vectors are the rows of a matrix, so that a combination is one product. Others are a
/// list.
class vector_list {
 public:
  vector_list(const any_vector& like, std::size_t capacity)
      : are_rows_(like.elements() != nullptr),
        rows_(allocate_tensor(like.device(), {like.type(), 2}, are_rows_ ? capacity : 0,
                              like.size())),
        parts_(new_vector(like.type(), capacity + 1, like.device())) {
    for (std::size_t k = 0; k < capacity && !are_rows_; ++k) {
      list_.push_back(like.like());
    }
  }

  /// Sets both `v` and vector `k` of the list to `value`.
  void store(std::size_t k, any_vector& v, const any_expression& value) {
    fuse([&] {
      v = value;
      if (are_rows_) {
        any_array(line_of(rows_, k, 0, rows_.at.cols, 1)) = v;
      } else {
        list_[k] = v;
      }
    });
  }

  /// Sets `sum` to a combination of the first vectors.
  void combine(const std::vector<number>& weights, any_vector& sum) {
    if (are_rows_) {
      write_all(weights, first_parts(weights.size()));
      sum = prod(first_parts(weights.size()), first_rows(weights.size()));
      return;
    }
    sum.clear();
    for (std::size_t k = 0; k < weights.size(); ++k) {
      sum += constant_of(sum.type(), weights[k]) * list_[k];
    }
  }

 protected:
  [[nodiscard]] any_array first_rows(std::size_t count) const {
    return any_array(part_of(rows_, range(0, count), range(0, rows_.at.cols)));
  }

  [[nodiscard]] any_array first_parts(std::size_t count) const {
    return any_array(part_of(parts_.elements(), range(0, count), range(0, 1)));
  }

  bool are_rows_;
  tensor rows_;
  std::vector<any_vector> list_;
  any_array parts_;  ///< With room for a norm behind them, so that one read fetches all.
};

class orthonormal_basis : public vector_list {
 public:
  /// \param slack The power of epsilon to which the vectors must stay orthogonal.
  orthonormal_basis(const any_vector& like, std::size_t capacity, double slack)
      : vector_list(like, capacity),
        epsilon_(epsilon_of(like.type())),
        most_loss_(std::pow(epsilon_, slack)) {}

  /// Makes `w` orthogonal to the first `count` vectors. Cancellation magnifies what orthogonality
  /// they have lost, and a second pass is made only when a bound on that would grow too large.
  /// \return The parts of `w` along them, and last the norm of the rest: zero if that is rounding.
  /// It is empty for an infinity or NaN.
  std::vector<number> orthogonalize(any_vector& w, std::size_t count) {
    auto [column, rest] = project_out(w, count);
    if (!is_finite(rest)) {
      return {};
    }
    const double whole = std::hypot(rest, length_of(column));
    loss_ = count == 1 ? epsilon_ : loss_;
    if (const double error = (loss_ + epsilon_) * whole; error < most_loss_ * rest) {
      loss_ = error / rest;
    } else {
      const auto [missed, last_rest] = project_out(w, count);
      rest = last_rest;
      for (std::size_t k = 0; k < count; ++k) {
        column[k] += missed[k];
      }
      tighten_bound(length_of(missed), rest);
    }
    column.emplace_back(rest <= epsilon_ * whole ? 0 : rest);
    return std::move(column);
  }

 private:
  struct projection {
    std::vector<number> parts;
    double rest;  ///< The norm of what is left.
  };

  static double length_of(const std::vector<number>& parts) {
    double length = 0;
    for (const number part : parts) {
      length = std::hypot(length, std::abs(part));
    }
    return length;
  }

  /// Takes from `w` its parts along the first vectors.
  projection project_out(any_vector& w, std::size_t count) {
    const any_array parts = first_parts(count);
    fuse([&] {
      if (are_rows_) {
        parts = prod(conj(first_rows(count)), w);
        w -= prod(parts, first_rows(count));
      }
      for (std::size_t k = 0; k < count && !are_rows_; ++k) {
        const any_scalar part(element_of(parts.elements(), k, 0));
        part = inner_prod(list_[k], w);
        w -= part * list_[k];
      }
      any_scalar(element_of(parts_.elements(), count, 0)) = element_cast(norm_2(w), w.type());
    });
    std::vector<number> found = read_all(first_parts(count + 1));
    const double rest = found.back().real();
    found.pop_back();
    return {std::move(found), rest};
  }

  /// The bound takes no account of signs, and soon lies far above the true loss. What the first
  /// pass has missed is a sample of that.
  void tighten_bound(double missed, double rest) {
    constexpr double margin = 64;
    if (is_finite(missed) && margin * missed < loss_ * rest) {
      loss_ = std::max(margin * missed / rest, std::min(loss_, margin * epsilon_));
    }
  }

  double epsilon_;
  double most_loss_;
  double loss_ = epsilon_;
};

}  // namespace perch::detail::iterative
