/// \file
/// Matrix Market files, to and from dense and sparse types alike.
#pragma once

#include <perch/backend/os/memory.hpp>
#include <perch/io/dense_access.hpp>
#include <perch/io/market_header.hpp>
#include <perch/io/market_reader.hpp>
#include <perch/io/market_writer.hpp>
#include <perch/sparse.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace perch {
namespace detail {

// Each kind of matrix has a `read_market_into` and a `write_market_from`. They are found through
// their arguments, so a header for another library can add its own.

struct market_output {
  const std::string& path;
  const io::write_options& options;
};

/// A row of ViennaCL's sparse matrix for the host, such as a `std::map<unsigned, T>`.
template <class Row>
concept row_map =
    element<typename Row::mapped_type> && mapped_row_of<Row, typename Row::mapped_type>;

/// An array needs no default limit, since its values are read before room is made for it.
template <writable_operand X>
  requires array_operand<X>
void read_market_into(X& x, market_parser& file, const io::read_options& options) {
  using T = value_of<X>;
  const window shape =
      shape_from_file<X::rank>(file.file().path(), file.header().rows, file.header().cols);
  if (file.header().format == io::format::coordinate || options.max_bytes) {
    check_claim(file, options, shape.size(), sizeof(T));
  }
  const market_entries<T> entries = distinct_entries<T>(file);
  write_reshaping(x, shape, [&](const tensor& elements) {
    copy_from_host(dense_values(file, entries, elements.type.column_major).data(), elements);
  });
}

template <element T, sparse_index Index>
void read_market_into(csr_arrays<T, Index>& a, market_parser& file,
                      const io::read_options& options) {
  a = read_csr<T, Index>(file, options);
}

/// Repeats are summed only later, so the choice of indices allows for every entry and its mirror.
template <sparse_matrix M>
void read_market_into(M& a, market_parser& file, const io::read_options& options) {
  check_empty_rows(file, options);
  require_room_for_rows(file.header().rows, file.header().cols, a.device());
  if (file.header().entries < UINT32_MAX / 2) {
    copy(read_csr<value_of<M>, std::uint32_t>(file, options), a);
  } else {
    copy(read_csr<value_of<M>, std::uint64_t>(file, options), a);
  }
}

template <row_map Row>
void read_market_into(std::vector<Row>& rows, market_parser& file,
                      const io::read_options& options) {
  using T = typename Row::mapped_type;
  if (file.header().cols > 0 && !std::in_range<typename Row::key_type>(file.header().cols - 1)) {
    file.refuse_sizes({"the maps' keys cannot number ", file.header().cols, " columns"});
  }
  const csr_arrays<T> host = read_csr<T, std::uint32_t>(file, options, sizeof(Row));
  std::vector<Row> made(host.rows);
  for_each_entry(host, [&](std::size_t i, std::size_t j, T value) {
    made[i].emplace_hint(made[i].end(), static_cast<typename Row::key_type>(j), value);
  });
  rows = std::move(made);
}

template <array_operand X>
void write_market_from(const X& x, const market_output& to) {
  const tensor value = stored_value(x);
  std::vector<value_of<X>> host(value.at.size());
  copy_to_host(value, host.data());
  const window at = dense_window(value.at.rows, value.at.cols, value.type.column_major);
  write_market(dense_listing<value_of<X>>{host, at}, to.path, to.options);
}

/// The application's own arrays may be in any order, or inconsistent.
template <element T, sparse_index Index>
void write_market_from(const csr_arrays<T, Index>& a, const market_output& to) {
  if (check_rows(a)) {
    write_market(sparse_listing<T, Index>{a}, to.path, to.options);
  } else {
    csr_arrays<T, Index> sorted = a;
    sort_and_merge(sorted);
    write_market(sparse_listing<T, Index>{sorted}, to.path, to.options);
  }
}

template <sparse_operand X>
void write_market_from(const X& a, const market_output& to) {
  csr_arrays<value_of<X>, std::uint64_t> host;
  copy(a, host);
  write_market(sparse_listing<value_of<X>, std::uint64_t>{host}, to.path, to.options);
}

/// The maps do not say how many columns there are. The matrix is square if they allow it.
template <row_map Row>
void write_market_from(const std::vector<Row>& rows, const market_output& to) {
  using T = typename Row::mapped_type;
  const auto each_entry = [&](const auto& add) {
    for (std::size_t i = 0; i < rows.size(); ++i) {
      for (const auto& [j, value] : rows[i]) {
        add(i, static_cast<std::size_t>(j), value);
      }
    }
  };
  std::size_t cols = rows.size();
  each_entry([&](std::size_t /*i*/, std::size_t j, T /*value*/) { cols = std::max(cols, j + 1); });
  const csr_arrays<T> host = assemble<T>(rows.size(), cols, each_entry);
  write_market(sparse_listing<T, std::uint32_t>{host}, to.path, to.options);
}

template <class M>
concept matrix_market_target =
    requires(M& a, market_parser& file) { read_market_into(a, file, io::read_options()); };

template <class M>
concept matrix_market_source =
    requires(const M& a, const market_output& to) { write_market_from(a, to); };

}  // namespace detail

namespace io {

/// What kind of matrix a file holds, and its size, without reading its entries.
[[nodiscard]] inline matrix_market_header read_matrix_market_header(const std::string& path) {
  return detail::market_parser(path).header();
}

/// Reads any Matrix Market file into a dense container or writable view, a sparse matrix,
/// `csr_arrays`, or a `std::vector` of maps. The target takes the file's shape, and keeps its
/// device. A vector takes one column or one row. Repeated entries are summed.
/// \return The number of the file's last line, which is never zero, as ViennaCL's callers expect.
/// \throws parse_error for a malformed file, and `error` for one that cannot be read. The target is
///         then unchanged.
template <detail::matrix_market_target M>
long read_matrix_market_file(M&& target, const std::string& path,
                             const read_options& options = {}) {
  detail::market_parser file(path, options.index_base);
  detail::within_host_memory({path}, [&] { read_market_into(target, file, options); });
  return static_cast<long>(file.last_line());
}

/// The same for a file whose rows and columns are numbered from `index_base`.
template <detail::matrix_market_target M, std::integral Base>
long read_matrix_market_file(M&& target, const std::string& path, Base index_base) {
  return read_matrix_market_file(target, path, {.index_base = static_cast<long>(index_base)});
}

/// Writes any of those, or a view or expression, so that every value reads back exactly. An earlier
/// file is replaced only once the new one is whole.
/// \throws numerical_error if the matrix lacks the symmetry or field that `options` ask for.
template <detail::matrix_market_source M>
void write_matrix_market_file(const M& source, const std::string& path,
                              const write_options& options = {}) {
  detail::within_host_memory(
      {path}, [&] { write_market_from(source, detail::market_output{path, options}); });
}

/// The same, with rows and columns numbered from `index_base`.
template <detail::matrix_market_source M, std::integral Base>
void write_matrix_market_file(const M& source, const std::string& path, Base index_base) {
  write_matrix_market_file(source, path, {.index_base = static_cast<long>(index_base)});
}

}  // namespace io
}  // namespace perch
