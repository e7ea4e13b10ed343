/// \file
/// A linear system without its types, and the methods that solve it.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/solvers/tags.hpp>
#include <perch/solvers/untyped/operators.hpp>
#include <perch/solvers/untyped/values.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>

namespace perch::detail {

/// Takes the iterations so far and the estimated relative residual, and returns true to stop.
using monitor_function = std::function<bool(std::size_t, double)>;

namespace iterative {

/// Whether a solver's vector holds a guess, or is known to be zero.
enum class starting_point : std::uint8_t { zero, guess };

/// `b` and `x` are distinct, of one size, and laid out alike.
struct problem {
  const any_operator& a;
  const any_preconditioner& m;
  const any_vector& b;
  any_vector& x;
  starting_point start;
  const monitor_function& monitor;
};

/// What mixed precision needs of a system in double.
class single_precision {
 public:
  /// A vector of the system's size and device.
  [[nodiscard]] virtual any_vector& residual() = 0;

  /// The entries of the matrix.
  [[nodiscard]] virtual any_expression entries() const = 0;

  /// The matrix with other entries, which lives as long as this does.
  virtual const any_operator& matrix_of(const tensor& entries) = 0;

 protected:
  single_precision() = default;
  ~single_precision() = default;
};

PERCH_DECL solve_report run_method(const cg_tag& tag, const problem& posed);
PERCH_DECL solve_report run_method(const minres_tag& tag, const problem& posed);
PERCH_DECL solve_report run_method(const bicgstab_tag& tag, const problem& posed);
PERCH_DECL solve_report run_method(const gmres_tag& tag, const problem& posed);
PERCH_DECL solve_report run_method(const fgmres_tag& tag, const problem& posed);

/// \param single Null for an operator that has no copy in single precision, which gets plain CG.
PERCH_DECL solve_report run_method(const mixed_precision_cg_tag& tag, const problem& posed,
                                   single_precision* single = nullptr);

}  // namespace iterative
}  // namespace perch::detail
