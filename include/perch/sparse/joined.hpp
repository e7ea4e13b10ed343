/// \file
/// A sparse matrix made of blocks.
#pragma once

#include <perch/sparse/operand.hpp>
#include <perch/sparse/plans.hpp>
#include <perch/view.hpp>

#include <concepts>
#include <cstddef>
#include <functional>
#include <optional>
#include <utility>
#include <vector>

namespace perch {
namespace detail {

/// A block's pattern, and what writes its entries to some elements.
struct resolved_block {
  shared_pattern pattern;
  std::function<void(const tensor&)> write;
};

/// A sparse operand of any type, or none.
struct any_block {
  std::size_t rows = 0;
  std::size_t cols = 0;
  std::function<device_context*()> home = {};
  std::function<resolved_block(device)> resolve = {};
};

/// Blocks that have been checked to fit together.
class block_grid {
 public:
  /// \throws shape_error unless they do.
  PERCH_DECL explicit block_grid(std::vector<std::vector<any_block>> blocks);

  [[nodiscard]] std::size_t rows() const { return row_starts_.back(); }
  [[nodiscard]] std::size_t cols() const { return column_starts_.back(); }
  [[nodiscard]] PERCH_DECL device_context* leftmost_device() const;

  /// The pattern, and the entries of the blocks one after another, which the plan picks from.
  [[nodiscard]] PERCH_DECL std::pair<shared_plan, procedure_call> joined(element_type type,
                                                                         device place) const;

 private:
  std::vector<std::vector<any_block>> blocks_;
  std::vector<std::size_t> row_starts_;
  std::vector<std::size_t> column_starts_;
};

}  // namespace detail

/// An argument of `bmat`: a sparse matrix or expression, or `{}` for a block without entries.
template <solver_element T>
class sparse_block {
 public:
  sparse_block() = default;

  /// Shares the storage of `a`, as an expression does.
  template <sparse_operand X>
    requires std::same_as<detail::value_of<X>, T>
  sparse_block(const X& a) : block_{a.size1(), a.size2()} {
    const auto kept = detail::kept_operand(a);
    block_.home = [kept] { return detail::leftmost_device(kept); };
    block_.resolve = [kept](device place) {
      const auto rows = detail::rows_on(kept, place);
      return detail::resolved_block{
          rows.pattern,
          [entries = rows.entries](const detail::tensor& part) { vector_view<T>{part} = entries; }};
    };
  }

  /// \cond
  operator const detail::any_block&() const noexcept { return block_; }
  /// \endcond

 private:
  detail::any_block block_;
};

inline namespace linalg {

/// The matrix that consists of rows of blocks, as in `bmat<double>({{A, trans(B)}, {B, {}}})`.
/// \throws shape_error if the blocks do not line up, or a row or column of them is all `{}`.
template <solver_element T>
[[nodiscard]] auto bmat(const std::vector<std::vector<sparse_block<T>>>& blocks) {
  std::vector<std::vector<detail::any_block>> untyped;
  untyped.reserve(blocks.size());
  for (const std::vector<sparse_block<T>>& row : blocks) {
    untyped.emplace_back(row.begin(), row.end());
  }
  const detail::block_grid grid(std::move(untyped));
  const auto rule = [](device place, const detail::block_grid& all) {
    const auto [plan, entries] = all.joined(detail::type_of<T>, place);
    return detail::taken(plan, detail::as_expression<T, 1>(detail::leaf_tree(entries)));
  };
  return detail::make_formula<T>(grid.rows(), grid.cols(), rule, grid);
}

}  // namespace linalg
}  // namespace perch
