/// \file
/// The product of two sparse matrices.
#pragma once

#include <perch/sparse/device_arrays.hpp>
#include <perch/sparse/expression.hpp>
#include <perch/sparse/pattern.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace perch {
namespace detail {

/// Compressed rows, which may leave out an entry by giving it the column `UINT32_MAX`.
struct factor_arrays {
  tensor starts;
  tensor columns;
  tensor values;
};

/// Rows of the product with more than `least` and up to `most` entries, and who works on them.
struct row_class {
  std::size_t least;
  std::size_t most;
  std::size_t team;

  /// Of a worker's hash table, as in `kernels/sparse_multiply.cl`.
  [[nodiscard]] std::size_t slots() const {
    return 2 * std::bit_ceil(std::max<std::size_t>(most, 2));
  }

  /// Enough workers to fill the device, unless their tables would take too much memory.
  [[nodiscard]] grid workers(std::size_t rows, const capabilities& can) const {
    constexpr std::size_t most_slots = std::size_t{1} << 24;
    const std::size_t wanted = can.compute_units * (can.is_cpu ? 8 : 1024 / team);
    const std::size_t count =
        std::clamp<std::size_t>(most_slots / slots(), 1, std::min(wanted, rows));
    return team == 1 ? grid_for(count, can, 1) : grid{count, team};
  }

  [[nodiscard]] std::size_t table_size(const grid& over) const {
    return slots() * over.groups * (team == 1 ? over.group_size : 1);
  }
};

/// Calls `visit` with each class that has rows. Longer rows get larger teams.
template <class Sizes, class Visitor>
void for_each_row_class(const Sizes& sizes, const capabilities& can, const Visitor& visit) {
  constexpr std::size_t longest = std::size_t{1} << 30;
  constexpr std::array<row_class, 3> classes{{{0, 64, 1}, {64, 2048, 32}, {2048, SIZE_MAX, 256}}};
  for (const row_class& limits : classes) {
    std::size_t most = 0;
    for (const std::size_t size : sizes) {
      most = std::max(most, size <= limits.most ? size : 0);
    }
    if (most > longest) {
      fail<shape_error>({"a row of this sparse product could have ", most,
                         " entries, and the most is ", longest});
    }
    if (most > limits.least) {
      visit(row_class{limits.least, most, can.is_cpu ? 1 : std::min(limits.team, can.group_size)});
    }
  }
}

/// Waits twice, for the sizes of the rows.
template <sparse_element T, std::same_as<std::uint32_t> Index = std::uint32_t>
stored_rows<T> multiply(const factor_arrays& a, const factor_arrays& b, std::size_t rows,
                        std::size_t cols, device place) {
  const capabilities& can = context_of(place).link.can;
  const auto run = [&](const char* kernel, const row_class& taken, const tensor& sizes,
                       const auto&... others) {
    const grid over = taken.workers(rows, can);
    routines(place, {families::sparse_multiply, type_of<T>, taken.team > 1})
        .run(kernel, over, rows, taken.least, taken.most, sizes,
             output{new_indices(taken.table_size(over), place)}, a.starts, a.columns, b.starts,
             b.columns, others...);
  };

  const tensor bounds = new_indices(rows, place);
  const tensor counts = new_indices(rows, place);
  routines(place, {families::sparse_multiply, type_of<T>})
      .for_each("bound_rows", rows, cols, a.starts, a.columns, b.starts, b.columns, output{bounds},
                output{counts});
  std::vector<Index> sizes = downloaded<Index>(bounds);
  for_each_row_class(sizes, can, [&](const row_class& taken) {
    run("count_rows", taken, bounds, output{counts});
  });

  copy_to_host(counts, sizes.data());
  std::vector<Index> starts(rows + 1);
  std::size_t nnz = 0;
  for (std::size_t i = 0; i < rows; ++i) {
    starts[i + 1] = static_cast<Index>(nnz += sizes[i]);
  }
  check_fits<Index>(nnz, "entries of a sparse product");

  const tensor row_starts = uploaded(starts, place);
  const tensor columns = new_indices(nnz, place);
  const tensor values = new_array<T>(nnz, place);
  for_each_row_class(sizes, can, [&](const row_class& taken) {
    run("fill_rows", taken, counts, a.values, b.values,
        output{new_array<T>(taken.table_size(taken.workers(rows, can)), place)}, row_starts,
        output{columns}, output{values});
  });
  return {make_pattern(cols, starts, row_starts, columns), as_vector<T>(values)};
}

template <sparse_operand X>
factor_arrays as_factor(const X& a, device place) {
  if constexpr (lazy_product<X>) {
    return as_factor(snapshot(a, place).expression(), place);
  } else {
    a.pattern->require_narrow("a product of sparse matrices");
    return {a.pattern->starts, a.pattern->columns, in_array(a.entries, place)};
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
    return detail::multiply<value_type>(detail::as_factor(self.left, place),
                                        detail::as_factor(self.right, place), self.size1(),
                                        self.size2(), place);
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
