/// \file
/// Copies between Boost.uBLAS's types and Perch's. Either side may have either layout. Its matrices
/// can also be read from and written to Matrix Market files.
#pragma once

#include <perch/backend/hide_macros.hpp>

#include <perch/copy.hpp>
#include <perch/io.hpp>
#include <perch/sparse.hpp>

#include <boost/numeric/ublas/expression_types.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <vector>

namespace perch {
namespace detail {

template <class Host>
concept ublas_vector =
    std::derived_from<std::remove_cvref_t<Host>,
                      boost::numeric::ublas::vector_expression<std::remove_cvref_t<Host>>>;

template <class Host>
concept ublas_matrix =
    std::derived_from<std::remove_cvref_t<Host>,
                      boost::numeric::ublas::matrix_expression<std::remove_cvref_t<Host>>>;

template <element T, ublas_matrix Host>
csr_arrays<T> rows_of_ublas(const Host& host) {
  return assemble<T>(host.size1(), host.size2(), [&](const auto& add) {
    const auto add_lines = [&](auto line, const auto& end) {
      for (; line != end; ++line) {
        for (auto entry = line.begin(); entry != line.end(); ++entry) {
          add(entry.index1(), entry.index2(), converted_number<T>(*entry));
        }
      }
    };
    if constexpr (std::same_as<typename Host::orientation_category,
                               boost::numeric::ublas::column_major_tag>) {
      add_lines(host.begin2(), host.end2());
    } else {
      add_lines(host.begin1(), host.end1());
    }
  });
}

template <ublas_matrix Host, element T, sparse_index Index>
void assign_ublas(Host& host, const csr_arrays<T, Index>& rows) {
  Host made(rows.rows, rows.cols);
  made.clear();
  for_each_entry(rows, [&](std::size_t i, std::size_t j, T value) {
    made.insert_element(i, j, converted_number<value_of<Host>>(value));
  });
  host.swap(made);
}

template <ublas_matrix Host>
void read_market_into(Host& host, market_parser& file, const io::read_options& options) {
  if constexpr (!std::same_as<typename Host::storage_category, boost::numeric::ublas::sparse_tag>) {
    check_claim(file, options, file.header().rows * file.header().cols, sizeof(value_of<Host>));
  }
  assign_ublas(host, read_csr<value_of<Host>, std::uint32_t>(file, options, sizeof(std::size_t)));
}

template <ublas_matrix Host>
void write_market_from(const Host& host, const market_output& to) {
  write_market_from(rows_of_ublas<value_of<Host>>(host), to);
}

}  // namespace detail

/// Copies any uBLAS vector, view or expression. The sizes must agree, unless `x` has none yet.
template <detail::ublas_vector Host, writable_operand X>
  requires vector_operand<X>
void copy(const Host& host, X&& x) {
  std::vector<detail::value_of<X>> packed(host.size());
  for (std::size_t i = 0; i < packed.size(); ++i) {
    packed[i] = detail::converted_number<detail::value_of<X>>(host(i));
  }
  copy(packed, x);
}

/// Copies to a uBLAS vector or view of the same size.
template <vector_operand X, detail::ublas_vector Host>
void copy(const X& x, Host&& host) {
  std::vector<detail::value_of<Host>> packed(host.size());
  copy(x, packed);
  for (std::size_t i = 0; i < packed.size(); ++i) {
    host(i) = packed[i];
  }
}

/// Copies any uBLAS matrix, view or expression. The shapes must agree, unless `a` has none yet.
template <detail::ublas_matrix Host, writable_operand X>
  requires matrix_operand<X>
void copy(const Host& host, X&& a) {
  detail::copy_by_index(
      host.size1(), host.size2(), [&](std::size_t i, std::size_t j) { return host(i, j); }, a);
}

/// Copies to a uBLAS matrix or view of the same shape.
template <stored_operand X, detail::ublas_matrix Host>
  requires matrix_operand<X>
void copy(const X& a, Host&& host) {
  detail::visit_by_index<detail::value_of<Host>>(
      a, host.size1(), host.size2(),
      [&](std::size_t i, std::size_t j, auto value) { host(i, j) = value; });
}

/// Copies the stored entries of a uBLAS matrix to a sparse one, which takes its shape.
template <detail::ublas_matrix Host, sparse_matrix M>
void copy(const Host& host, M& a) {
  copy(detail::rows_of_ublas<detail::value_of<M>>(host), a);
}

/// Copies a sparse matrix to a uBLAS container, which takes its shape.
template <sparse_operand M, detail::ublas_matrix Host>
void copy(const M& a, Host& host) {
  csr_arrays<detail::value_of<M>, std::uint64_t> rows;
  copy(a, rows);
  detail::assign_ublas(host, rows);
}

}  // namespace perch

#include <perch/backend/restore_macros.hpp>
