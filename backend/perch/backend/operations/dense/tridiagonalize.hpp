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

inline constexpr kernel_family tridiagonalize_rest_family{
    "dense_tridiagonalize_rest",
    {"tridiagonalize_rest"},
    {common_source, steps_source,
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

/// The most rows that `launch_tridiagonalize_rest` takes.
inline std::size_t most_rest_rows(const resident& a) {
  const geometry shape = dense_kernels(tridiagonalize_rest_family, a).shape;
  return shape.has_whole_warps() ? shape.rest_rows : 0;
}

/// Reflects the columns after `last`, as `kernels/dense/tridiagonalize_gpu.cl` has it.
/// \param zero Becomes scratch.
inline void launch_tridiagonalize_rest(const resident& a, std::size_t last, const resident& band,
                                       const resident& scratch, const resident& zero) {
  dense_kernels kernels(tridiagonalize_rest_family, a);
  kernels.shape.lone_group =
      std::min<std::size_t>(kernels.shape.lone_group, 512);  // Its barriers are quicker.
  const std::size_t size = a.at.rows - last;
  // A single group would take all the steps in one launch, however long.
  const std::size_t groups =
      std::min(divide_up(size, 8), std::max<std::size_t>(a.device->link.can.compute_units, 2));
  step_launcher(zero).run(
      kernels, "tridiagonalize_rest", {groups, true, kernels.shape.lone_group}, 1, size,
      {last, size, {a, access::update}, {band, access::update}, {scratch, access::update}});
}

/// `to(i, j) = phases(i) * from(i, order(j))`, for a real `from` and a square `to`.
inline void launch_arrangement(const resident& to, const resident& from, const resident& order,
                               const resident& phases) {
  dense_kernels(tridiagonalize_family, to)
      .enqueue("arrange_vectors", {to.at.cols},
               {to.at.rows, {to, access::update}, from, order, phases});
}

}  // namespace perch::detail::dense
