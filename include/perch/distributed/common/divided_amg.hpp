/// \file
/// What makes `amg_precond` take a partitioned or distributed matrix.
#pragma once

#include <perch/distributed/common/divided_sparse.hpp>
#include <perch/solvers/multigrid/amg.hpp>

#include <memory>

namespace perch::detail::iterative {

/// A vector that is divided in any way. Assigning to it writes its elements.
template <solver_element T>
class divided_vector : public divided_container<T, 1> {
  using base = divided_container<T, 1>;

 public:
  divided_vector() = default;

  /// Of unspecified value.
  explicit divided_vector(const division& rows) { this->blocks_ = base::allocate(rows, 1); }

  divided_vector(const divided_vector& other) : base() {
    this->blocks_ = base::evaluated(other, other.blocks_->rows(), 1);
  }
  divided_vector(divided_vector&&) noexcept = default;
  divided_vector& operator=(const divided_vector&) = delete;
  ~divided_vector() = default;
};

template <solver_element T>
struct divided_multigrid;

/// Copies share the levels.
template <solver_element T>
class divided_levels {
 public:
  divided_levels(const sparse_shares<T>& a, const multigrid_settings& settings);

  [[nodiscard]] const multigrid_settings& settings() const;
  [[nodiscard]] const multigrid_facts& facts() const;

  /// An approximate solution, in a `divided_vector`.
  [[nodiscard]] any_vector cycle(const any_expression& b) const;

 private:
  std::shared_ptr<const divided_multigrid<T>> grids_;
};

template <divided_sparse_matrix Matrix>
class multigrid_for<Matrix> {
  using T = value_of<Matrix>;

 public:
  multigrid_for(const Matrix& a, const multigrid_settings& settings)
      : levels_(*shares_of(a), settings) {}

  /// It is a new set-up.
  template <divided_sparse_matrix Other>
  void refresh(const Other& a) {
    levels_ = divided_levels<T>(*shares_of(a), levels_.settings());
  }

  [[nodiscard]] const multigrid_facts& facts() const { return levels_.facts(); }

  template <vector_operand X, vector_operand Y>
  void apply(const X& x, Y&& y) const {
    const any_vector solution = levels_.cycle(untyped(x));
    y = perch::element_cast<value_of<X>>(solution.as<divided_vector<T>>());
  }

 private:
  divided_levels<T> levels_;
};

}  // namespace perch::detail::iterative
