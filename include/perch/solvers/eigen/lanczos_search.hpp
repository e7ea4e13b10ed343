/// \file
/// The Lanczos iteration with thick restarts, and the locking that finds repeated eigenvalues.
#pragma once

#include <perch/fuse.hpp>
#include <perch/solvers/basis.hpp>
#include <perch/solvers/eigen/lanczos.hpp>
#include <perch/solvers/eigen/small_symmetric.hpp>
#include <perch/solvers/scaled_operator.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

namespace perch::detail::iterative {

/// A Krylov space holds one eigenvector for each eigenvalue, however often that is repeated. So the
/// search goes in rounds. Each starts from new noise, stays orthogonal to the pairs that are locked
/// so far, and locks whatever beats them.
template <std::floating_point Real>
class lanczos_search {
 public:
  struct locked_pair {
    double value;
    tensor vector;
  };

  /// \param goal For the residuals, relative to the norm of the matrix.
  lanczos_search(scaled_operator& a, const any_vector& like, const lanczos_settings& settings,
                 double goal)
      : a_(a),
        settings_(settings),
        goal_(goal),
        w_(like.like()),
        v_(like.like()),
        most_active_(
            std::min(std::max(settings.krylov_size, 2 * settings.wanted + 2), like.size())),
        basis_(like, std::min(most_active_ + settings.wanted, like.size()), 0.9) {}

  /// From the greatest eigenvalue down.
  [[nodiscard]] const std::vector<locked_pair>& locked() const { return locked_; }

  /// The greatest size of a Ritz value so far.
  [[nodiscard]] double matrix_norm() const { return matrix_norm_; }

  [[nodiscard]] std::size_t steps() const { return steps_; }
  [[nodiscard]] bool has_steps_left() const {
    return steps_ < settings_.most_steps && steps_ - round_start_ < settings_.most_steps_in_round;
  }

  /// Locks as many pairs as are wanted.
  /// \return Whether they seem to have converged with none missing, before the steps ran out.
  bool complete() {
    while (true) {
      const bool has_converged = run_round();
      const bool has_spanned_all = locked_.size() + active() == w_.size();
      const std::size_t count = entrants();
      lock(count);
      if (!has_converged) {
        return false;
      }
      round_start_ = steps_;
      // Copies of the least value would change nothing, and a round that finds no copy of a greater
      // one shows that there is none.
      if (has_spanned_all || count == 0 || !exceeds(ritz_.front().value, locked_.back().value)) {
        return true;
      }
      if (!has_steps_left()) {
        return false;
      }
    }
  }

  /// Gives up some pairs, and starts the next round from their sum.
  /// \param numbers In ascending order.
  void unlock(const std::vector<std::size_t>& numbers) {
    w_.clear();
    for (std::size_t n = numbers.size(); n-- > 0;) {
      w_ += any_expression(locked_[numbers[n]].vector);
      locked_.erase(locked_.begin() + static_cast<std::ptrdiff_t>(numbers[n]));
    }
    rest_ = real_value(norm_2(w_));
  }

 private:
  /// The vectors of the basis that follow the locked ones.
  [[nodiscard]] std::size_t active() const {
    return std::min(most_active_, w_.size() - locked_.size());
  }

  [[nodiscard]] bool exceeds(double a, double b) const {
    return a >
           b + std::max(goal_, 16 * double{std::numeric_limits<Real>::epsilon()}) * matrix_norm_;
  }

  /// How many of the round's Ritz values are among the greatest, with the locked ones.
  [[nodiscard]] std::size_t entrants() const {
    std::size_t count = 0;
    for (; count < std::min(settings_.wanted, ritz_.size()); ++count) {
      const std::size_t place = settings_.wanted - 1 - count;
      if (place < locked_.size() && !exceeds(ritz_[count].value, locked_[place].value)) {
        break;
      }
    }
    return count;
  }

  /// \return Whether its entrants converged, or it showed that there are none.
  bool run_round() {
    for (std::size_t k = 0; k < locked_.size(); ++k) {
      basis_.store(k, v_, any_expression(locked_[k].vector));
    }
    // Noise has a part of about 1 / sqrt(size) along a vector, and this little once in a million.
    const double unlikely_part = 1e-6 / std::sqrt(static_cast<double>(w_.size()));
    double hidden_part = 1;
    projected_ = small_symmetric<double>(active());
    for (std::size_t kept = 0;; kept = restart()) {
      extend(kept);
      const std::size_t count = entrants();
      hidden_part *= count == 0 ? hidden_ratio(kept) : 1;
      if (have_converged(std::max<std::size_t>(count, 1)) ||
          (count == 0 && hidden_part <= unlikely_part)) {
        return true;
      }
      if (!has_steps_left()) {
        return false;
      }
    }
  }

  /// Fills the active vectors from `first` on. Where they span an invariant subspace, noise goes
  /// on.
  void extend(std::size_t first) {
    for (std::size_t k = first; k < active(); ++k, ++steps_) {
      const std::size_t before = locked_.size() + k;
      while (rest_ == 0) {
        w_ = noise(w_.type(), w_.size(), seed_++);
        rest_ = before == 0 ? real_value(norm_2(w_)) : std::real(orthogonalize(before).back());
      }
      fuse([&] {
        basis_.store(before, v_, w_ / rest_);
        w_ = prod(a_, v_);
      });
      const std::vector<number> column = orthogonalize(before + 1);
      rest_ = std::real(column.back());
      projected_.set(k, k, std::real(column[before]));
      if (k + 1 < active()) {
        projected_.set(k + 1, k, rest_);
      }
    }
    ritz_ = std::exchange(projected_, small_symmetric<double>(active())).eigenpairs();
    matrix_norm_ = std::max({matrix_norm_, ritz_.front().value, -ritz_.back().value});
  }

  std::vector<number> orthogonalize(std::size_t count) {
    std::vector<number> column = basis_.orthogonalize(w_, count);
    if (column.empty()) {
      fail<numerical_error>({"the Lanczos method met an infinity or NaN"});
    }
    return column;
  }

  /// By the estimates of their residuals, which leave room for the rounding in the true ones.
  [[nodiscard]] bool have_converged(std::size_t count) const {
    double largest = 0;
    for (std::size_t k = 0; k < count; ++k) {
      largest = std::max(largest, std::abs(rest_ * ritz_[k].vector.back()));
    }
    return locked_.size() + active() == w_.size() || largest <= goal_ / 2 * matrix_norm_;
  }

  /// Suppose that an eigenvector is still hidden, for the least locked value whose copy would
  /// matter. The recurrence gives its part in active vector `first` over that in the next to come,
  /// which is at most 1. This soon rules it out, where the Ritz values may take long to converge.
  [[nodiscard]] double hidden_ratio(std::size_t first) const {
    const auto copied = std::find_if(locked_.rbegin(), locked_.rend(), [&](const auto& pair) {
      return exceeds(pair.value, locked_.back().value);
    });
    if (copied == locked_.rend()) {
      return 0;
    }
    double ratio = 0;
    for (const eigenpair<double>& pair : ritz_) {
      ratio += pair.vector[first] * pair.vector.back() / (copied->value - pair.value);
    }
    return std::abs(rest_ * ratio);
  }

  /// Sets `v_` to it.
  void form_ritz_vector(std::size_t k) {
    std::vector<number> weights(locked_.size());
    for (const double weight : ritz_[k].vector) {
      weights.emplace_back(weight);
    }
    basis_.combine(weights, v_);
  }

  /// Keeps the best Ritz vectors, to all of which the next vector is coupled.
  std::size_t restart() {
    const std::size_t sought = std::max<std::size_t>(entrants(), 1);
    const std::size_t kept = sought + (active() - sought) / 4;
    std::vector<tensor> best;
    for (std::size_t k = 0; k < kept; ++k) {
      form_ritz_vector(k);
      best.push_back(evaluated(v_).elements());
    }
    for (std::size_t k = 0; k < kept; ++k) {
      basis_.store(locked_.size() + k, v_, any_expression(best[k]));
      projected_.set(k, k, ritz_[k].value);
      projected_.set(kept, k, rest_ * ritz_[k].vector.back());
    }
    return kept;
  }

  /// Locks the first Ritz pairs in place of the least, and ends the round.
  void lock(std::size_t count) {
    std::vector<locked_pair> pairs;
    for (std::size_t k = 0; k < count; ++k) {
      form_ritz_vector(k);
      pairs.push_back({ritz_[k].value, evaluated(v_ / evaluated(norm_2(v_))).elements()});
    }
    for (std::size_t k = 0; k + count < settings_.wanted; ++k) {
      pairs.push_back(std::move(locked_[k]));
    }
    std::sort(pairs.begin(), pairs.end(),
              [](const auto& a, const auto& b) { return a.value > b.value; });
    locked_ = std::move(pairs);
    rest_ = 0;
  }

  scaled_operator& a_;
  lanczos_settings settings_;
  double goal_;
  any_vector w_;     ///< What the last product has beyond the basis,
  double rest_ = 0;  ///< and its norm.
  any_vector v_;
  std::size_t most_active_;
  orthonormal_basis basis_;
  small_symmetric<double> projected_{0};
  std::vector<eigenpair<double>> ritz_;
  std::vector<locked_pair> locked_;
  double matrix_norm_ = 0;
  std::size_t steps_ = 0;
  std::size_t round_start_ = 0;
  std::uint64_t seed_ = 0;
};

}  // namespace perch::detail::iterative
