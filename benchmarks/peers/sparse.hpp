/// \file
/// The sparse problems that Perch and its peers are given.
#pragma once

#include <perch/sparse/csr_arrays.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "peers/peers.hpp"

namespace bench {

/// A product with the vector, or a solution for it from a guess of zero, with no preconditioner.
enum class sparse_task : std::uint8_t { product, cg, bicgstab, gmres, minres };

struct sparse_problem {
  sparse_task kind;
  const perch::csr_arrays<double>& matrix;
  std::span<const double> vector;
  double tolerance = 0;
  std::size_t max_iterations = 0;
  std::size_t krylov_dim = 0;
};

struct sparse_solver : solver {
  std::function<std::size_t()> iterations = nullptr;  ///< Of the last run.
};

/// Each gives none for a task that it lacks, or for hardware that is not its own.
std::vector<sparse_solver> viennacl_sparse(const hardware& place, const sparse_problem& posed);
std::vector<sparse_solver> cusparse_sparse(const hardware& place, const sparse_problem& posed);
std::vector<sparse_solver> eigen_sparse(const hardware& place, const sparse_problem& posed);

inline std::vector<sparse_solver> sparse_peers(const hardware& place, const sparse_problem& posed) {
  using peer = std::vector<sparse_solver> (*)(const hardware&, const sparse_problem&);
  const std::vector<peer> installed{
#ifdef PERCH_WITH_CUSPARSE
      cusparse_sparse,
#endif
#ifdef PERCH_WITH_EIGEN
      eigen_sparse,
#endif
#ifdef PERCH_WITH_VIENNACL
      viennacl_sparse,
#endif
  };
  std::vector<sparse_solver> able;
  // Their indices are signed, and they cannot all take a matrix without entries.
  if (posed.matrix.nnz() != 0 &&
      std::max({posed.matrix.nnz(), posed.matrix.rows, posed.matrix.cols}) <= INT32_MAX) {
    for (const peer offer : installed) {
      const std::vector<sparse_solver> offered = offer(place, posed);
      able.insert(able.end(), offered.begin(), offered.end());
    }
  }
  return able;
}

}  // namespace bench
