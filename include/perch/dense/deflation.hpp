/// \file
/// Prepares one merge of divide and conquer. This is the part that is sequential, and its work is
/// only linear in the size of the block, after a sort, so the host does it.
#pragma once

#include <perch/evaluation/dense_launches.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

namespace perch::detail::dense {

/// The indices of the keys, from the least to the greatest.
inline std::vector<std::uint32_t> rising_order(const std::vector<double>& keys) {
  std::vector<std::uint32_t> order(keys.size());
  for (std::uint32_t index = 0; index < order.size(); ++index) {
    order[index] = index;
  }
  std::sort(order.begin(), order.end(),
            [&](std::uint32_t a, std::uint32_t b) { return keys[a] < keys[b]; });
  return order;
}

/// A value of one half of a block, and the weight with which its vector is coupled to the other.
struct pole {
  double value;
  double weight;
  std::uint32_t source;
};

/// Sets aside the values that a merge leaves as they are: those with a negligible weight, and one
/// of each two that are close, after a rotation has moved all their weight to the other.
///
/// For eigenvalues the block is `diag(values) + weights trans(weights)`. For singular values it is
/// the row of weights over `diag(values)`, and each half ends with a null vector.
class deflation {
 public:
  /// \param entries The block's part of the plan. Each has its `first`, `middle` and `end`.
  /// \param values Gets the value at each position, as deflation left it.
  /// \param epsilon Of the precision in which the device merges.
  deflation(std::span<merge_entry<double>> entries, std::span<double> values, double epsilon)
      : entries_(entries), values_(values), free_end_(entries.size()), tolerance_(4 * epsilon) {}

  /// \return The scale of the poles in the plan.
  double run(std::vector<pole> poles, bool singular) {
    const std::size_t top = entries_[0].middle - entries_[0].first;
    const double norm = normalize(poles, singular);
    if (singular) {
      rotate(poles.back(), poles[top - 1], true);
      kept_.push_back(poles[top - 1]);
      poles.pop_back();
      poles.erase(poles.begin() + static_cast<std::ptrdiff_t>(top - 1));
    }
    std::vector<double> keys(poles.size());
    for (std::size_t at = 0; at < poles.size(); ++at) {
      keys[at] = poles[at].value;
    }

    const std::size_t fixed = kept_.size();
    for (const std::uint32_t index : rising_order(keys)) {
      pole& next = poles[index];
      if (std::abs(next.weight) * (singular ? 1 : norm) <= tolerance_) {
        set_aside(next, next.source, 1, 0);
        continue;
      }
      if (kept_.size() > fixed && rotate(kept_.back(), next, false)) {
        kept_.pop_back();
      }
      kept_.push_back(next);
    }
    if (singular) {
      separate_from_zero();
    }

    for (std::size_t at = 0; at < entries_.size(); ++at) {
      entries_[at].poles_end = entries_[at].first + static_cast<std::uint32_t>(kept_.size());
      if (at < kept_.size()) {
        place(at, kept_[at]);
      }
    }
    return scale_;
  }

 private:
  /// Scales the block to about one, by a power of two. \return The norm of the weights then.
  double normalize(std::vector<pole>& poles, bool singular) {
    double largest = 0;
    double squares = 0;
    for (const pole& each : poles) {
      largest = std::max({largest, std::abs(each.value), singular ? std::abs(each.weight) : 0});
      squares += singular ? 0 : each.weight * each.weight;
    }
    largest = std::max({largest, squares, std::numeric_limits<double>::min()});
    const double root = std::ldexp(1.0, static_cast<int>(std::floor(std::logb(largest) / 2)));
    scale_ = root * root;
    for (pole& each : poles) {
      each.value /= scale_;
      each.weight /= singular ? scale_ : root;
    }
    return std::sqrt(squares) / root;
  }

  /// Moves the weight of `from` to `to`, if that changes the matrix negligibly or `always`.
  bool rotate(pole from, pole& to, bool always) {
    const double length = std::hypot(from.weight, to.weight);
    // Smaller weights are negligible, and may have lost the digits that give their angle.
    const bool has_angle = length > std::numeric_limits<double>::min() / tolerance_;
    const double cosine = has_angle ? to.weight / length : 1;
    const double sine = has_angle ? from.weight / length : 0;
    const double gap = to.value - from.value;
    if (!always && std::abs(gap * cosine * sine) > tolerance_) {
      return false;
    }
    from.value += gap * sine * sine;
    to.value -= gap * sine * sine;
    to.weight = length;
    set_aside(from, to.source, cosine, sine);
    return true;
  }

  /// The pole at zero cannot be deflated beside others, so it gets a weight and a distance from
  /// them that the secular equation can resolve.
  void separate_from_zero() {
    pole& zero = kept_.front();
    if (kept_.size() == 1) {
      set_aside({zero.weight, 0, zero.source}, zero.source, 1, 0);
      kept_.clear();
      return;
    }
    zero.weight = std::max(zero.weight, tolerance_);
    kept_[1].value = std::max(kept_[1].value, tolerance_ / 2);
  }

  void set_aside(const pole& each, std::uint32_t partner, double cosine, double sine) {
    merge_entry<double>& entry = place(--free_end_, each);
    entry.partner = partner;
    entry.cosine = cosine;
    entry.sine = sine;
  }

  merge_entry<double>& place(std::size_t at, const pole& each) {
    values_[at] = each.value * scale_;
    entries_[at].pole = each.value;
    entries_[at].weight = each.weight;
    entries_[at].source = each.source;
    return entries_[at];
  }

  std::span<merge_entry<double>> entries_;
  std::span<double> values_;
  std::size_t free_end_;
  double tolerance_;
  std::vector<pole> kept_;
  double scale_ = 1;
};

}  // namespace perch::detail::dense
