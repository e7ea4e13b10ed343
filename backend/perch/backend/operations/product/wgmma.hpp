/// \file
/// The programs that use Hopper's `wgmma`, which the driver's compiler does not know.
#pragma once

#include <perch/backend/operations/kernel_family.hpp>
#include <perch/backend/operations/product/launch.hpp>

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
  // Older assemblers take the strides of a tensor map in other units.
  constexpr std::string_view oldest = ".version 8.6";
  if (ptx.find("tensormap") != std::string::npos &&
      ptx.compare(std::min(ptx.find(".version "), ptx.size()), oldest.size(), oldest) < 0) {
    throw build_error("cannot retarget a program for " + link.can.name, "its PTX is too old");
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
inline constexpr const char* product_tensor_maps =
#include <perch/kernels/product/tensor_maps.cl>
;
inline constexpr const char* product_supply =
#include <perch/kernels/product/supply.cl>
;
inline constexpr const char* product_wgmma =
#include <perch/kernels/product/wgmma.cl>
;
// clang-format on

}  // namespace sources

namespace families {

inline constexpr kernel_family product_wgmma{
    .name = "product_wgmma",
    .kernels = {"product_wgmma", "merge_splits"},
    .files = {sources::product_common, sources::product_gpu, sources::product_slabs,
              sources::product_nvidia, sources::product_tensor_maps, sources::product_supply,
              sources::product_wgmma},
    .edit_ptx = retarget_to_sm_90a};

}  // namespace families
}  // namespace perch::detail
