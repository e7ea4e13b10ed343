/// \file
/// The patterns that follow from others, such as that of a sum.
///
/// A plan is such a pattern, with the position of each of its entries among those of the operands.
/// The values are then an ordinary expression. Making a plan waits. Asking for it again finds it,
/// for as long as it lives: in an expression, in a matrix that was assigned one, or among the last
/// few plans of its leftmost operand.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/operations/sparse/entries.hpp>
#include <perch/container/slice.hpp>
#include <perch/sparse/operand.hpp>
#include <perch/sparse/pattern.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

namespace perch::detail {

/// Which of an operand's entries each entry of a pattern takes.
struct entry_map {
  const operation* how = &operations::pick_in_place;
  tensor positions = no_indices();
};

template <vector_operand Entries>
auto entries_at(const Entries& entries, const entry_map& map) {
  return make_node<value_of<Entries>, 1>({map.how}, entries, as_operand(map.positions));
}

struct sparse_plan : sparse_pattern {
  entry_map first;
  entry_map second;
  tensor run_starts = no_indices();  ///< Of an assembly: each entry's run of `first.positions`.

  std::vector<std::size_t> key;
  std::vector<std::shared_ptr<pattern_identity>> operands;
  std::vector<shared_pattern> planned_operands;
};

using shared_plan = std::shared_ptr<const sparse_plan>;

/// The matrix of a plan that has one operand.
template <vector_operand Entries>
auto taken(const shared_plan& plan, const Entries& entries) {
  return sparse_expression(plan, entries_at(entries, plan->first));
}

/// The entries of an assembly, each of which is the sum of its run of terms.
template <vector_operand Terms>
auto assembled(const sparse_plan& plan, const Terms& terms) {
  return make_node<value_of<Terms>, 1>({plan.first.how}, terms, as_operand(plan.first.positions),
                                       as_operand(plan.run_starts));
}

/// Gives each entry the element for its column.
inline entry_map columns_of(const sparse_pattern& a) {
  a.require_narrow("sparse algebra");
  return {&operations::pick_all, a.columns};
}

/// \throws shape_error if it is too large.
PERCH_DECL std::size_t kronecker_extent(std::size_t first, std::size_t second);

/// Some rows or columns: those in a list of integers if there is one, and else a slice.
struct line_choice {
  slice lines;
  std::optional<tensor> list = {};

  [[nodiscard]] std::size_t size() const { return list ? list->at.rows : lines.size(); }
};

/// Where a block lies in a larger matrix.
struct placed_pattern {
  shared_pattern pattern;
  std::size_t first_row;
  std::size_t first_column;
};

// Each plan is made on `place`.

PERCH_DECL shared_plan plan_union(const shared_pattern& a, const shared_pattern& b, device place);
PERCH_DECL shared_plan plan_intersection(const shared_pattern& a, const shared_pattern& b,
                                         device place);
PERCH_DECL shared_plan plan_kronecker(const shared_pattern& a, const shared_pattern& b,
                                      device place);

/// The same pattern, with the row of each entry as its `first` map.
PERCH_DECL shared_plan plan_entry_rows(const shared_pattern& a, device place);

/// The entries on the diagonals from `lowest` to `highest`.
PERCH_DECL shared_plan plan_band(const shared_pattern& a, std::ptrdiff_t lowest,
                                 std::ptrdiff_t highest, device place);

/// \throws shape_error for a row or column out of range.
PERCH_DECL shared_plan plan_part(const shared_pattern& a, const line_choice& rows,
                                 const line_choice& cols, device place);

/// Diagonal `k`, whose entries are those of a vector.
PERCH_DECL shared_plan plan_diagonal(std::size_t rows, std::size_t cols, std::ptrdiff_t k,
                                     device place);

/// The entries of `a` where the vector that is the statement's last node is not zero or, without
/// `a`, the elements of such a matrix. It depends on values, and so is made anew each time.
PERCH_DECL shared_plan plan_nonzeros(const shared_pattern& a, statement work, device place);

/// Coordinates in any order, which may repeat. Without `rows`, they all lie in the one row.
/// \throws shape_error for an index out of range.
PERCH_DECL shared_plan plan_assembly(std::size_t row_count, std::size_t column_count,
                                     const std::optional<tensor>& rows, const tensor& columns,
                                     device place);

/// Blocks that do not overlap. Its operand is their entries, one block after another.
PERCH_DECL shared_plan plan_joined(std::size_t rows, std::size_t cols,
                                   const std::vector<placed_pattern>& blocks, device place);

/// The blocks of `size` by `size` in which `a` has an entry.
PERCH_DECL shared_plan plan_blocks(const shared_pattern& a, std::size_t size, device place);

}  // namespace perch::detail
