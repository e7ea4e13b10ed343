/// \file
/// Renumbering the unknowns of a sparse matrix, so that its entries lie near the diagonal.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/sparse/operand.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace perch {
namespace detail {

/// Which nodes are joined. The values mean nothing.
using adjacency = csr_arrays<char>;

/// The nodes in reverse Cuthill-McKee order. An entry joins two nodes both ways.
PERCH_DECL std::vector<std::uint32_t> reverse_cuthill_mckee_order(const adjacency& entries);

PERCH_DECL adjacency adjacency_of(const sparse_pattern& a);

/// The place of each node in an order.
template <std::integral Index>
std::vector<Index> new_numbers(const std::vector<std::uint32_t>& order) {
  std::vector<Index> numbers(order.size());
  for (std::size_t place = 0; place < order.size(); ++place) {
    numbers[order[place]] = static_cast<Index>(place);
  }
  return numbers;
}

}  // namespace detail

/// Asks `reorder` for reverse Cuthill-McKee.
struct cuthill_mckee_tag {};

inline namespace linalg {

/// The old number of each new row and column, for `permute` and `gather`, on the device of `a`.
/// The search runs on the host, over the pattern of `a` and of its transpose.
template <sparse_operand X>
[[nodiscard]] vector<std::uint32_t> reverse_cuthill_mckee(const X& a) {
  return detail::as_vector<std::uint32_t>(detail::uploaded(
      detail::reverse_cuthill_mckee_order(detail::adjacency_of(*by_rows(a).pattern)), a.device()));
}

/// ViennaCL's form, for a map for each row. It gives the inverse: the new number of each old node.
template <class Row>
  requires std::integral<typename Row::key_type>
[[nodiscard]] std::vector<typename Row::key_type> reorder(const std::vector<Row>& rows,
                                                          cuthill_mckee_tag /*method*/) {
  const auto each_entry = [&](const auto& add) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (const auto& entry : rows[i]) {
        add(i, static_cast<std::size_t>(entry.first), char());
      }
    }
  };
  return detail::new_numbers<typename Row::key_type>(detail::reverse_cuthill_mckee_order(
      detail::assemble<char>(rows.size(), rows.size(), each_entry)));
}

/// The same for a sparse matrix on a device.
template <sparse_operand X>
[[nodiscard]] std::vector<std::uint32_t> reorder(const X& a, cuthill_mckee_tag /*method*/) {
  return detail::new_numbers<std::uint32_t>(
      detail::reverse_cuthill_mckee_order(detail::adjacency_of(*by_rows(a).pattern)));
}

}  // namespace linalg
}  // namespace perch
