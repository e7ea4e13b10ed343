/// \file
/// The kernel files, and which of them make up each family of programs.
#pragma once

#include <perch/backend/program_cache.hpp>

#include <array>
#include <cstdint>
#include <string_view>

namespace perch::detail {
namespace sources {

// Pointers rather than views, whose lengths the compiler would count letter by letter.
// clang-format off
inline constexpr const char* elements =
#include <perch/kernels/elements.cl>
;
inline constexpr const char* mended_builtins =
#include <perch/kernels/map/mended_builtins.cl>
;
inline constexpr const char* round_to_odd =
#include <perch/kernels/map/round_to_odd.cl>
;
inline constexpr const char* complex =
#include <perch/kernels/complex.cl>
;
inline constexpr const char* complex_functions =
#include <perch/kernels/map/complex_functions.cl>
;
inline constexpr const char* random =
#include <perch/kernels/map/random.cl>
;
inline constexpr const char* map_cpu =
#include <perch/kernels/map/cpu.cl>
;
inline constexpr const char* map_gpu =
#include <perch/kernels/map/gpu.cl>
;
inline constexpr const char* reduce_state =
#include <perch/kernels/reduce/state.cl>
;
inline constexpr const char* reduce_common =
#include <perch/kernels/reduce/common.cl>
;
inline constexpr const char* reduce_cpu =
#include <perch/kernels/reduce/cpu.cl>
;
inline constexpr const char* reduce_gpu =
#include <perch/kernels/reduce/gpu.cl>
;
inline constexpr const char* scan =
#include <perch/kernels/scan/scan.cl>
;
inline constexpr const char* product_common =
#include <perch/kernels/product/common.cl>
;
inline constexpr const char* product_gpu =
#include <perch/kernels/product/gpu.cl>
;
inline constexpr const char* product_packed =
#include <perch/kernels/product/packed.cl>
;
inline constexpr const char* product_tiled =
#include <perch/kernels/product/tiled.cl>
;
inline constexpr const char* product_tensor =
#include <perch/kernels/product/tensor.cl>
;
inline constexpr const char* product_wgmma =
#include <perch/kernels/product/wgmma.cl>
;
// clang-format on

}  // namespace sources

struct kernel_family {
  std::uint64_t id;
  std::array<std::string_view, 2> kernels;
  std::array<const char*, 5> files;  ///< They follow the elements and the formulas.
  ptx_editor edit_ptx = nullptr;
};

namespace families {

inline constexpr kernel_family map_cpu{1, {"map"}, {sources::map_cpu}};
inline constexpr kernel_family map_gpu{2, {"map"}, {sources::map_gpu}};
inline constexpr kernel_family scan{5, {"scan", "scan_totals"}, {sources::scan}};
inline constexpr kernel_family product_packed{
    6, {"product_packed"}, {sources::product_common, sources::product_packed}};
inline constexpr kernel_family product_tiled{
    7,
    {"product_tiled", "merge_splits"},
    {sources::product_common, sources::product_gpu, sources::product_tiled}};
inline constexpr kernel_family product_tensor{
    8,
    {"product_tensor", "merge_splits"},
    {sources::product_common, sources::product_gpu, sources::product_tensor}};

}  // namespace families
}  // namespace perch::detail
