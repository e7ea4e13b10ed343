/// \file
/// What can stand for a sparse matrix, and how each is brought into the form of compressed rows.
#pragma once

#include <perch/expression.hpp>
#include <perch/expression/procedure.hpp>
#include <perch/sparse/device_arrays.hpp>
#include <perch/sparse/pattern.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

namespace perch {

/// A sparse matrix or expression. It has a `value_type`, `size1()`, `size2()` and `device()`.
template <class X>
concept sparse_operand = requires { typename std::remove_cvref_t<X>::perch_sparse_operand; };

/// A sparse matrix that is not stored, such as a transpose. It shares the storage of its operands,
/// and reads their values as they are when it is used. Spell its type `auto`.
template <vector_operand Entries>
class sparse_expression {
 public:
  using perch_sparse_operand = void;
  using value_type = detail::value_of<Entries>;

  [[nodiscard]] std::size_t size1() const noexcept { return pattern->rows; }
  [[nodiscard]] std::size_t size2() const noexcept { return pattern->cols; }
  [[nodiscard]] std::size_t nnz() const noexcept { return pattern->nnz; }
  [[nodiscard]] perch::device device() const { return pattern->home(); }

  /// \cond
  sparse_expression(detail::shared_pattern compressed_rows, Entries in_order)
      : pattern(std::move(compressed_rows)), entries(std::move(in_order)) {}

  /// Every sparse operand has this function, which gives it in the form of compressed rows.
  friend const sparse_expression& by_rows(const sparse_expression& self) { return self; }

  detail::shared_pattern pattern;
  Entries entries;
  /// \endcond
};

namespace detail {

/// A sparse operand whose pattern is found on the device of the statement that uses it.
template <class X>
concept deferred_sparse = requires(const X& x, device place) { x.rows_on(place); };

/// The product of two sparse operands, `left` and `right`.
template <class X>
concept lazy_product = requires(const X& x) { x.left; };

/// An operand in a form that shares its storage, and so can be kept by value.
template <class X>
auto kept_operand(const X& x) {
  if constexpr (perch::operand<X>) {
    return shared_operand(x);
  } else if constexpr (sparse_operand<X> && !deferred_sparse<X>) {
    return by_rows(x);
  } else {
    return x;
  }
}

/// A sparse operand as a `sparse_expression`, for a statement on `place`. Others stay as they are.
template <class X>
auto rows_on(const X& x, device place) {
  if constexpr (deferred_sparse<X>) {
    return x.rows_on(place);
  } else {
    return kept_operand(x);
  }
}

/// The device of a statement's leftmost vector or matrix, or null if it has none.
PERCH_DECL device_context* device_of_arrays(const statement& work);

/// The device of an operand's leftmost container, or null if it has none.
template <class X>
device_context* leftmost_device(const X& x) {
  if constexpr (requires { x.leftmost_device(); }) {
    return x.leftmost_device();
  } else if constexpr (sparse_operand<X>) {
    return &context_of(x.device());
  } else if constexpr (perch::operand<X>) {
    return device_of_arrays(lowered(x));
  } else {
    return nullptr;
  }
}

/// The same, or else the default device.
template <class X>
device device_for(const X& x) {
  device_context* const found = leftmost_device(x);
  return found != nullptr ? device(*found) : default_device();
}

}  // namespace detail

/// A sparse matrix whose pattern follows from those of its operands, such as a sum. That is found
/// when it is first used, on the device of the left side. Spell its type `auto`.
template <solver_element T, class Rule, class... Operands>
class sparse_formula {
 public:
  using perch_sparse_operand = void;
  using value_type = T;

  [[nodiscard]] std::size_t size1() const noexcept { return rows_; }
  [[nodiscard]] std::size_t size2() const noexcept { return cols_; }

  /// Finds the pattern.
  [[nodiscard]] std::size_t nnz() const { return by_rows(*this).nnz(); }

  /// That of the leftmost container.
  [[nodiscard]] perch::device device() const { return detail::device_for(*this); }

  /// \cond
  sparse_formula(std::size_t rows, std::size_t cols, Rule rule, Operands... operands)
      : rows_(rows), cols_(cols), rule_(std::move(rule)), operands_(std::move(operands)...) {}

  [[nodiscard]] auto rows_on(perch::device place) const {
    return std::apply(
        [&](const Operands&... each) { return rule_(place, detail::rows_on(each, place)...); },
        operands_);
  }

  [[nodiscard]] detail::device_context* leftmost_device() const {
    return std::apply(
        [](const Operands&... each) {
          detail::device_context* found = nullptr;
          ((found = found != nullptr ? found : detail::leftmost_device(each)), ...);
          return found;
        },
        operands_);
  }

  friend auto by_rows(const sparse_formula& self) { return self.rows_on(self.device()); }
  /// \endcond

 private:
  std::size_t rows_;
  std::size_t cols_;
  Rule rule_;
  std::tuple<Operands...> operands_;
};

namespace detail {

/// \param rule Takes a device and the operands, the sparse ones by rows, and gives a
///        `sparse_expression`.
template <solver_element T, class Rule, class... Xs>
auto make_formula(std::size_t rows, std::size_t cols, Rule rule, const Xs&... operands) {
  return sparse_formula<T, Rule, decltype(kept_operand(operands))...>(rows, cols, std::move(rule),
                                                                      kept_operand(operands)...);
}

/// The same pattern with other values.
/// \param change Takes a vector of entries, and gives another. It holds what it needs by value.
template <sparse_operand X, class Change>
auto with_entries(const X& a, const Change& change) {
  const auto rule = [change](device /*place*/, const auto& rows) {
    return sparse_expression(rows.pattern, change(rows.entries));
  };
  if constexpr (deferred_sparse<X>) {
    using Changed = decltype(change(as_operand<value_of<X>>(no_indices())));
    return make_formula<value_of<Changed>>(a.size1(), a.size2(), rule, a);
  } else {
    return rule(a.device(), by_rows(a));
  }
}

/// A pattern with values of its own.
template <solver_element T>
struct stored_rows {
  shared_pattern pattern;
  vector<T> values;

  [[nodiscard]] auto expression() const {
    return sparse_expression(pattern, shared_operand(values));
  }
};

/// The value of a sparse operand as it is now. The pattern may be shared, and on another device.
template <sparse_operand X>
stored_rows<value_of<X>> snapshot(const X& a, device place) {
  const auto rows = rows_on(a, place);
  return {unplanned(rows.pattern), {rows.entries, place}};
}

/// The values of an expression in an array: its own if it has one, and else a new one.
template <vector_operand Entries>
tensor in_array(const Entries& entries, device place) {
  if constexpr (std::same_as<Entries, decltype(as_operand<value_of<Entries>>(no_indices()))>) {
    return leaf_of(entries.tree());
  } else {
    return tensor_of(vector<value_of<Entries>>(entries, place));
  }
}

template <solver_element T, sparse_index Index>
csr_arrays<T, Index> download_arrays(const sparse_pattern& pattern, const tensor& values);

template <sparse_index Index = std::uint32_t, sparse_operand X>
csr_arrays<value_of<X>, Index> download_rows(const X& a) {
  const auto& rows = by_rows(a);
  return download_arrays<value_of<X>, Index>(*rows.pattern, in_array(rows.entries, rows.device()));
}

}  // namespace detail
}  // namespace perch
