/// \file
/// Launches the steps towards tridiagonal or bidiagonal form. `kernels/dense/tridiagonalize.cl` has
/// the method.
#pragma once

#include <perch/backend/operations/dense/program.hpp>
#include <perch/backend/operations/dense/steps.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <cstddef>
#include <string_view>

namespace perch::detail::dense {

// clang-format off
inline constexpr kernel_family tridiagonalize_family{
    "dense_tridiagonalize",
    {"reflect_column", "project_columns", "defer_update", "arrange_vectors"},
    {common_source,
#include <perch/kernels/dense/tridiagonalize.cl>
    }};

inline constexpr const char* reflect_rest_source =
#include <perch/kernels/dense/reflect_rest.cl>
;

inline constexpr kernel_family bidiagonalize_rest_family{
    "dense_bidiagonalize_rest",
    {"bidiagonalize_rest"},
    {common_source, steps_source, reflect_rest_source,
#include <perch/kernels/dense/bidiagonalize_gpu.cl>
    }};

inline constexpr kernel_family tridiagonalize_rest_family{
    "dense_tridiagonalize_rest",
    {"tridiagonalize_rest"},
    {common_source, steps_source, reflect_rest_source,
#include <perch/kernels/dense/tridiagonalize_gpu.cl>
    }};
// clang-format on

/// A square matrix as one side of the reflections sees it, `b - p * adjoint(q)`, and where they
/// leave their results.
struct reflected_matrix {
  resident b, p, q;
  resident adjoint;   ///< Of `b`. A Hermitian matrix is its own.
  resident band;      ///< Gets the images of the columns.
  resident weight;    ///< Scratch of one element.
  resident products;  ///< Scratch, with an element for each column of `b` and `p`.
};

struct reflection_step {
  std::size_t column;
  std::size_t head;     ///< The row to which the column is reflected.
  std::size_t pending;  ///< Columns of `p` and `q`.
};

/// Launches the reflections from one side of a matrix.
class reflection_side {
 public:
  explicit reflection_side(const reflected_matrix& a)
      : kernels_(tridiagonalize_family, a.b),
        size_(a.b.at.rows),
        element_bytes_(facts(a.b.type).bytes),
        reflect_(prepared("reflect_column", true,
                          {a.b.held == a.adjoint.held,
                           {a.b, access::update},
                           {a.p, access::update},
                           {a.q, access::update},
                           {a.band, access::update},
                           {a.weight, access::overwrite}})),
        project_(prepared("project_columns", false, {a.b, a.p, {a.products, access::overwrite}})),
        defer_(prepared("defer_update", false,
                        {a.b,
                         {a.p, access::update},
                         {a.q, access::update},
                         a.products,
                         a.weight,
                         {a.adjoint, access::update}})) {}

  /// Turns a column into a reflector's vector, and stores its image in the band.
  void reflect(const reflection_step& step) {
    reflect_.submit(1, true, {step.column, step.head, step.pending});
  }

  /// Adds that reflector to `p` and `q`.
  void defer(const reflection_step& step) {
    const std::size_t rows = size_ - step.head;
    const std::size_t columns = step.pending + size_ - step.column - 1;
    const bool is_short = rows * rows * element_bytes_ <= 1 << 27;
    project_.submit(columns, is_short, {step.column, step.head, step.pending});
    defer_.submit(divide_up(rows, kernels_.shape.defer_rows), true,
                  {step.column, step.head, step.pending});
  }

 private:
  /// Each kernel takes the size and the numbers of a step, and then its `own` parameters.
  [[nodiscard]] repeated_launch prepared(std::string_view name, bool lone,
                                         parameter_list own) const {
    return repeated_launch(kernels_.list_of(
        name, {.groups = 1, .group_size = lone ? kernels_.shape.lone_group : 0},
        {size_, repeated_launch::number(0), repeated_launch::number(1), repeated_launch::number(2)},
        own));
  }

  dense_kernels kernels_;
  std::size_t size_;
  std::size_t element_bytes_;
  repeated_launch reflect_, project_, defer_;
};

/// The most rows that the kernels of `kernels/dense/reflect_rest.cl` take.
inline std::size_t most_rest_rows(const resident& a, bool bidiagonal) {
  const geometry shape =
      dense_kernels(bidiagonal ? bidiagonalize_rest_family : tridiagonalize_rest_family, a).shape;
  return shape.has_whole_warps() ? shape.rest_rows : 0;
}

/// Takes the steps from `first` up to `end`, for the rows and columns of `a` from `skipped` on.
/// \param zero Becomes scratch.
inline void launch_rest(const kernel_family& family, const resident& a, std::size_t skipped,
                        std::size_t first, std::size_t end, const resident& zero,
                        parameter_list others) {
  dense_kernels kernels(family, a);
  // A smaller group has quicker barriers.
  kernels.shape.lone_group = std::min<std::size_t>(kernels.shape.lone_group, 512);
  const std::size_t size = a.at.rows - skipped;
  // A single group would take all the steps in one launch, however long.
  const std::size_t groups =
      std::min(divide_up(size, 8), std::max<std::size_t>(a.device->link.can.compute_units, 2));
  step_launcher(zero).run(kernels, family.kernels.front(), {groups, true, kernels.shape.lone_group},
                          first, end,
                          {skipped, size, {a, access::update}, parameter::each_of(others)});
}

/// Reflects the columns after `last`, as `kernels/dense/tridiagonalize_gpu.cl` has it.
inline void launch_tridiagonalize_rest(const resident& a, std::size_t last, const resident& band,
                                       const resident& scratch, const resident& zero) {
  launch_rest(tridiagonalize_rest_family, a, last, 1, a.at.rows - last, zero,
              {{band, access::update}, {scratch, access::update}});
}

/// Reflects the columns and rows from `first` on, as `kernels/dense/bidiagonalize_gpu.cl` has it.
inline void launch_bidiagonalize_rest(const resident& a, const resident& adjoint, std::size_t first,
                                      const resident& band, const resident& scratch,
                                      const resident& zero) {
  launch_rest(bidiagonalize_rest_family, a, first, 0, 2 * (a.at.rows - first) - 1, zero,
              {{adjoint, access::update}, {band, access::update}, {scratch, access::update}});
}

/// `to(i, j) = phases(i) * from(i, order(j))`, for a real `from` and a square `to`.
inline void launch_arrangement(const resident& to, const resident& from, const resident& order,
                               const resident& phases) {
  dense_kernels(tridiagonalize_family, to)
      .enqueue("arrange_vectors", {to.at.cols},
               {to.at.rows, {to, access::update}, from, order, phases});
}

}  // namespace perch::detail::dense
