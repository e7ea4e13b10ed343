/// \file
/// A sparse matrix in blocks of rows over several devices.
#pragma once

#include <perch/distributed/common/divided_sparse.hpp>
#include <perch/distributed/partitioned/partitioned.hpp>
#include <perch/sparse.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>

namespace perch {

/// A constant sparse matrix for `prod(A, x)`, `diag(A)` and the iterative solvers. Vectors with the
/// same partition meet it where they are.
template <solver_element T>
class partitioned_compressed_matrix : public detail::divided_sparse<T> {
 public:
  /// \throws shape_error if the arrays describe no matrix.
  template <sparse_index Index>
  partitioned_compressed_matrix(const csr_arrays<T, Index>& host, const perch::partition& shares)
      : detail::divided_sparse<T>(std::make_shared<const detail::sparse_shares<T>>(
            divide(shares, host.rows, 0), divide(shares, host.cols, 0), host, true, [] {})),
        partition_(shares) {}

  /// The value of a sparse matrix or expression.
  template <sparse_operand X>
  partitioned_compressed_matrix(const X& source, const perch::partition& shares)
      : partitioned_compressed_matrix(detail::download_rows(source), shares) {}

  [[nodiscard]] const perch::partition& partition() const noexcept { return partition_; }

 private:
  perch::partition partition_;
};

inline namespace linalg {

/// The main diagonal of a square matrix, with zeros where no entry is stored.
template <solver_element T>
[[nodiscard]] partitioned_vector<T> diag(const partitioned_compressed_matrix<T>& a) {
  detail::require_square(a.size1(), a.size2(), "diag");
  partitioned_vector<T> diagonal(a.size1(), a.partition());
  detail::write_diagonal(*shares_of(a), *blocks_of(diagonal));
  return diagonal;
}

}  // namespace linalg
}  // namespace perch
