/// \file
/// `perch::compressed_matrix`, `perch::coordinate_matrix` and `perch::sliced_ell_matrix`.
#pragma once

#include <perch/sparse/container.hpp>
#include <perch/view.hpp>

#include <cstddef>
#include <cstdint>
#include <type_traits>

namespace perch {

/// A sparse matrix in compressed rows (CSR), which a device owns.
template <solver_element T>
class compressed_matrix : public detail::sparse_container<T, detail::sparse_format::compressed> {
  using base = detail::sparse_container<T, detail::sparse_format::compressed>;

 public:
  using base::base;
  compressed_matrix() = default;

  /// Evaluates `source` on this matrix's device.
  template <sparse_operand X>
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
  [[nodiscard]] vector_view<T> values() { return this->stored_.values; }
  [[nodiscard]] vector_view<const T> values() const { return this->stored_.values; }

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
class coordinate_matrix : public detail::sparse_container<T, detail::sparse_format::coordinate> {
  using base = detail::sparse_container<T, detail::sparse_format::coordinate>;

 public:
  using base::base;
  coordinate_matrix() = default;

  /// Evaluates `source` on this matrix's device.
  template <sparse_operand X>
  coordinate_matrix& operator=(const X& source) {
    this->assign(source);
    return *this;
  }

  /// The values row by row. Writing them keeps the pattern.
  [[nodiscard]] vector_view<T> values() { return this->stored_.values; }
  [[nodiscard]] vector_view<const T> values() const { return this->stored_.values; }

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
class sliced_ell_matrix : public detail::sparse_container<T, detail::sparse_format::sliced> {
  using base = detail::sparse_container<T, detail::sparse_format::sliced>;

 public:
  using base::base;
  sliced_ell_matrix() = default;

  /// Evaluates `source` on this matrix's device, and lays it out on the host.
  template <sparse_operand X>
  sliced_ell_matrix& operator=(const X& source) {
    this->assign(source);
    return *this;
  }
};

template <template <solver_element> class Matrix, solver_element T>
  requires sparse_matrix<Matrix<T>>
void swap(Matrix<T>& a, Matrix<T>& b) noexcept {
  a.swap(b);
}

}  // namespace perch
