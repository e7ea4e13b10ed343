/// \file
/// What containers and views have in common: a shape, a device and elements.
#pragma once

#include <perch/device.hpp>
#include <perch/evaluation/host_copy.hpp>
#include <perch/evaluation/ownership.hpp>
#include <perch/evaluation/tensor.hpp>
#include <perch/expression.hpp>

#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace perch {

/// The layout in which each row is contiguous.
struct row_major {};

/// The layout in which each column is contiguous.
struct column_major {};

template <class L>
concept layout = std::same_as<L, row_major> || std::same_as<L, column_major>;

/// One element on a device. Each read or write is a copy of its own, and waits.
template <element T>
class element_reference {
 public:
  using perch_element = T;

  /// \cond
  explicit element_reference(detail::tensor one) : one_(std::move(one)) {}
  /// \endcond
  element_reference(const element_reference&) = default;
  ~element_reference() = default;

  operator T() const { return detail::read_element<T>(one_); }

  /// A `half` or `bfloat16` converts straight to float too.
  operator float() const
    requires(!std::same_as<T, detail::working_of<T>>)
  {
    return this->operator T();
  }

  element_reference& operator=(T value) {
    detail::copy_from_host(&value, one_);
    return *this;
  }

  element_reference& operator=(const element_reference& other) {  // NOLINT(*-self-assignment)
    *this = static_cast<T>(other);
    return *this;
  }

  element_reference& operator+=(T value) {
    return *this = static_cast<T>(static_cast<T>(*this) + value);
  }
  element_reference& operator-=(T value) {
    return *this = static_cast<T>(static_cast<T>(*this) - value);
  }
  element_reference& operator*=(T value) {
    return *this = static_cast<T>(static_cast<T>(*this) * value);
  }
  element_reference& operator/=(T value) {
    return *this = static_cast<T>(static_cast<T>(*this) / value);
  }

 private:
  detail::tensor one_;
};

namespace detail {

inline tensor element_of(const tensor& whole, std::size_t i, std::size_t j) {
  const window& at = whole.at;
  if (i >= at.rows || j >= at.cols) {
    fail<shape_error>({"index ", whole.type.rank == 2 ? join({"(", i, ", ", j, ")"}) : join({i}),
                       " is out of range for ", whole.shape()});
  }
  return {whole.data, {at.offset + i * at.down + j * at.across, 1, 1}, {whole.type.element}};
}

/// The right side of an assignment to elements of type `T` and the given rank.
template <element T, int Rank, perch::operand X>
statement right_side(const X& source) {
  static_assert(X::rank == Rank, "perch: the two sides must both be matrices, vectors or scalars");
  return lowered(as_argument<T>(source));
}

/// The base of containers and views.
template <element T, int Rank, layout Layout>
class elements {
 public:
  using perch_operand = void;
  using value_type = T;
  using cpu_value_type = T;
  using size_type = std::size_t;
  using layout_type = Layout;
  static constexpr int rank = Rank;

  /// The number of elements.
  [[nodiscard]] size_type size() const noexcept { return tensor_.at.size(); }
  [[nodiscard]] bool empty() const noexcept { return tensor_.at.empty(); }

  /// The number of rows.
  [[nodiscard]] size_type size1() const noexcept
    requires(Rank == 2)
  {
    return tensor_.at.rows;
  }

  /// The number of columns.
  [[nodiscard]] size_type size2() const noexcept
    requires(Rank == 2)
  {
    return tensor_.at.cols;
  }

  /// The owner, on which assignments to these elements run. For an unbound container, the default.
  [[nodiscard]] perch::device device() const { return perch::device(tensor_.device()); }

  /// Whether `place` holds current data: as the owner, or in a replica.
  [[nodiscard]] bool resident_on(perch::device place) const {
    return is_resident(tensor_, context_of(place));
  }

  /// Starts making a replica on `place`.
  completion prefetch(perch::device place) const {  // NOLINT(modernize-use-nodiscard)
    return start_prefetch(tensor_, context_of(place));
  }

  /// \cond
  friend const tensor& tensor_of(const elements& self) noexcept { return self.tensor_; }
  /// \endcond

 protected:
  static constexpr tensor_type type{type_of<T>, Rank, std::same_as<Layout, column_major>};

  explicit elements(tensor content) noexcept : tensor_(std::move(content)) {}

  [[nodiscard]] element_reference<T> element_at(size_type i, size_type j) const {
    return element_reference<T>(element_of(tensor_, i, j));
  }

  tensor tensor_;
};

}  // namespace detail

/// \cond
#define PERCH_COMPOUND(symbol)                     \
  template <detail::assignable_operand X, class Y> \
    requires element_arguments<X, Y>               \
  X&& operator symbol##=(X && x, const Y & y) {    \
    x = x symbol y;                                \
    return std::forward<X>(x);                     \
  }
/// \endcond

PERCH_COMPOUND(+)
PERCH_COMPOUND(-)
PERCH_COMPOUND(*)
PERCH_COMPOUND(/)
PERCH_COMPOUND(%)

#undef PERCH_COMPOUND

}  // namespace perch
