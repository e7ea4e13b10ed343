/// \file
/// The problems that Perch and its peers are given, and the peers that CMake found.
#pragma once

#include <perch/device.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <variant>
#include <vector>

#include "race.hpp"

namespace bench {

/// The inputs are called a, b, c and d. Matrices are row-major.
enum class task : std::uint8_t {
  gemm,             ///< a (rows x depth) times b (depth x cols)
  gemv,             ///< a times the vector b
  gemv_transposed,  ///< trans(a) times b, which is how a column-major matrix is read
  row_sums,
  column_sums,
  transposed_sum,  ///< trans(a) + b, both square
  fused,           ///< 2 a + b c - exp(d)
  dot,
  distance,     ///< norm_2(a - b)
  shifted_sum,  ///< a + b, of all but their first elements, into all but the first of the result
};

/// How a product's numbers are stored and multiplied. Inputs and results always travel as `T`.
enum class arithmetic : std::uint8_t { plain, split, tf32, half, bfloat16, int8, complex };

/// What only products have. A batch is a stack of matrices, and a complex number is two `T`.
struct product_form {
  bool left_transposed = false;
  bool right_transposed = false;
  std::size_t batches = 1;
  arithmetic numbers = arithmetic::plain;
  std::size_t offset = 0;  ///< Elements by which the factors start after an aligned address.
};

template <class T>
struct problem {
  using value_type = T;

  task kind;
  std::size_t rows = 1;
  std::size_t cols = 1;
  std::size_t depth = 1;
  std::size_t result_size = 1;
  std::vector<std::span<const T>> inputs;
  product_form form = {};

  /// The lengths of the rows in which a product's factors are stored.
  [[nodiscard]] std::size_t left_pitch() const { return form.left_transposed ? rows : depth; }
  [[nodiscard]] std::size_t right_pitch() const { return form.right_transposed ? depth : cols; }
};

using any_problem = std::variant<problem<float>, problem<double>>;

/// A contender, and a way to fetch what it computed into room for `result_size` elements.
struct solver {
  contender runner;
  std::function<void(void*)> fetch;
  std::function<void()> spoil = nullptr;  ///< Clears the result, where it is checked repeatedly.
};

struct hardware {
  cl::Context context;
  cl::Device device;
};

/// Each gives nothing for a task that it lacks, or for hardware that is not its own.
std::optional<solver> viennacl_solver(const hardware& place, const any_problem& posed);
std::optional<solver> clblast_solver(const hardware& place, const any_problem& posed);
std::optional<solver> openblas_solver(const hardware& place, const any_problem& posed);
std::optional<solver> cublas_solver(const hardware& place, const any_problem& posed);

std::vector<solver> peer_solvers(const hardware& place, const any_problem& posed);

/// Only cuBLAS or OpenBLAS.
std::vector<solver> vendor_solvers(const hardware& place, const any_problem& posed);

}  // namespace bench
