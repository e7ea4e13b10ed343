/// \file
/// The kinds of sparse matrix.
#pragma once

#include <perch/sparse/container.hpp>
#include <perch/view.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace perch {
namespace detail {

inline constexpr sparse_format coordinate_format{sparse_layout::coordinate};
inline constexpr sparse_format sliced_format{sparse_layout::sliced};

template <std::size_t Size>
inline constexpr sparse_format block_format{sparse_layout::blocks, Size};

}  // namespace detail

/// A sparse matrix in compressed rows (CSR), which a device owns.
template <solver_element T>
class compressed_matrix : public detail::sparse_container<T, detail::sparse_format{}> {
  using base = detail::sparse_container<T, detail::sparse_format{}>;

 public:
  using base::base;
  compressed_matrix() = default;

  /// Evaluates `source` on this matrix's device.
  template <detail::sparse_source X>
  compressed_matrix& operator=(const X& source) {
    this->assign(source);
    return *this;
  }

  /// Takes compressed rows from the host, and their shape, in ViennaCL's order of arguments.
  template <integer_element Index>
  void set(const Index* row_starts, const Index* columns, const T* values, std::size_t rows,
           std::size_t cols, std::size_t nnz) {
    using Stored = std::conditional_t<sizeof(Index) == 8, std::uint64_t, std::uint32_t>;
    detail::require_room_for_rows(rows, cols, this->device());
    detail::check_fits<Stored>(nnz, "entries");
    detail::require_host_room(nnz, sizeof(Stored) + sizeof(T));
    *this = compressed_matrix(csr_arrays<T, Stored>{rows,
                                                    cols,
                                                    {row_starts, row_starts + rows + 1},
                                                    {columns, columns + nnz},
                                                    {values, values + nnz}},
                              this->device());
  }

  /// The values row by row. Writing them keeps the pattern.
  [[nodiscard]] vector_view<T> values() { return this->current().values; }
  [[nodiscard]] vector_view<const T> values() const { return this->current().values; }

  /// Where each row starts among the values, and where the last one ends.
  [[nodiscard]] vector_view<const std::uint32_t> row_starts() const {
    return this->indices(&detail::sparse_pattern::starts);
  }

  /// The column of each value.
  [[nodiscard]] vector_view<const std::uint32_t> column_indices() const {
    return this->indices(&detail::sparse_pattern::columns);
  }
};

/// A sparse matrix that keeps both coordinates of each entry (COO), so that expressions can use
/// them. It also keeps where its rows start, and multiplies as a `compressed_matrix` does.
template <solver_element T>
class coordinate_matrix : public detail::sparse_container<T, detail::coordinate_format> {
  using base = detail::sparse_container<T, detail::coordinate_format>;

 public:
  using base::base;
  coordinate_matrix() = default;

  /// Evaluates `source` on this matrix's device.
  template <detail::sparse_source X>
  coordinate_matrix& operator=(const X& source) {
    this->assign(source);
    return *this;
  }

  /// The values row by row. Writing them keeps the pattern.
  [[nodiscard]] vector_view<T> values() { return this->current().values; }
  [[nodiscard]] vector_view<const T> values() const { return this->current().values; }

  /// The row of each value.
  [[nodiscard]] vector_view<const std::uint32_t> row_indices() const {
    return this->indices(&detail::sparse_pattern::entry_rows);
  }

  /// The column of each value.
  [[nodiscard]] vector_view<const std::uint32_t> column_indices() const {
    return this->indices(&detail::sparse_pattern::columns);
  }
};

/// A sparse matrix in slices of 32 rows, each padded to its longest. A slice whose entries lie on
/// few diagonals stores those in place of its columns. It has the fastest product with a vector
/// where neighbouring rows are of like length, as in stencils.
template <solver_element T>
class sliced_ell_matrix : public detail::sparse_container<T, detail::sliced_format> {
  using base = detail::sparse_container<T, detail::sliced_format>;

 public:
  using base::base;
  sliced_ell_matrix() = default;

  /// Evaluates `source` on this matrix's device, and lays it out on the host.
  template <detail::sparse_source X>
  sliced_ell_matrix& operator=(const X& source) {
    this->assign(source);
    return *this;
  }
};

/// A sparse matrix in compressed rows of dense blocks (BSR), for `Size` unknowns at each node of a
/// mesh. It stores one index for a whole block, which makes its product with a vector faster. Its
/// rows and columns are multiples of `Size`, and every value of a block counts as an entry.
template <solver_element T, std::size_t Size>
  requires(Size >= 2 && Size <= 8)
class block_compressed_matrix : public detail::sparse_container<T, detail::block_format<Size>> {
  using base = detail::sparse_container<T, detail::block_format<Size>>;

 public:
  static constexpr std::size_t block_size = Size;

  using base::base;
  block_compressed_matrix() = default;

  /// Evaluates `source` on this matrix's device, and fills its blocks up with zeros.
  template <detail::sparse_source X>
  block_compressed_matrix& operator=(const X& source) {
    this->assign(source);
    return *this;
  }
};

template <solver_element T, std::size_t Size>
void swap(block_compressed_matrix<T, Size>& a, block_compressed_matrix<T, Size>& b) noexcept {
  a.swap(b);
}

template <template <solver_element> class Matrix, solver_element T>
  requires sparse_matrix<Matrix<T>>
void swap(Matrix<T>& a, Matrix<T>& b) noexcept {
  a.swap(b);
}

}  // namespace perch
