/// \file
/// The levels of algebraic multigrid on one device, and its V-cycle.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/solvers/untyped/operators.hpp>
#include <perch/solvers/untyped/values.hpp>
#include <perch/sparse.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace perch::detail::iterative {

struct multigrid_settings {
  double threshold = 0.1;
  bool is_threshold_chosen = false;
  std::size_t presmooth_steps = 2;
  std::size_t postsmooth_steps = 2;
  std::size_t coarse_levels = 0;
  std::size_t cutoff = 128;
  std::size_t block_size = 1;
  std::optional<tensor> near_nullspace;  ///< Row-major, and never written.

  [[nodiscard]] bool has_nodes() const { return block_size > 1 || near_nullspace; }

  /// The unknowns in a node of the finest level and of the others, or 0 for levels of points.
  [[nodiscard]] std::size_t first_block() const { return has_nodes() ? block_size : 0; }
  [[nodiscard]] std::size_t coarse_block() const {
    return near_nullspace ? near_nullspace->at.cols : first_block();
  }

  [[nodiscard]] bool is_last(std::size_t rows, std::size_t depth) const {
    return rows <= cutoff || (coarse_levels != 0 && depth >= coarse_levels);
  }
};

enum class multigrid_method : std::uint8_t {
  hermitian,    ///< Chebyshev smoothing, and a restriction that is the prolongation's adjoint.
  unsymmetric,  ///< Damped Jacobi, and a restriction that is smoothed with the matrix's adjoint.
  plain,        ///< Cautious Jacobi, and no smoothing of the transfers.
};

struct multigrid_facts {
  struct level {
    std::size_t rows;
    std::size_t entries;
  };

  multigrid_method method = multigrid_method::hermitian;
  std::vector<level> levels = {};
};

PERCH_DECL std::string summary_of(const multigrid_facts& facts);

struct multigrid;

/// Builds the levels on the device of `a`, from a copy of its entries.
template <solver_element T>
std::shared_ptr<const multigrid> build_multigrid(const any_sparse& a,
                                                 const multigrid_settings& settings);

/// Levels for another matrix of the same size, with the transfers of `earlier` if those still
/// serve.
template <solver_element T>
std::shared_ptr<const multigrid> refresh_multigrid(const multigrid& earlier, const any_sparse& a);

PERCH_DECL multigrid_facts facts_of(const multigrid& grids);

/// Writes an approximate solution for `b` to `x`, on the device of `x`. The two may overlap. Its
/// other vectors come from the device's pool, so threads can share the levels.
PERCH_DECL void run_cycle(const multigrid& grids, const tensor& b, const tensor& x);

/// What an `amg_precond` holds for a kind of matrix. Copies share the levels.
template <class Matrix>
class multigrid_for {
  using T = value_of<Matrix>;

 public:
  multigrid_for(const Matrix& a, const multigrid_settings& settings)
      : grids_(build_multigrid<T>(any_sparse(a), settings)) {}

  template <sparse_operand Other>
  void refresh(const Other& a) {
    grids_ = refresh_multigrid<T>(*grids_, any_sparse(a));
  }

  [[nodiscard]] multigrid_facts facts() const { return facts_of(*grids_); }

  template <stored_operand X, writable_operand Y>
  void apply(const X& x, Y&& y) const {
    write_result(x, y, [&](const tensor& from, const tensor& to) { run_cycle(*grids_, from, to); });
  }

 private:
  std::shared_ptr<const multigrid> grids_;
};

}  // namespace perch::detail::iterative
