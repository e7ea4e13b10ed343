/// \file
/// A sparse matrix in blocks of rows over the ranks of a communicator, and block Jacobi on it.
#pragma once

#include <perch/distributed/common/divided_sparse.hpp>
#include <perch/distributed/mpi/distributed.hpp>

#include <concepts>
#include <cstddef>
#include <memory>
#include <optional>

namespace perch {

/// A constant sparse matrix for `prod(A, x)`, `diag(A)` and the iterative solvers. Each rank gives
/// and holds only its own rows.
template <solver_element T>
class distributed_compressed_matrix : public detail::divided_sparse<T> {
 public:
  /// A square matrix.
  /// \param own This rank's rows, numbered from 0, with the columns of the whole matrix.
  /// \throws shape_error on every rank if any rank's arrays do not fit.
  template <sparse_index Index>
  distributed_compressed_matrix(const csr_arrays<T, Index>& own, const mpi::distribution& rows)
      : distributed_compressed_matrix(own, rows, rows) {}

  /// \param columns The distribution of the vectors that it multiplies.
  template <sparse_index Index>
  distributed_compressed_matrix(const csr_arrays<T, Index>& own, const mpi::distribution& rows,
                                const mpi::distribution& columns)
      : detail::divided_sparse<T>(std::make_shared<const detail::sparse_shares<T>>(
            division_of(rows), division_of(columns), own, false,
            [&] { check(own.rows, own.cols, rows, columns); })),
        rows_(rows) {}

  [[nodiscard]] const mpi::distribution& distribution() const noexcept { return rows_; }

  /// This rank's rows, in the columns of its own share of a vector: its diagonal block.
  [[nodiscard]] const compressed_matrix<T>& local_block() const { return local().own; }

  /// How many entries of a vector this rank receives in each product.
  [[nodiscard]] std::size_t ghost_count() const { return local().ghosts.size(); }

 private:
  static void check(std::size_t own_rows, std::size_t cols, const mpi::distribution& rows,
                    const mpi::distribution& columns) {
    if (!team_of(rows.communicator())->is(*team_of(columns.communicator())) ||
        rows.communicator().device() != columns.communicator().device()) {
      detail::fail<shape_error>(
          {"the rows and columns are distributed over different communicators"});
    }
    if (own_rows != rows.local_rows().size() || cols != columns.size()) {
      detail::fail<shape_error>(
          {"this rank's rows must be ",
           detail::describe_shape(2, rows.local_rows().size(), columns.size()), ", and not ",
           detail::describe_shape(2, own_rows, cols)});
    }
  }

  [[nodiscard]] const detail::sparse_share<T>& local() const {
    return (*this->shares_)[this->shares_->rows().home()];
  }

  mpi::distribution rows_;
};

namespace detail {

template <solver_element T>
void require_diagonal_blocks(const distributed_compressed_matrix<T>& a) {
  require_square(a.size1(), a.size2(), "a diagonal or block Jacobi");
  if (!shares_of(a)->rows().has_bounds_of(shares_of(a)->columns())) {
    fail<shape_error>({"this needs a matrix whose rows and columns are distributed alike"});
  }
}

}  // namespace detail

inline namespace linalg {

/// The main diagonal of a square matrix, with zeros where no entry is stored.
template <solver_element T>
[[nodiscard]] distributed_vector<T> diag(const distributed_compressed_matrix<T>& a) {
  detail::require_diagonal_blocks(a);
  distributed_vector<T> diagonal(a.distribution());
  detail::write_diagonal(*shares_of(a), *blocks_of(diagonal));
  return diagonal;
}

}  // namespace linalg

namespace mpi {

/// Any preconditioner for a `compressed_matrix`, which each rank builds from its diagonal block and
/// applies to its own rows without a message.
template <class Local>
class block_jacobi {
 public:
  /// \param settings Follow the block in the call of `Local`'s constructor: its tag, as a rule.
  /// \throws numerical_error on every rank if one rank's does. Its rows count from that rank's
  /// first.
  template <solver_element T, class... Settings>
    requires std::constructible_from<Local, const compressed_matrix<T>&, const Settings&...>
  explicit block_jacobi(const distributed_compressed_matrix<T>& a, const Settings&... settings)
      : rows_(a.distribution()) {
    detail::require_diagonal_blocks(a);
    rows_.communicator().agree([&] {
      if (a.local_block().size1() != 0) {
        local_.emplace(a.local_block(), settings...);
      }
    });
  }

  template <solver_element T>
  void apply(distributed_vector<T>& x) const {
    if (!division_of(x.distribution()).has_bounds_of(division_of(rows_))) {
      detail::fail<shape_error>(
          {"block Jacobi needs a vector that is distributed like its matrix"});
    }
    if (local_) {
      vector<T> own;
      adopt_elements(own, tensor_of(x.local()));
      local_->apply(own);
      // A preconditioner may have put other storage in the place of the one that it was given.
      if (tensor_of(own).data != tensor_of(x.local()).data) {
        x.local() = own;
      }
    }
  }

 private:
  distribution rows_;
  std::optional<Local> local_;
};

}  // namespace mpi
}  // namespace perch
