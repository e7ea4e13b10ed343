/// \file
/// Vectors and matrices in blocks of rows over the ranks of a communicator.
#pragma once

#include <perch/copy.hpp>
#include <perch/distributed/common/divided_container.hpp>
#include <perch/distributed/common/divided_copy.hpp>
#include <perch/distributed/mpi/communicator.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace perch {

/// A vector or a row-major matrix of which each rank holds some rows, on its device. It stands in
/// expressions like any container, and every rank runs the same statements on it. An ordinary
/// container in such a statement counts as one of which each rank has a whole copy.
template <element T, int Rank>
  requires(Rank == 1 || Rank == 2)
class distributed : public detail::divided_container<T, Rank> {
  using base = detail::divided_container<T, Rank>;

 public:
  /// Unbound: takes the shape of what is first assigned, and the distribution of its leftmost
  /// operand, or an even one if that has other rows.
  distributed() = default;

  /// Zeros.
  explicit distributed(const mpi::distribution& rows)
    requires(Rank == 1)
      : rows_(rows) {
    set_to_zeros(1);
  }

  /// Zeros, in rows of `cols`.
  distributed(const mpi::distribution& rows, std::size_t cols)
    requires(Rank == 2)
      : rows_(rows) {
    team_of(rows.communicator())->require_same(cols, "the number of columns");
    set_to_zeros(cols);
  }

  /// The value of `source`, of which each rank evaluates its own rows.
  template <operand X>
    requires(X::rank == Rank)
  distributed(const X& source, const mpi::distribution& rows) : rows_(rows) {
    std::size_t cols = 1;
    if constexpr (Rank == 2) {
      rows.communicator().agree([&] { cols = source.size2(); });
      team_of(rows.communicator())->require_same(cols, "the number of columns");
    }
    this->replace_blocks(evaluated_in(source, rows, cols));
  }

  /// The value of `source`, distributed like its leftmost operand.
  template <operand X>
    requires(X::rank == Rank && !stored_operand<X>)
  distributed(const X& source) {
    *this = source;
  }

  /// A deep copy.
  distributed(const distributed& other) : base(), rows_(other.rows_) { *this = other; }

  /// Leaves `other` unbound.
  distributed(distributed&& other) noexcept { swap(other); }
  ~distributed() = default;

  /// Keeps its own distribution, unless the shapes differ.
  distributed& operator=(const distributed& other) {
    if (this->blocks_ && this->shape() == other.shape()) {
      base::write(*this->blocks_, other);
    } else {
      this->replace_blocks(
          other.blocks_ ? evaluated_in(other, other.distribution(), other.shape().cols) : nullptr);
      rows_ = other.rows_;
    }
    return *this;
  }

  distributed& operator=(distributed&& other) noexcept {
    distributed taken(std::move(other));
    this->replace_blocks(nullptr);
    swap(taken);
    return *this;
  }

  /// Enqueues this rank's rows of `source` on its device.
  template <operand X>
  distributed& operator=(const X& source) {
    if (this->blocks_) {
      base::write(*this->blocks_, source);
    } else {
      distributed(source, distribution_of(source)).swap(*this);
    }
    return *this;
  }

  [[nodiscard]] const mpi::distribution& distribution() const {
    if (!rows_) {
      detail::fail<error>({"this distributed container has no distribution yet"});
    }
    return *rows_;
  }

  /// This rank's rows, as an ordinary view. Using it involves no other rank.
  [[nodiscard]] view<T, Rank> local() { return view<T, Rank>(own_block()); }
  [[nodiscard]] view<const T, Rank> local() const { return view<const T, Rank>(own_block()); }

  void swap(distributed& other) noexcept {
    this->swap_blocks(other);
    std::swap(rows_, other.rows_);
  }

  friend void swap(distributed& a, distributed& b) noexcept { a.swap(b); }

 private:
  template <operand X>
  static mpi::distribution distribution_of(const X& source) {
    const std::optional<detail::division> rows = base::leading_division(source);
    if (!rows || !rows->origin) {
      detail::fail<shape_error>(
          {"no operand is distributed, so construct the left side with a distribution first"});
    }
    const std::size_t size = detail::shape_of(source).rows;
    return size == rows->rows() ? mpi::distribution(*rows)
                                : mpi::distribution(size, mpi::communicator(*rows));
  }

  static auto allocate_in(const mpi::distribution& rows, std::size_t cols) {
    std::shared_ptr<detail::row_blocks> made;
    detail::agreed(division_of(rows).members.get(),
                   [&] { made = base::allocate(division_of(rows), cols); });
    return made;
  }

  template <operand X>
  static auto evaluated_in(const X& source, const mpi::distribution& rows, std::size_t cols) {
    auto made = allocate_in(rows, cols);
    base::write(*made, source);
    return made;
  }

  void set_to_zeros(std::size_t cols) {
    this->replace_blocks(allocate_in(distribution(), cols));
    this->clear();
  }

  [[nodiscard]] const detail::tensor& own_block() const {
    const std::size_t own = division_of(distribution()).home();
    return this->blocks_->blocks()[own];
  }

  std::optional<mpi::distribution> rows_;
};

template <element T>
using distributed_vector = distributed<T, 1>;

template <element T>
using distributed_matrix = distributed<T, 2>;

inline namespace linalg {

/// The main diagonal of a square matrix, distributed like its rows.
template <element T>
[[nodiscard]] distributed_vector<T> diag(const distributed_matrix<T>& a) {
  return detail::diagonal_by_blocks<T>(blocks_of(a));
}

}  // namespace linalg

namespace detail {

/// How many elements of a distributed container travel between this rank and each other.
struct rooted_counts {
  template <element T, int Rank>
  rooted_counts(const distributed<T, Rank>& x, std::size_t host_size, int root) {
    const mpi::distribution& rows = x.distribution();
    const mpi::communicator& ranks = rows.communicator();
    const window shape = blocks_of(x)->shape();
    team_of(ranks)->require_same(static_cast<std::uint64_t>(root), "the root");
    ranks.agree([&] {
      static_cast<void>(rows.rows_of(root));
      if (ranks.rank() == root) {
        check_host_size(host_size, {nullptr, shape, {type_of<T>, Rank}});
      }
    });
    for (int rank = 0; rank < ranks.size(); ++rank) {
      whole.push_back(ranks.rank() == root ? rows.rows_of(rank).size() * shape.cols : 0);
      own.push_back(rank == root ? x.local().size() : 0);
    }
  }

  std::vector<std::size_t> whole;  ///< Of the root's range on the host.
  std::vector<std::size_t> own;    ///< Of this rank's rows.
};

}  // namespace detail

namespace mpi {

/// Deals out a contiguous range on rank `root`, a matrix row by row. Other ranks' are ignored.
template <class Host, element T, int Rank>
  requires host_range_of<const Host, T>
void scatter(const Host& host, distributed<T, Rank>& x, int root = 0) {
  const detail::rooted_counts counts(x, std::size(host), root);
  std::vector<T> own(x.local().size());
  team_of(x.distribution().communicator())
      ->exchange(reinterpret_cast<const std::byte*>(std::data(host)), counts.whole,
                 reinterpret_cast<std::byte*>(own.data()), counts.own, sizeof(T));
  perch::copy(own, x.local());
}

/// Collects all rows in a contiguous range on rank `root`. Other ranks' are left alone.
template <element T, int Rank, class Host>
  requires writable_host_range_of<Host, T>
void gather(const distributed<T, Rank>& x, Host&& host, int root = 0) {
  const detail::rooted_counts counts(x, std::size(host), root);
  std::vector<T> own(x.local().size());
  x.distribution().communicator().agree([&] { perch::copy(x.local(), own); });
  team_of(x.distribution().communicator())
      ->exchange(reinterpret_cast<const std::byte*>(own.data()), counts.own,
                 reinterpret_cast<std::byte*>(std::data(host)), counts.whole, sizeof(T));
}

}  // namespace mpi
}  // namespace perch
