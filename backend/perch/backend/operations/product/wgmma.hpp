/// \file
/// Launches products of half, bfloat16 and TF32 on Hopper's tensor cores.
#pragma once

#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/product/launch.hpp>
#include <perch/backend/operations/product/problem.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

namespace perch::detail {

/// NVIDIA's program binary is PTX text. This aims it at `sm_90a`, which the compiler cannot, and
/// brings to life the instructions that the kernel left in comments.
inline cl::Program retarget_to_sm_90a(connection& link, const cl::Program& built) {
  std::string ptx;
  for (const auto& binary : built.getInfo<CL_PROGRAM_BINARIES>()) {
    if (ptx.empty()) {
      ptx.assign(binary.begin(), binary.end());
    }
  }
  constexpr std::string_view target = ".target sm_90";
  constexpr std::string_view marker = "//sm_90a";
  const std::size_t target_at = ptx.find(target);
  if (target_at == std::string::npos || ptx.find(marker) == std::string::npos) {
    throw build_error("cannot retarget a program for " + link.can.name,
                      "its binary is not the expected PTX");
  }
  ptx.insert(target_at + target.size(), "a");
  for (std::size_t at = ptx.find(marker); at != std::string::npos; at = ptx.find(marker, at)) {
    ptx.replace(at, marker.size(), marker.size(), ' ');
  }

  const auto* bytes = reinterpret_cast<const unsigned char*>(ptx.data());
  const std::size_t size = ptx.size();
  cl_int status = CL_SUCCESS;
  cl::Program retargeted(clCreateProgramWithBinary(link.context()(), 1, &link.device()(), &size,
                                                   &bytes, nullptr, &status));
  if (status != CL_SUCCESS) {
    throw build_error("cannot retarget a program for " + link.can.name,
                      std::string(status_name(status)));
  }
  return retargeted;
}

namespace sources {

// clang-format off
inline constexpr const char* product_wgmma =
#include <perch/kernels/product/wgmma.cl>
;
// clang-format on

}  // namespace sources

namespace families {

inline constexpr kernel_family product_wgmma{
    .name = "product_wgmma",
    .kernels = {"product_wgmma", "pack_factors"},
    .files = {sources::product_common, sources::product_gpu, sources::product_wgmma},
    .edit_ptx = retarget_to_sm_90a};

}  // namespace families

/// \param terms 1, or 2 to split each float in two. Then a guarded launch of the usual kernel does
///   the product instead if packing meets a value that cannot be split.
inline void add_wgmma_launches(command_list& out, const product_problem& problem,
                               std::size_t terms) {
  constexpr std::size_t block_bytes = std::size_t{128} * 128;
  constexpr std::size_t header_bytes = 1024;
  constexpr std::size_t group = 2 * 128 + 32;
  const element_type type = problem.type;
  const std::size_t tile_cols = terms == 2 ? 128 : 256;
  const std::size_t blocks_deep = divide_up(problem.depth * facts(type).bytes, 128);
  const std::size_t blocks =
      problem.batches * blocks_deep *
      (divide_up(problem.rows, 128) + round_up(problem.cols, tile_cols) / 128);
  const factor_layout left = problem.left(16 / facts(type).bytes);
  const factor_layout right = problem.right(16 / facts(type).bytes);
  const recipe how{families::product_wgmma,
                   problem.work,
                   1,
                   {{"PARTS", problem.parts},
                    {"TRIANGLE", static_cast<std::size_t>(problem.work.wanted)},
                    {"SPLIT", 0},
                    {"GROUP", group},
                    {"TILE_ROWS", 128},
                    {"TILE_COLS", tile_cols},
                    {"STAGES", terms == 2 ? 3 : 4},
                    {"TERMS", terms},
                    {"FORMAT", type == element_type::f32   ? 0
                               : type == element_type::f16 ? 1
                                                           : 2},
                    {"LEFT_ALONG_DEPTH", left.along_depth},
                    {"LEFT_ALIGNED", left.aligned},
                    {"RIGHT_ALONG_DEPTH", right.along_depth},
                    {"RIGHT_ALIGNED", right.aligned}}};

  const guard packed{out.add_scratch(header_bytes + blocks * terms * block_bytes), out.new_token()};
  out.add(how, {.kernel = "pack_factors",
                .groups = blocks,
                .group_size = 256,
                .parameters = {blocks_deep, packed.token, parameter::each_of(problem.sizes()),
                               buffer_in{packed.scratch, access::overwrite}},
                .stores = false});
  out.add(how, {.groups = std::min(problem.tiles(128, tile_cols), out.can().compute_units),
                .group_size = group,
                .parameters = {blocks_deep, packed.token, parameter::each_of(problem.sizes()),
                               buffer_in{packed.scratch, access::read}}});
  if (terms == 2) {
    launch_on_gpu(out, problem, &packed);
  }
}

/// Declines a product of so few tiles, or a batch of matrices so small, that
/// the usual kernels are faster.
inline bool launch_on_wgmma(command_list& out, const job& work, std::size_t terms) {
  const product_problem problem(work);
  const bool enough = problem.tiles(128, 128) * 4 / terms >= out.can().compute_units / 2;
  const bool mostly_padding = problem.batches > 1 && std::min(problem.rows, problem.cols) < 128;
  if (!out.can().is_hopper() || out.device().wgmma_failed || mostly_padding || !enough) {
    return false;
  }
  if (!out.trial([&] { add_wgmma_launches(out, problem, terms); })) {
    launch_on_gpu(out, problem);  // Throws if the fault was in the formula.
    out.device().wgmma_failed = true;
  }
  return true;
}

}  // namespace perch::detail
