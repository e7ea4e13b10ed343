/// \file
/// Vectors and matrices in blocks of rows over several devices.
#pragma once

#include <perch/distributed/common/divided_container.hpp>
#include <perch/distributed/common/divided_copy.hpp>
#include <perch/distributed/partitioned/partition.hpp>

#include <cstddef>
#include <optional>
#include <utility>
#include <vector>

namespace perch {

/// A vector or a row-major matrix whose rows lie on several devices. It stands in expressions like
/// any container, and each part of an assignment to it runs on the device that owns that part.
template <element T, int Rank>
  requires(Rank == 1 || Rank == 2)
class partitioned : public detail::divided_container<T, Rank> {
  using base = detail::divided_container<T, Rank>;

 public:
  /// Unbound: takes the shape of what is first assigned, and the shares of its leftmost operand.
  partitioned() = default;

  /// `size` zeros.
  partitioned(std::size_t size, const perch::partition& shares)
    requires(Rank == 1)
      : shares_(shares) {
    set_to_zeros(size, 1);
  }

  /// `rows` by `cols` zeros.
  partitioned(std::size_t rows, std::size_t cols, const perch::partition& shares)
    requires(Rank == 2)
      : shares_(shares) {
    set_to_zeros(rows, cols);
  }

  /// The value of `source`, each part of which is evaluated on its own device.
  template <operand X>
    requires(X::rank == Rank)
  partitioned(const X& source, const perch::partition& shares) : shares_(shares) {
    this->replace_blocks(evaluated_in(source, shares));
  }

  /// The value of `source`, partitioned like its leftmost operand that is.
  template <operand X>
    requires(X::rank == Rank && !stored_operand<X>)
  partitioned(const X& source) {
    *this = source;
  }

  /// A deep copy, on the same devices.
  partitioned(const partitioned& other) : base() { *this = other; }
  partitioned(partitioned&& other) noexcept { swap(other); }
  ~partitioned() = default;

  /// Takes the elements and shape of `other`, and keeps its own partition.
  partitioned& operator=(const partitioned& other) {
    if (this != &other) {
      copy_whole(other);
    }
    return *this;
  }

  /// Takes the storage, shape and partition of `other`, and leaves it unbound.
  partitioned& operator=(partitioned&& other) noexcept {
    partitioned taken(std::move(other));
    this->replace_blocks(nullptr);
    swap(taken);
    return *this;
  }

  /// Enqueues each part of `source` on its device, and returns without waiting for them.
  template <operand X>
  partitioned& operator=(const X& source) {
    if (!this->blocks_) {
      bind_to(source);
    } else if constexpr (requires { ownership_of(source); }) {
      copy_whole(source);
    } else {
      base::write(*this->blocks_, source);
    }
    return *this;
  }

  /// The devices and their weights. For an unbound container, the default device.
  [[nodiscard]] perch::partition partition() const {
    return shares_ ? *shares_ : perch::partition{default_device()};
  }

  /// Moves the rows to new shares, which needs room for both meanwhile. Expressions follow, and
  /// views of parts keep the old elements. If it throws, nothing has changed.
  void rebalance(perch::partition shares) {
    const auto moved = evaluated_in(*this, shares);
    if (this->blocks_) {
      this->retire_blocks();
      this->blocks_->swap(*moved);
    } else {
      this->replace_blocks(moved);
    }
    shares_ = std::move(shares);
  }

  /// One for each device, and more where a share is larger than the device's largest buffer.
  [[nodiscard]] std::size_t part_count() const noexcept {
    return this->blocks_ ? this->blocks_->blocks().size() : 0;
  }

  /// Which rows of the whole a part has.
  [[nodiscard]] range part_rows(std::size_t index) const {
    const std::size_t valid = checked(index);
    const detail::share& own = this->blocks_->rows().shares[valid];
    return {own.first, own.end()};
  }

  /// A part, as an ordinary view on its device.
  [[nodiscard]] view<T, Rank> part(std::size_t index) { return view<T, Rank>(block(index)); }
  [[nodiscard]] view<const T, Rank> part(std::size_t index) const {
    return view<const T, Rank>(block(index));
  }

  void swap(partitioned& other) noexcept {
    this->swap_blocks(other);
    std::swap(shares_, other.shares_);
  }

  friend void swap(partitioned& a, partitioned& b) noexcept { a.swap(b); }

 private:
  static detail::division divided_as(const perch::partition& shares, std::size_t rows,
                                     std::size_t cols) {
    detail::checked_bytes(base::type, rows, cols);
    return divide(shares, rows, cols * sizeof(T));
  }

  template <operand X>
  static auto evaluated_in(const X& source, const perch::partition& shares) {
    const detail::window at = detail::shape_of(source);
    return base::evaluated(source, divided_as(shares, at.rows, at.cols), at.cols);
  }

  void set_to_zeros(std::size_t rows, std::size_t cols) {
    this->replace_blocks(base::allocate(divided_as(partition(), rows, cols), cols));
    this->clear();
  }

  template <operand X>
  void copy_whole(const X& source) {
    const detail::window at = detail::shape_of(source);
    if (this->blocks_ && at.rows == this->shape().rows && at.cols == this->shape().cols) {
      base::write(*this->blocks_, source);
    } else if (shares_) {
      this->replace_blocks(evaluated_in(source, *shares_));
    } else if constexpr (std::same_as<X, partitioned>) {
      this->replace_blocks(source.shares_ ? evaluated_in(source, *source.shares_) : nullptr);
      shares_ = source.shares_;
    }
  }

  /// Shares the rows as the leading operand's are, or else leaves them on the leftmost's device.
  template <operand X>
  void bind_to(const X& source) {
    std::vector<perch::device> members;
    std::vector<double> weights;
    if (const std::optional<detail::division> rows = base::leading_division(source);
        rows && !rows->members) {
      const bool is_empty = rows->rows() == 0;
      for (const detail::share& each : rows->shares) {
        members.emplace_back(*each.device);
        weights.push_back(is_empty ? 1 : static_cast<double>(each.count));
      }
    }
    const perch::partition shares = members.empty() ? perch::partition{detail::home_of(source)}
                                                    : perch::partition(members, weights);
    this->replace_blocks(evaluated_in(source, shares));
    shares_ = shares;
  }

  [[nodiscard]] std::size_t checked(std::size_t index) const {
    if (index >= part_count()) {
      detail::fail<shape_error>({"part ", index, " is out of range for ", part_count(), " parts"});
    }
    return index;
  }

  [[nodiscard]] const detail::tensor& block(std::size_t index) const {
    const std::size_t valid = checked(index);
    return this->blocks_->blocks()[valid];
  }

  std::optional<perch::partition> shares_;
};

template <element T>
using partitioned_vector = partitioned<T, 1>;

template <element T>
using partitioned_matrix = partitioned<T, 2>;

inline namespace linalg {

/// The main diagonal of a square matrix, partitioned like its rows.
template <element T>
[[nodiscard]] partitioned_vector<T> diag(const partitioned_matrix<T>& a) {
  return detail::diagonal_by_blocks<T>(blocks_of(a));
}

}  // namespace linalg
}  // namespace perch
