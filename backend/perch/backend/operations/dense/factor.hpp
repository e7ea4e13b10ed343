/// \file
/// Launches the parts of factorizations and solves that are neither products nor panels.
#pragma once

#include <perch/backend/operations/dense/product.hpp>
#include <perch/backend/operations/dense/program.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

namespace perch::detail::dense {

// Each factorization has a program of its own, so that a first call compiles only what it runs.
// clang-format off
inline constexpr const char* substitution_source =
#include <perch/kernels/dense/substitution.cl>
;

inline constexpr kernel_family factor_family{
    "dense_factor",
    {"copy_part", "measure_columns", "substitute_tall"},
    {common_source, lines_source, substitution_source,
#include <perch/kernels/dense/copy.cl>
,
#include <perch/kernels/dense/measure.cl>
,
#include <perch/kernels/dense/substitute_tall.cl>
    }};

/// What only work in blocks needs, and a small solve does not.
inline constexpr kernel_family update_family{
    "dense_update",
    {"small_product", "substitute_wide"},
    {common_source, substitution_source,
#include <perch/kernels/dense/product.cl>
,
#include <perch/kernels/dense/substitute_wide.cl>
    }};
// clang-format on

/// The columns that a factorization finishes before it updates the rest of the matrix, by a product
/// of that depth.
inline std::size_t block_for(const capabilities& can, std::size_t size) {
  return std::clamp<std::size_t>(std::bit_floor(size / 16), 2 * leaf, can.is_cpu ? cpu_depth : 512);
}

/// What a copy takes of a matrix. The rest is zero, but a Hermitian matrix mirrors its lower
/// triangle.
enum class part : std::uint8_t { whole, lower, upper, unit_lower, hermitian, identity, nothing };

/// What a copy does to each row, or to each column. Either list may be absent.
struct line_scaling {
  resident factors;
  resident exponents;
};

inline void launch_copy(const resident& to, const resident& from, part taken, const resident& order,
                        const line_scaling& rows, const line_scaling& cols) {
  const bool all = to.at.size() * facts(to.type).bytes == to.held->bytes;
  dense_kernels(factor_family, to)
      .enqueue("copy_part",
               {divide_up(to.at.rows, leaf) * divide_up(to.at.cols, leaf), to.at.size() <= 1 << 16},
               {to.at.rows,
                to.at.cols,
                static_cast<std::size_t>(taken),
                {to, all ? access::overwrite : access::update},
                from,
                order,
                rows.factors,
                cols.factors,
                rows.exponents,
                cols.exponents});
}

enum class measure : std::uint8_t {
  largest_part,    ///< The greatest size of a real or imaginary part, which cannot overflow.
  rounding_error,  ///< The 1-norm times epsilon, which cannot overflow either.
  euclidean_norm,
};

inline bool is_small_to_measure(const window& a) { return a.size() <= 1 << 14 && a.cols <= 256; }

/// \param sizes Real, with an element for each column of `a`.
inline void launch_measure(const resident& sizes, const resident& a, measure kind) {
  dense_kernels(factor_family, a)
      .enqueue("measure_columns", {a.at.cols, true},
               {a.at.rows, static_cast<std::size_t>(kind), a, {sizes, access::overwrite}});
}

inline bool is_small_product(const window& c, std::size_t depth) {
  return depth <= 4 * leaf && c.size() <= (std::size_t{1} << 15) / std::max<std::size_t>(depth, 1);
}

inline void launch_small_product(const resident& c, bool subtracts, const resident& a,
                                 bool a_conjugated, const resident& b, bool b_conjugated) {
  const dense_kernels kernels(update_family, c);
  kernels.enqueue("small_product",
                  {divide_up(c.at.size(), std::max(kernels.shape.group, leaf)), true},
                  {c.at.rows,
                   c.at.cols,
                   a.at.cols,
                   subtracts,
                   a_conjugated,
                   b_conjugated,
                   {c, access::update},
                   a,
                   b});
}

enum class diagonal_kind : std::uint8_t { stored, unit, halved };

/// How a square block is read as a triangle.
struct triangle_form {
  bool upper = false;
  diagonal_kind diagonal = diagonal_kind::stored;
  bool conjugated = false;
};

/// What each kernel of a substitution takes first.
inline std::array<parameter, 5> substitution_parameters(const triangle_form& form,
                                                        const window& sides) {
  return {sides.rows, sides.cols, form.upper, form.conjugated,
          static_cast<std::size_t>(form.diagonal)};
}

/// The most right sides that a CPU takes one at a time.
inline constexpr std::size_t few_cpu_sides = 2;

/// The most rows of a `tall_substitution` of so many right sides. It may be zero.
inline std::size_t most_tall_rows(device_context& device, element_type type, std::size_t sides) {
  const capabilities& can = device.link.can;
  if (sides > (can.is_cpu ? few_cpu_sides : can.compute_units)) {
    return 0;
  }
  const std::size_t rows =
      dense_kernels(factor_family, {&device, nullptr, {}, type}).shape.tall_rows;
  return rows > leaf ? rows : 0;
}

/// What follows a lower triangle: the upper one of the same matrix, or its own adjoint.
enum class second_triangle : std::uint8_t { none, upper, adjoint };

/// A substitution of a few right sides, each by one group.
struct tall_substitution {
  resident t;
  triangle_form form;
  resident given;  ///< The right sides.
  second_triangle second = second_triangle::none;
  resident order = {};  ///< For each row of the triangle, that of the right sides. May be absent.
  resident sizes = {};  ///< Gets the `measure::largest_part` of each solution. May be absent.

  /// \param x May be `given`, if there is no `order`.
  void launch(const resident& x) const {
    dense_kernels(factor_family, x)
        .enqueue("substitute_tall", {x.at.cols, true},
                 {parameter::each_of(substitution_parameters(form, x.at)),
                  t,
                  {x, x.held == given.held ? access::update : access::overwrite},
                  static_cast<std::size_t>(second),
                  given,
                  order,
                  {sizes, access::overwrite}});
  }
};

inline void launch_substitution(const resident& t, const triangle_form& form, const resident& b) {
  const std::size_t sides = b.at.cols;
  if (b.at.rows > leaf || (b.device->link.can.is_cpu && sides <= few_cpu_sides)) {
    tall_substitution{t, form, b}.launch(b);
    return;
  }
  const dense_kernels kernels(update_family, b);
  // A GPU's work-items compete for local memory, so a group takes few until all units are busy.
  const capabilities& can = b.device->link.can;
  const std::size_t even_share = round_up(divide_up(sides, can.compute_units), kernels.shape.warp);
  const std::size_t share = can.is_cpu ? 128 : std::min(even_share, kernels.shape.group);
  kernels.enqueue(
      "substitute_wide", {divide_up(sides, share), sides <= 1 << 16},
      {parameter::each_of(substitution_parameters(form, b.at)), t, {b, access::update}, share});
}

}  // namespace perch::detail::dense
