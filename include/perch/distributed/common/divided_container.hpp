/// \file
/// What partitioned and distributed containers have in common.
#pragma once

#include <perch/container/elements.hpp>
#include <perch/evaluation/divided/spread.hpp>
#include <perch/evaluation/ownership.hpp>
#include <perch/evaluation/unfused.hpp>
#include <perch/expression/procedure.hpp>
#include <perch/view.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace perch::detail {

template <element T, int Rank>
class divided_container {
 public:
  using perch_operand = void;
  using value_type = T;
  using size_type = std::size_t;
  static constexpr int rank = Rank;

  /// The number of elements, in all parts together.
  [[nodiscard]] size_type size() const noexcept { return shape().size(); }
  [[nodiscard]] bool empty() const noexcept { return shape().empty(); }

  /// The number of rows.
  [[nodiscard]] size_type size1() const noexcept
    requires(Rank == 2)
  {
    return shape().rows;
  }

  /// The number of columns.
  [[nodiscard]] size_type size2() const noexcept
    requires(Rank == 2)
  {
    return shape().cols;
  }

  /// The device of this process's first part that has rows. Reductions leave their results there.
  [[nodiscard]] perch::device device() const { return perch::device(elements()->home()); }

  /// Sets every element to zero.
  void clear() {
    const std::shared_ptr<const row_blocks> own = elements();
    for (const tensor& block : own->blocks()) {
      if (block.data) {
        fill_with_zeros(block);
      }
    }
  }

  /// \cond
  [[nodiscard]] auto tree() const { return leaf_tree(procedure_call{elements(), type, shape()}); }
  friend std::shared_ptr<const row_blocks> blocks_of(const divided_container& self) {
    return self.elements();
  }
  /// \endcond

 protected:
  static constexpr tensor_type type{type_of<T>, Rank};

  static std::shared_ptr<row_blocks> allocate(division rows, std::size_t cols) {
    return std::make_shared<spreading<row_blocks>>(std::move(rows), cols, type);
  }

  void retire_blocks() const noexcept {
    if (blocks_) {
      std::for_each(blocks_->blocks().begin(), blocks_->blocks().end(), retire);
    }
  }

  void replace_blocks(std::shared_ptr<row_blocks> next) noexcept {
    retire_blocks();
    blocks_ = std::move(next);
  }

  void swap_blocks(divided_container& other) noexcept {
    if (blocks_ && other.blocks_) {
      note_unrepeatable("a swap of partitioned containers");
    }
    std::swap(blocks_, other.blocks_);
  }

  [[nodiscard]] window shape() const noexcept {
    return blocks_ ? blocks_->shape() : ownership::no_elements(type);
  }

  [[nodiscard]] std::shared_ptr<const row_blocks> elements() const {
    return blocks_ ? blocks_ : allocate({}, shape().cols);
  }

  template <perch::operand X>
  static void write(const row_blocks& target, const X& source) {
    statement work = right_side<T, Rank>(source);
    assign_divided(target, work);
  }

  /// The value of `source`, divided as `rows`.
  template <perch::operand X>
  static std::shared_ptr<row_blocks> evaluated(const X& source, division rows, std::size_t cols) {
    std::shared_ptr<row_blocks> made = allocate(std::move(rows), cols);
    write(*made, source);
    return made;
  }

  /// That of the leftmost divided operand whose rows are those of `source`, or else of any.
  template <perch::operand X>
  static std::optional<division> leading_division(const X& source) {
    statement work = right_side<T, Rank>(source);
    validate_divided(work, nullptr);
    const std::vector<const division*> found = divisions_of(work, work.root(), along::rows);
    if (!found.empty()) {
      return *found.front();
    }
    for (const node& each : work.nodes()) {
      if (const divided* const leaf = as_divided(each);
          leaf != nullptr && !leaf->rows().shares.empty()) {
        return leaf->rows();
      }
    }
    return std::nullopt;
  }

  std::shared_ptr<row_blocks> blocks_;  ///< Null while it is unbound.
};

/// The main diagonal of a square matrix, as an operand that is divided like its rows.
template <element T>
auto diagonal_by_blocks(const std::shared_ptr<const row_blocks>& a) {
  require_square(a->shape().rows, a->shape().cols, "diag");
  const tensor_type type{type_of<T>, 1};
  const auto diagonal = std::make_shared<const spreading<row_blocks>>(a->rows(), 1, type);
  for (std::size_t n = 0; const share& each : a->rows().shares) {
    if (each.device != nullptr && each.count != 0) {
      copy_elements(diagonal_of(a->blocks()[n], static_cast<std::ptrdiff_t>(each.first)),
                    diagonal->blocks()[n]);
    }
    ++n;
  }
  return as_expression<T, 1>(leaf_tree(procedure_call{diagonal, type, diagonal->shape()}));
}

/// A partitioned or distributed container.
template <class X>
concept divided_operand = perch::operand<X> && requires(const X& x) { blocks_of(x); };

}  // namespace perch::detail
