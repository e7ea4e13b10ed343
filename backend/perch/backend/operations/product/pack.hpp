/// \file
/// Copies of factors that tensor cores cannot read where they lie.
#pragma once

#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/product/launch.hpp>
#include <perch/backend/operations/product/problem.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <optional>

namespace perch::detail {
namespace sources {

// clang-format off
inline constexpr const char* product_pack =
#include <perch/kernels/product/pack.cl>
;
inline constexpr const char* product_verdict =
#include <perch/kernels/product/verdict.cl>
;
// clang-format on

}  // namespace sources

namespace families {

inline constexpr kernel_family product_pack{
    "product_pack",
    {"pack_factors"},
    {"#define FIRST_ARRAY NUMBER\n", sources::product_common, sources::product_nvidia,
     sources::product_pack}};
inline constexpr kernel_family product_verdict{
    .name = "product_verdict", .kernels = {"open_verdict"}, .files = {sources::product_verdict}};

}  // namespace families

/// The turn of a method that may pass it on. If no other came before, this opens the verdict.
inline product_turn passable_turn(command_list& out, const product_problem& problem) {
  if (problem.turn.is_shared()) {
    return problem.turn;
  }
  const std::size_t verdict = out.add_scratch(sizeof(cl_uint));
  out.add({families::product_verdict},
          {.parameters = {buffer_in{verdict, access::overwrite}}, .is_short = true});
  return {verdict, 0};
}

/// Which factors of a product are copied, the left and the right.
struct packing {
  std::array<bool, 2> copies{};
  bool in_stages = false;  ///< As wgmma takes them.
  std::size_t terms = 1;   ///< 2 to split each float in two.

  /// Of a line of a copy.
  [[nodiscard]] std::size_t pitch_bytes(const product_problem& problem) const {
    const std::size_t bytes = problem.depth * facts(problem.type).bytes;
    return round_up(bytes,
                    std::clamp<std::size_t>(std::bit_ceil(bytes), in_stages ? 128 : 16, 128));
  }

  /// In one copy, of one product.
  [[nodiscard]] std::size_t lines(const product_problem& problem, std::size_t factor) const {
    if (!copies[factor]) {
      return 0;
    }
    return factor == 0 ? problem.rows : problem.cols;
  }

  [[nodiscard]] std::size_t bytes(const product_problem& problem) const {
    return problem.batches * terms * (lines(problem, 0) + lines(problem, 1)) * pitch_bytes(problem);
  }
};

/// Launches the copies.
/// \param[out] packed Becomes the job that reads them.
/// \return That job's product.
inline product_problem launch_packing(command_list& out, const product_problem& problem,
                                      const packing& how, job& packed) {
  packed = problem.work;
  const std::size_t element_bytes = facts(problem.type).bytes;
  const std::size_t pitch = how.pitch_bytes(problem) / element_bytes;
  std::array<std::optional<std::size_t>, 2> copies;
  std::array steps{problem.left_step, problem.right_step};
  for (std::size_t factor = 0; factor < 2; ++factor) {
    if (how.copies[factor]) {
      steps[factor] = how.terms * how.lines(problem, factor) * pitch;
      array_ref& array = packed.arrays[factor];
      copies[factor] = array.slot =
          out.add_scratch(problem.batches * steps[factor] * element_bytes);
      array.at = {0, array.at.rows, array.at.cols, factor == 0 ? pitch : 1,
                  factor == 0 ? 1 : pitch};
    }
  }
  const std::array panels{divide_up(how.lines(problem, 0), 128),
                          divide_up(how.lines(problem, 1), 128)};
  if (copies[0] || copies[1]) {
    const std::vector<array_ref>& sources = problem.work.arrays;
    out.add({families::product_pack,
             problem.type,
             1,
             {{"PARTS", 1}, {"TRIANGLE", 0}, {"TERMS", how.terms}}},
            {.groups = problem.batches * (panels[0] + panels[1]) *
                       divide_up(problem.depth * element_bytes, 128),
             .group_size = 256,
             .parameters = {problem.depth, pitch * element_bytes / 16, how.in_stages,
                            buffer_in{problem.turn.verdict, access::update}, problem.turn.number,
                            buffer_in{sources[0].slot, access::read}, problem.left_at,
                            problem.left_step, problem.rows, panels[0],
                            buffer_in{copies[0], access::overwrite},
                            buffer_in{sources[1].slot, access::read}, problem.right_at.transposed(),
                            problem.right_step, problem.cols, panels[1],
                            buffer_in{copies[1], access::overwrite}},
             .is_short = how.bytes(problem) <= 1 << 22});
  }
  product_problem reading(packed);
  reading.left_step = steps[0];
  reading.right_step = steps[1];
  reading.turn = problem.turn;
  reading.reduction = problem.reduction;
  reading.packed = how.copies;
  return reading;
}

}  // namespace perch::detail
