/// \file
/// Copies between the host and sparse matrices.
#pragma once

#include <perch/sparse/csr_arrays.hpp>
#include <perch/sparse/matrices.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace perch {

namespace detail {

/// A row on the host that maps columns to values, such as `std::map<unsigned, T>`.
template <class Row, class T>
concept mapped_row_of =
    std::integral<typename Row::key_type> && std::same_as<typename Row::mapped_type, T>;

/// Assembles entries into `a`, which must have the given shape if it has any.
template <sparse_matrix M, class Entries>
void copy_entries(std::size_t rows, std::size_t cols, M& a, const Entries& each_entry) {
  if ((a.size1() != 0 || a.size2() != 0) && (rows != a.size1() || cols != a.size2())) {
    fail<shape_error>({"cannot copy between ", describe_shape(2, rows, cols), " on the host and ",
                       describe_shape(2, a.size1(), a.size2())});
  }
  a = M(assemble<value_of<M>>(rows, cols, each_entry), a.device());
}

}  // namespace detail

/// Copies compressed rows to a matrix, which takes their shape and keeps its device.
template <sparse_matrix M, sparse_index Index>
void copy(const csr_arrays<detail::value_of<M>, Index>& host, M& a) {
  a = M(host, a.device());
}

/// Copies to compressed rows, which take the shape.
template <sparse_operand X, sparse_index Index>
void copy(const X& a, csr_arrays<detail::value_of<X>, Index>& host) {
  host = detail::download_rows<Index>(a);
}

/// Copies a map for each row. A matrix with no shape yet ends at the last column that has an entry.
template <sparse_matrix M, detail::mapped_row_of<detail::value_of<M>> Row>
void copy(const std::vector<Row>& rows, M& a) {
  const auto each_entry = [&](const auto& add) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (const auto& [column, value] : rows[i]) {
        add(i, static_cast<std::size_t>(column), value);
      }
    }
  };
  std::size_t cols = a.size2();
  if (a.size1() == 0 && cols == 0) {
    each_entry([&](std::size_t /*i*/, std::size_t j, const auto& /*value*/) {
      cols = std::max(cols, j + 1);
    });
  }
  detail::copy_entries(rows.size(), cols, a, each_entry);
}

/// Copies to a map for each row, and replaces what `rows` held.
template <sparse_operand X, detail::mapped_row_of<detail::value_of<X>> Row>
void copy(const X& a, std::vector<Row>& rows) {
  detail::require_host_room(a.size1(), sizeof(Row));
  std::vector<Row> made(a.size1());
  detail::for_each_entry(detail::download_rows<std::uint64_t>(a), [&](std::size_t i, std::size_t j,
                                                                      const auto& value) {
    made[i].emplace_hint(made[i].end(), static_cast<typename Row::key_type>(j), value);
  });
  rows.swap(made);
}

/// The same as `to = from`.
template <sparse_operand X, sparse_matrix M>
void copy(const X& from, M& to) {
  to = from;
}

}  // namespace perch
