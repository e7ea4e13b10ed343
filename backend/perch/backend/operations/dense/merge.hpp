/// \file
/// Launches one level of divide and conquer. `kernels/dense/merge.cl` has the method.
#pragma once

#include <perch/backend/operations/dense/program.hpp>
#include <perch/backend/sizes.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace perch::detail::dense {

// clang-format off
inline constexpr kernel_family merge_family{
    "dense_merge",
    {"find_roots", "refit_weights", "mix_vectors", "combine_vectors", "read_ends"},
    {common_source,
#include <perch/kernels/dense/merge.cl>
    }};
// clang-format on

/// One position in a block. Its poles come first, in rising order, and then what was deflated,
/// latest first.
template <std::floating_point Real>
struct merge_entry {
  Real pole, weight;
  Real cosine, sine;                 ///< Of the rotation that deflated it.
  std::uint32_t first, middle, end;  ///< The block's two halves.
  std::uint32_t poles_end;
  std::uint32_t source;   ///< The half's vector that it stands for.
  std::uint32_t partner;  ///< The vector with which that was rotated, or else the same.

  template <std::floating_point To>
  [[nodiscard]] merge_entry<To> as() const {
    return {static_cast<To>(pole),
            static_cast<To>(weight),
            static_cast<To>(cosine),
            static_cast<To>(sine),
            first,
            middle,
            end,
            poles_end,
            source,
            partner};
  }
};

template <std::floating_point Real>
struct merge_root {
  Real offset;  ///< From the pole at `origin`; for singular values, between their squares.
  Real weight;
  Real top, bottom;  ///< The ends of the new vector.
  std::uint32_t origin;

  [[nodiscard]] merge_root<double> widened() const { return {offset, weight, top, bottom, origin}; }
};

struct merge_launcher {
  resident plan;     ///< A `merge_entry` for each position.
  resident roots;    ///< A `merge_root` for each.
  resident mixture;  ///< Square.
  bool singular;

  void find_roots() const {
    for_each_position("find_roots", {});
    for_each_position("refit_weights", {});
  }

  void mix_vectors(bool left) const {
    for_each_position("mix_vectors", {left, {mixture, access::update}});
  }

  void combine_vectors(const resident& to, const resident& halves) const {
    enqueue("combine_vectors", mixture.at.rows, {{to, access::update}, halves, mixture});
  }

  void read_ends(const resident& vectors) const { for_each_position("read_ends", {vectors}); }

 private:
  [[nodiscard]] dense_kernels kernels() const {
    dense_kernels made(merge_family, mixture);
    made.shape.group = made.shape.warp;  // Small groups spread the few work-items over the device.
    return made;
  }

  void enqueue(std::string_view name, std::size_t groups, parameter_list own) const {
    kernels().enqueue(name, {groups}, {mixture.at.rows, singular, plan, {roots, access::overwrite}},
                      own);
  }

  void for_each_position(std::string_view name, parameter_list own) const {
    const geometry shape = kernels().shape;
    enqueue(name, divide_up(mixture.at.rows, shape.nvidia != 0 ? 1 : shape.group), own);
  }
};

}  // namespace perch::detail::dense
