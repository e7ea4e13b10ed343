/// \file
/// Solving with a triangle of a sparse matrix.
#pragma once

#include <perch/expression/procedure.hpp>
#include <perch/sparse/csr_arrays.hpp>
#include <perch/sparse/device_arrays.hpp>
#include <perch/sparse/expression.hpp>
#include <perch/triangles.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace perch {
namespace detail {

inline void require_right_side(std::size_t rows, const tensor& b) {
  if (b.at.rows != rows) {
    fail<shape_error>({"cannot solve with ", describe_shape(2, rows, rows), " for ", b.shape()});
  }
}

/// A triangle whose rows are grouped in levels, each of which needs only those before it.
template <solver_element T>
class level_schedule {
  using index = std::uint32_t;

 public:
  level_schedule(const csr_arrays<T>& a, bool lower, bool unit_diagonal, device place);

  /// Turns a right side into the solution, on its device. A wide level gets a launch of its own,
  /// and a run of narrow ones shares a single group.
  [[nodiscard]] vector<T> solved(vector<T> x) const;

 private:
  int shift_ = 0;  ///< The triangle has been multiplied by two to this power.
  std::vector<index> level_starts_;
  tensor levels_ = no_indices();
  tensor order_ = no_indices();
  tensor starts_ = no_indices();
  tensor columns_ = no_indices();
  tensor entries_ = no_indices();
  tensor diagonal_ = no_indices();
};

/// The rows of a matrix that `purpose` needs to be square.
template <sparse_operand X>
csr_arrays<value_of<X>> download_square(const X& a, const char* purpose) {
  require_square(a.size1(), a.size2(), purpose);
  return download_rows(a);
}

template <sparse_operand X, triangle_tag Tag>
level_schedule<value_of<X>> schedule_triangle(const X& a, Tag /*part*/, device place) {
  return {download_square(a, "a triangular solve"), is_lower<Tag>, has_unit_diagonal<Tag>, place};
}

}  // namespace detail

inline namespace linalg {

/// A copy of one triangle of a sparse matrix, arranged once for many solutions.
template <solver_element T>
class triangular_solver {
 public:
  /// \throws numerical_error for a zero on the diagonal, unless the tag has ones there.
  template <sparse_operand X, triangle_tag Tag>
  triangular_solver(const X& a, Tag part)
      : schedule_(detail::schedule_triangle(a, part, a.device())) {}

  /// Replaces a right side by the solution, on its device. It does not wait.
  template <writable_operand X>
    requires vector_operand<X>
  void apply(X&& x) const {
    x = detail::shared_operand(schedule_.solved({x, x.device()}));
  }

 private:
  detail::level_schedule<T> schedule_;
};

template <sparse_operand X, triangle_tag Tag>
triangular_solver(const X&, Tag) -> triangular_solver<detail::value_of<X>>;

/// The solution for the triangle that the tag names. Entries outside it are ignored. The statement
/// arranges the triangle on the host; a `triangular_solver` does that once for many right sides.
/// \throws numerical_error for a zero on the diagonal, unless the tag has ones there.
template <sparse_operand X, vector_operand B, triangle_tag Tag>
[[nodiscard]] auto solve(const X& a, const B& b, Tag part) {
  const auto rows = by_rows(a);
  return detail::make_procedure<detail::value_of<X>, 1>(
      a.size2(), 1, [rows] { return rows.device(); },
      [rows, right = detail::shared_operand(b), part](device place) {
        return detail::schedule_triangle(rows, part, place).solved({right, place});
      });
}

/// The same as `b = solve(a, b, part)`.
template <sparse_operand X, writable_operand B, triangle_tag Tag>
  requires vector_operand<B>
void inplace_solve(const X& a, B&& b, Tag part) {
  b = solve(a, b, part);
}

}  // namespace linalg
}  // namespace perch
