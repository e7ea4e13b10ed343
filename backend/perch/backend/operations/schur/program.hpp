/// \file
/// How the kernels for general eigenproblems cut up their work, and the settings that tell them so.
#pragma once

#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/dense/program.hpp>
#include <perch/backend/operations/kernel_family.hpp>
#include <perch/backend/operations/parameter.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>

namespace perch::detail::dense::general {

// clang-format off
inline constexpr kernel_family schur_family{
    "schur",
    {"reflect_next", "multiply_newest", "weigh_vectors", "chase_bulges", "multiply_lines",
     "solve_vector_rows", "finish_vectors"},
    {common_source,
#include <perch/kernels/schur/hessenberg.cl>
,
#include <perch/kernels/schur/sweep.cl>
,
#include <perch/kernels/schur/eigenvectors.cl>
    }};
// clang-format on

/// The rows of the eigenvectors that one launch solves for, or one more to keep a pair together.
inline constexpr std::size_t vector_block = 64;

struct schur_geometry : geometry {
  schur_geometry(const capabilities& can, element_type type)
      : geometry(can, type),
        chase_group(group),
        chase_window(can.is_cpu ? 64
                                : widest_in((nvidia != 0 ? 47U : 31U) << 10, facts(type).bytes)),
        bulges(chase_window < 40 ? 4 : 8),
        most_extent(facts(type).bytes > 8 ? 60 : 120),
        pack_lines(can.is_cpu ? std::min(2 * can.vector_bytes / facts(type).bytes,
                                         std::size_t{is_complex(type) ? 8U : 16U})
                              : 1) {
    most_extent = std::max(most_extent, chase_window);
  }

  std::size_t chase_group;
  std::size_t chase_window;  ///< The rows in which a group chases a chain of bulges.
  std::size_t bulges;        ///< In a chain.
  std::size_t most_extent;   ///< The rows of the largest window that `multiply_lines` takes.
  std::size_t pack_lines;    ///< That a work-item of it multiplies at once.

  template <std::invocable<const recipe&> Use>
  [[nodiscard]] auto with_recipe(const kernel_family& family, element_type type,
                                 const Use& use) const {
    return geometry::with_recipe(family, type, use, setting("CHASE_GROUP", chase_group),
                                 setting("CHASE_WINDOW", chase_window), setting("BULGES", bulges),
                                 setting("MOST_EXTENT", most_extent),
                                 setting("PACK_LINES", pack_lines),
                                 setting("PACK_REALS", pack_lines * (is_complex(type) ? 2 : 1)),
                                 setting("VECTOR_BLOCK", vector_block));
  }

  /// The rows by which a chain advances in a round.
  [[nodiscard]] std::size_t steps() const { return chase_window - 3 * bulges - 1; }

 private:
  /// The largest window that fits in so much local memory, with its unitary matrix.
  static std::size_t widest_in(std::size_t local_bytes, std::size_t element_bytes) {
    std::size_t rows = 64;
    while (rows * (2 * rows + 1) * element_bytes > local_bytes) {
      --rows;
    }
    return rows;
  }
};

/// Calls those kernels, for one device and element type.
class schur_kernels : public family_kernels<schur_geometry> {
 public:
  explicit schur_kernels(const resident& like) : family_kernels(schur_family, like) {}
};

}  // namespace perch::detail::dense::general
