/// \file
/// The product of two sparse matrices.
#pragma once

#include <perch/sparse/device_arrays.hpp>
#include <perch/sparse/expression.hpp>
#include <perch/sparse/pattern.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>

namespace perch {
namespace detail {

/// Compressed rows, which may leave out an entry by giving it the column `UINT32_MAX`.
struct factor_arrays {
  std::size_t rows;
  std::size_t cols;
  tensor starts;
  tensor columns;
  tensor values;
};

/// Waits twice, for the sizes of the rows.
template <solver_element T>
factor_arrays multiply(const factor_arrays& a, const factor_arrays& b, device place);

/// Cuts a product into tiles, on the host.
template <solver_element T, std::same_as<std::uint32_t> Index = std::uint32_t>
stored_rows<T> as_matrix(const factor_arrays& product) {
  return {make_pattern(product.cols, downloaded<Index>(product.starts), product.starts,
                       product.columns),
          as_vector<T>(product.values)};
}

template <sparse_operand X>
factor_arrays as_factor(const X& a, device place) {
  if constexpr (lazy_product<X>) {
    return multiply<value_of<X>>(as_factor(a.left, place), as_factor(a.right, place), place);
  } else {
    const sparse_pattern& pattern = *a.pattern;
    pattern.require_narrow("a product of sparse matrices");
    return {pattern.rows, pattern.cols, pattern.starts, pattern.columns,
            in_array(a.entries, place)};
  }
}

/// A sparse operand in a form that shares its storage, and so can be kept by value.
template <sparse_operand X>
auto shared_factor(const X& a) {
  if constexpr (lazy_product<X>) {
    return a;
  } else {
    return by_rows(a);
  }
}

}  // namespace detail

/// The product of two sparse matrices, computed when it is assigned. Spell its type `auto`.
template <sparse_operand Left, sparse_operand Right>
class sparse_product {
 public:
  using perch_sparse_operand = void;
  using value_type = detail::value_of<Left>;

  [[nodiscard]] std::size_t size1() const noexcept { return left.size1(); }
  [[nodiscard]] std::size_t size2() const noexcept { return right.size2(); }
  [[nodiscard]] perch::device device() const { return left.device(); }

  /// \cond
  sparse_product(Left first, Right second) : left(std::move(first)), right(std::move(second)) {}

  friend detail::stored_rows<value_type> multiply_on(const sparse_product& self,
                                                     perch::device place) {
    return detail::as_matrix<value_type>(detail::as_factor(self, place));
  }

  friend auto by_rows(const sparse_product& self) {
    return multiply_on(self, self.device()).expression();
  }

  Left left;
  Right right;
  /// \endcond
};

inline namespace linalg {

/// A sparse matrix times another. Its assignment waits, to learn the size of the result, which has
/// an entry wherever two stored entries meet.
template <sparse_operand A, sparse_operand B>
[[nodiscard]] auto prod(const A& a, const B& b) {
  static_assert(std::same_as<detail::value_of<A>, detail::value_of<B>>,
                "perch: the sparse factors have different element types");
  if (a.size2() != b.size1()) {
    detail::fail<shape_error>({"cannot multiply ", detail::describe_shape(2, a.size1(), a.size2()),
                               " by ", detail::describe_shape(2, b.size1(), b.size2())});
  }
  return sparse_product<decltype(detail::shared_factor(a)), decltype(detail::shared_factor(b))>(
      detail::shared_factor(a), detail::shared_factor(b));
}

}  // namespace linalg
}  // namespace perch
