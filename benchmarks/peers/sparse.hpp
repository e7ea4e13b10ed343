/// \file
/// The sparse problems that Perch and its peers are given.
#pragma once

#include <perch/sparse/csr_arrays.hpp>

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

std::vector<sparse_solver> sparse_peers(const hardware& place, const sparse_problem& posed);

}  // namespace bench
