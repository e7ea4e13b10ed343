/// \file
/// What the set-up of algebraic multigrid leaves for its cycle.
#pragma once

#include <perch/solvers/preconditioners/multigrid.hpp>
#include <perch/solvers/untyped/values.hpp>
#include <perch/sparse.hpp>

#include <cmath>
#include <cstddef>
#include <numbers>
#include <vector>

namespace perch::detail::iterative {

/// A sparse matrix that remembers how to multiply with its element type.
class level_matrix {
 public:
  shared_pattern pattern;  ///< Null for none.
  tensor values = no_indices();

  level_matrix() = default;

  template <solver_element T>
  explicit level_matrix(const stored_rows<T>& rows)
      : pattern(rows.pattern),
        values(tensor_of(rows.values)),
        times_([](const level_matrix& a, const tensor& x) {
          return untyped(perch::prod(a.as<T>(), as_operand<T>(x)));
        }) {}

  template <solver_element T>
  [[nodiscard]] sparse_expression<decltype(as_operand<T>(values))> as() const {
    return {pattern, as_operand<T>(values)};
  }

  friend any_expression prod(const level_matrix& a, const any_array& x) {
    return a.times_(a, x.elements());
  }

 private:
  any_expression (*times_)(const level_matrix&, const tensor&) = nullptr;
};

struct level {
  level_matrix a;
  level_matrix inverse = {};  ///< Of the last level, if it is small enough.
  level_matrix prolongation = {};
  level_matrix restriction = {};
  tensor inverse_diagonal = no_indices();
  double radius = 0;  ///< Of the spectrum of `a` over its diagonal.

  [[nodiscard]] std::size_t size() const { return a.pattern->rows; }

  /// Jacobi steps with these weights make the Chebyshev polynomial that damps the upper part of
  /// the spectrum. Large and small weights alternate, which keeps rounding from growing.
  [[nodiscard]] double weight(std::size_t step, std::size_t steps) const {
    const double top = 1.1 * radius;
    const double bottom = top / 6;
    const std::size_t root = step % 2 == 0 ? step / 2 : steps - 1 - step / 2;
    const double angle =
        std::numbers::pi * (static_cast<double>(root) + 0.5) / static_cast<double>(steps);
    return 2 / (top + bottom + (top - bottom) * std::cos(angle));
  }
};

struct multigrid {
  multigrid_settings settings;
  int shift = 0;  ///< The finest matrix has been multiplied by two to this power.
  std::vector<level> levels = {};
};

}  // namespace perch::detail::iterative
