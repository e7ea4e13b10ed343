/// \file
/// One pass over memory: what the planner asks for, and a launcher carries out.
#pragma once

#include <perch/backend/operations/formula.hpp>

#include <cstddef>
#include <cstdint>

namespace perch::detail {

enum class job_kind : std::uint8_t { map, product, reduction, scan, sparse_product };

/// The order is that of the numbers in `kernels/reduce/common.cl`.
enum class reducer : std::uint8_t {
  sum,
  euclidean,
  max_size,  ///< The greatest of values that are not negative, which is zero for none.
  min,
  max,
  index_of_min,
  index_of_max,
};

/// The part of a product's result that must be computed. The order is that of the kernels.
enum class triangle : std::uint8_t { both, lower, upper };

class batch;
struct job;

/// Launches a product in a way of its own, or returns false to leave it to the usual kernels. A
/// statement brings this along, so that only programs that ask for such a way compile it.
using product_method = bool (*)(batch&, const job&);

/// Launches a job in place of the usual launchers. It comes with a statement, for the same reason.
using job_launcher = void (*)(batch&, job&);

/// What a sparse product must know of its sparse factor, beside the arrays.
struct sparse_shape {
  std::size_t rows = 0;
  std::size_t cols = 0;
  std::size_t pieces = 0;  ///< The tiles that hold only part of a row.
};

struct job {
  job_kind kind = job_kind::map;
  job_launcher launcher = nullptr;

  /// What is stored. Its `fused` term, if any, takes the outcome of the members below. For
  /// reductions and scans it has one row.
  formula result;

  /// The factors of a product. For complex numbers they are real, and each two columns of their
  /// product make one element.
  operand left;
  operand right;
  product_method method = nullptr;
  std::size_t batches = 1;  ///< Factors and result are stacks of so many, each one below the last,
  bool side_by_side = false;         ///< or beside it.
  triangle wanted = triangle::both;  ///< Elsewhere, `result` must leave the output as it is.

  /// What a scan runs along, or a reduction reduces: each row to an element, or all to one.
  formula body;
  reducer reduce = reducer::sum;
  bool whole = false;
  bool exclusive = false;  ///< A scan leaves out each element's own value.

  /// A sparse product has its entries in `body`. Its arrays are their pattern, and last the dense
  /// factor. With `side_by_side`, `result` is that of the transposed product.
  const sparse_shape* sparse = nullptr;
  sequence<operand> arrays;
};

}  // namespace perch::detail
