/// \file
/// The product of two sparse matrices.
#pragma once

#include <perch/algorithms.hpp>
#include <perch/reductions.hpp>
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

/// The rows of a product whose bound is above `least` and up to `most`, and who works on them.
struct row_class {
  std::size_t least;
  std::size_t most;
  std::size_t team;
};

/// The hash tables for a class of rows, as `kernels/sparse/multiply.cl` has them, and their
/// workers: enough to fill the device, unless the tables would take too much memory.
struct row_tables {
  row_tables(const row_class& taken, std::size_t rows, std::size_t longest, const capabilities& can)
      : team(can.is_cpu ? 1 : std::min(taken.team, can.group_size)),
        pitch(2 * std::bit_ceil(std::clamp<std::size_t>(longest, 2, taken.most))) {
    constexpr std::size_t most_slots = std::size_t{1} << 24;
    const std::size_t wanted = can.compute_units * (can.is_cpu ? 8 : team == 1 ? 512 : 1024 / team);
    const std::size_t count =
        std::clamp<std::size_t>(most_slots / pitch, 1, std::min(wanted, rows));
    workers = team == 1 ? grid_for(count, can, 1) : grid{count, team};
    slots = pitch * workers.groups * workers.group_size / team;
  }

  std::size_t team;
  std::size_t pitch;
  std::size_t slots;
  grid workers;
};

inline constexpr std::size_t longest_product_row = std::size_t{1} << 30;

/// Rows that take more work get larger teams.
inline constexpr std::array<row_class, 3> row_classes{
    {{0, 64, 1}, {64, 2048, 32}, {2048, longest_product_row, 256}}};

/// Waits twice, for the sizes of the rows.
template <solver_element T, std::same_as<std::uint32_t> Index = std::uint32_t>
factor_arrays multiply(const factor_arrays& a, const factor_arrays& b, device place) {
  const std::size_t rows = a.rows;
  // Each has one more element than there are rows, which is zero.
  const tensor bounds = new_indices(rows + 1, place);
  const tensor counts = new_indices(rows + 1, place);
  sparse_kernels(place, families::sparse_multiply, type_of<T>)
      .for_each("bound_rows", rows + 1, b.cols, a.starts, a.columns, b.starts, b.columns,
                output{bounds}, output{counts});
  const Index highest_bound = max(as_operand<Index>(bounds));
  if (highest_bound > longest_product_row) {
    fail<shape_error>({"a row of this sparse product could have ", highest_bound,
                       " entries, and the most is ", longest_product_row});
  }
  const auto for_each_class = [&](std::size_t longest, const auto& launch_on) {
    for (const row_class& taken : row_classes) {
      if (highest_bound > taken.least) {
        const row_tables tables(taken, rows, longest, context_of(place).link.can);
        const sparse_kernels kernels(place, families::sparse_multiply, type_of<T>, tables.team > 1);
        launch_on(tables, [&](const char* kernel, const auto&... others) {
          kernels.run(kernel, tables.workers, rows, taken.least, taken.most, bounds, tables.pitch,
                      output{new_indices(tables.slots, place)}, a.starts, a.columns, b.starts,
                      b.columns, others...);
        });
      }
    }
  };
  for_each_class(highest_bound, [&](const row_tables& /*tables*/, const auto& run) {
    run("count_rows", output{counts});
  });

  const vector<Index> starts(make_scan(as_operand<Index>(counts), true));
  const scalar<Index> longest = max(as_operand<Index>(counts));
  const std::uint64_t nnz = sum(cast_elements<std::uint64_t>(as_operand<Index>(counts)));
  check_fits<Index>(nnz, "entries of a sparse product");

  factor_arrays made{rows, b.cols, tensor_of(starts), new_indices(nnz, place),
                     new_array<T>(nnz, place)};
  for_each_class(Index{longest}, [&](const row_tables& tables, const auto& run) {
    run("fill_rows", a.values, b.values, output{new_array<T>(tables.slots, place)}, made.starts,
        output{made.columns}, output{made.values});
  });
  return made;
}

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
