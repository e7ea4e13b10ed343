/// \file
/// The partial results of a reduction across a division. The host merges them, in the order of the
/// rows, so every member of a team gets the same bits whatever its device.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/backend/sequence.hpp>
#include <perch/evaluation/divided/division.hpp>
#include <perch/evaluation/host_copy.hpp>

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <type_traits>

namespace perch::detail {

/// A row for each piece that has rows, and a column for each element of the result.
class partial_results {
 public:
  /// \param own This process's, which are all still being computed.
  /// \param type One in which devices compute.
  partial_results(const sequence<tensor>& own, const division& leader, element_type type,
                  std::size_t size)
      : type_(type), row_bytes_(size * facts(type).bytes) {
    sequence<std::size_t> counts;
    std::size_t before = 0;
    for (const share& each : leader.members ? leader.shares : sequence<share>()) {
      before = each.device != nullptr ? rows_ : before;
      rows_ += counts.push_back(each.count != 0 ? 1 : 0);
    }
    rows_ = leader.members ? rows_ : own.size();
    bytes_.resize(rows_ * row_bytes_);
    for (const tensor& partial : own) {
      copy_to_host(partial, row(before++));
    }
    if (leader.members) {
      leader.members->complete(row(0), counts, row_bytes_);
    }
  }

  [[nodiscard]] std::size_t rows() const { return rows_; }

  [[nodiscard]] std::byte* row(std::size_t piece) {
    return reinterpret_cast<std::byte*>(bytes_.data()) + piece * row_bytes_;
  }

  template <class Number>
  [[nodiscard]] Number at(std::size_t piece, std::size_t column) const {
    Number value{};
    std::memcpy(&value, &bytes_[piece * row_bytes_ + column * sizeof value], sizeof value);
    return value;
  }

  /// Replaces the first row by what `how` makes of each column, and returns it.
  const std::byte* merge(reducer how) {
    with_number_type([&]<class Number>(Number merged) {
      for (std::size_t column = 0; column < row_bytes_ / sizeof merged; ++column) {
        merged = how == reducer::sum         ? sum<Number>(column)
                 : how == reducer::euclidean ? norm<Number>(column)
                                             : at<Number>(winner<Number>(how, column), column);
        std::memcpy(row(0) + column * sizeof merged, &merged, sizeof merged);
      }
    });
    return row(0);
  }

  /// The first row that has the least, or the greatest, value of a column.
  [[nodiscard]] std::size_t best_row(reducer how, std::size_t column) const {
    std::size_t best = 0;
    with_number_type([&]<class Number>(Number) { best = winner<Number>(how, column); });
    return best;
  }

 private:
  /// Complex numbers are only ever added, which goes part by part.
  template <class Action>
  void with_number_type(const Action& action) const {
    switch (type_) {
      case element_type::i32:
        return action(std::int32_t{});
      case element_type::u32:
        return action(std::uint32_t{});
      case element_type::i64:
        return action(std::int64_t{});
      case element_type::u64:
        return action(std::uint64_t{});
      default:
        return needs_double(type_) ? action(double{}) : action(float{});
    }
  }

  template <class Number>
  [[nodiscard]] Number sum(std::size_t column) const {
    using wide = std::conditional_t<std::integral<Number>, std::uint64_t, double>;
    wide total = 0;
    for (std::size_t piece = 0; piece < rows_; ++piece) {
      total += static_cast<wide>(at<Number>(piece, column));
    }
    return static_cast<Number>(total);
  }

  /// NaN beats every number, as it does in the kernels.
  template <class Number>
  [[nodiscard]] std::size_t winner(reducer how, std::size_t column) const {
    std::size_t best = 0;
    for (std::size_t piece = 0; piece < rows_; ++piece) {
      const auto value = at<Number>(piece, column);
      if (is_nan(static_cast<double>(value))) {
        return piece;
      }
      const auto to_beat = at<Number>(best, column);
      best = (how == reducer::min ? value < to_beat : value > to_beat) ? piece : best;
    }
    return best;
  }

  /// Scales by a power of two, so that no square leaves the range.
  template <class Number>
  [[nodiscard]] Number norm(std::size_t column) const {
    const auto largest = at<Number>(winner<Number>(reducer::max, column), column);
    if (!is_finite(static_cast<double>(largest)) || largest == 0) {
      return largest;
    }
    const int scale = std::ilogb(largest);
    double squares = 0;
    for (std::size_t piece = 0; piece < rows_; ++piece) {
      const double scaled = std::ldexp(static_cast<double>(at<Number>(piece, column)), -scale);
      squares += scaled * scaled;
    }
    return static_cast<Number>(std::ldexp(std::sqrt(squares), scale));
  }

  element_type type_;
  std::size_t row_bytes_;
  std::size_t rows_ = 0;
  std::string bytes_;
};

}  // namespace perch::detail
