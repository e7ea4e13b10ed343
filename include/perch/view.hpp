/// \file
/// Views: parts of a container that stand wherever a container can, and share its storage.
#pragma once

#include <perch/backend/hide_macros.hpp>

#include <perch/container/elements.hpp>
#include <perch/container/iterator.hpp>
#include <perch/container/slice.hpp>
#include <perch/evaluation/ownership.hpp>

#include <concepts>
#include <cstddef>
#include <type_traits>
#include <utility>

namespace perch {

namespace detail {

/// The element type of a view of `X`: const unless `X` can be written.
template <class X>
using viewed = std::conditional_t<writable_operand<X>, value_of<X>, const value_of<X>>;

template <class X>
using layout_of = typename std::remove_cvref_t<X>::layout_type;

}  // namespace detail

/// Some elements of a container. With a const `T` they are read-only. Copying a view gives another
/// view of the same elements, and assigning to one writes them.
template <class T, int Rank, layout Layout = row_major>
  requires element<std::remove_const_t<T>> && (Rank == 1 || Rank == 2)
class view : public detail::elements<std::remove_const_t<T>, Rank, Layout> {
  using base = detail::elements<std::remove_const_t<T>, Rank, Layout>;
  static constexpr bool writable = !std::is_const_v<T>;

  template <class X>
  static constexpr bool can_view =
      X::rank == Rank && std::same_as<detail::value_of<X>, std::remove_const_t<T>> &&
      std::same_as<detail::layout_of<X>, Layout>;

 public:
  using iterator = vector_iterator<T>;
  using reference = typename iterator::reference;

  /// \cond
  explicit view(detail::tensor part) noexcept : base(std::move(part)) {}
  /// \endcond

  /// All of a container or view.
  template <stored_operand X>
    requires can_view<std::remove_cvref_t<X>> && (writable_operand<X> || !writable) &&
             (!std::same_as<std::remove_cvref_t<X>, view>)
  view(X&& whole) : base(tensor_of(whole)) {}  // NOLINT(bugprone-forwarding-reference-overload)

  /// The same as `project(whole, part)`.
  template <stored_operand X>
    requires(Rank == 1 && std::convertible_to<X, view>)
  view(X&& whole, const slice& part) : base(detail::part_of(tensor_of(whole), part, range(0, 1))) {}

  /// The same as `project(whole, rows, cols)`.
  template <stored_operand X>
    requires(Rank == 2 && std::convertible_to<X, view>)
  view(X&& whole, const slice& rows, const slice& cols)
      : base(detail::part_of(tensor_of(whole), rows, cols)) {}

  view(const view&) = default;
  ~view() = default;

  // NOLINTBEGIN(misc-unconventional-assign-operator, *-self-assignment, modernize-use-nodiscard)
  const view& operator=(const view& source) const { return operator= <view>(source); }

  /// Evaluates `source` on the container's device, and returns without waiting for it.
  template <operand X>
  const view& operator=(const X& source) const {
    static_assert(writable, "perch: a view of a const container is read-only");
    detail::statement work = detail::right_side<std::remove_const_t<T>, Rank>(source);
    detail::assign_elements(this->tensor_, work);
    return *this;
  }

  /// The same for a sparse matrix or expression.
  template <detail::has_dense_form X>
  const view& operator=(const X& sparse) const {
    return *this = to_dense(sparse);
  }
  // NOLINTEND(misc-unconventional-assign-operator, *-self-assignment, modernize-use-nodiscard)

  /// Sets every element to zero.
  void clear() const
    requires writable
  {
    detail::fill_with_zeros(this->tensor_);
  }

  reference operator()(std::size_t i, std::size_t j) const
    requires(Rank == 2)
  {
    return this->element_at(i, j);
  }

  reference operator()(std::size_t i) const
    requires(Rank == 1)
  {
    return this->element_at(i, 0);
  }

  reference operator[](std::size_t i) const
    requires(Rank == 1)
  {
    return this->element_at(i, 0);
  }

  [[nodiscard]] iterator begin() const
    requires(Rank == 1)
  {
    return {this->tensor_, 0};
  }

  [[nodiscard]] iterator end() const
    requires(Rank == 1)
  {
    return {this->tensor_, this->size()};
  }
};

template <class T>
using vector_view = view<T, 1>;

template <class T, layout Layout = row_major>
using matrix_view = view<T, 2, Layout>;

/// \name ViennaCL's names for the views of a container type
/// \{
template <vector_operand V>
using vector_range = vector_view<detail::viewed<V>>;

template <vector_operand V>
using vector_slice = vector_range<V>;

template <matrix_operand M>
using matrix_range = matrix_view<detail::viewed<M>, detail::layout_of<M>>;

template <matrix_operand M>
using matrix_slice = matrix_range<M>;
/// \}

inline namespace linalg {

/// The elements of a vector at a range or slice.
template <vector_operand V>
  requires stored_operand<V>
[[nodiscard]] vector_range<V> project(V&& x, const slice& part) {
  return {x, part};
}

/// The elements of a matrix at a range or slice of its rows, and one of its columns.
template <matrix_operand M>
  requires stored_operand<M>
[[nodiscard]] matrix_range<M> project(M&& a, const slice& rows, const slice& cols) {
  return {a, rows, cols};
}

template <matrix_operand M>
  requires stored_operand<M>
[[nodiscard]] vector_view<detail::viewed<M>> row(M&& a, std::size_t i) {
  const detail::tensor& whole = tensor_of(a);
  detail::check_line("row", i, whole.at.rows, whole);
  return vector_view<detail::viewed<M>>(
      detail::line_of(whole, i, 0, whole.at.cols, whole.at.across));
}

template <matrix_operand M>
  requires stored_operand<M>
[[nodiscard]] vector_view<detail::viewed<M>> column(M&& a, std::size_t j) {
  const detail::tensor& whole = tensor_of(a);
  detail::check_line("column", j, whole.at.cols, whole);
  return vector_view<detail::viewed<M>>(detail::line_of(whole, 0, j, whole.at.rows, whole.at.down));
}

/// Diagonal `k` of a matrix: the main one for 0, and above it for positive `k`.
template <matrix_operand M>
  requires stored_operand<M>
[[nodiscard]] vector_view<detail::viewed<M>> diag(M&& a, std::ptrdiff_t k = 0) {
  return vector_view<detail::viewed<M>>(detail::diagonal_of(tensor_of(a), k));
}

}  // namespace linalg
}  // namespace perch

#include <perch/backend/restore_macros.hpp>
