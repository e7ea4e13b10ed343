/// \file
/// How the kernels of the dense solvers cut up their work, and the settings that tell them so.
#pragma once

#include <perch/backend/device/device_context.hpp>
#include <perch/backend/operations/command_list.hpp>
#include <perch/backend/operations/element_type.hpp>
#include <perch/backend/operations/kernel_family.hpp>
#include <perch/backend/operations/parameter.hpp>
#include <perch/backend/sizes.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>
#include <utility>
#include <vector>

namespace perch::detail::dense {

/// The most rows of a triangle, or columns of a panel, that one kernel takes.
inline constexpr std::size_t leaf = 32;

inline resident scratch_on(device_context& device, std::size_t bytes) {
  return {&device, device.memory.allocate(bytes), {}};
}

/// The work-items in a group of most kernels.
inline std::size_t group_on(const capabilities& can) {
  return can.is_cpu ? 1 : std::min<std::size_t>(std::bit_floor(can.group_size), 256);
}

/// More local memory than this would leave a GPU too few groups at a time.
inline std::size_t usable_local_bytes(const capabilities& can) {
  return std::min<std::size_t>(can.local_bytes, 48 << 10);
}

/// How the kernels cut up their work on a device.
struct geometry {
  geometry(const capabilities& can, element_type type)
      : group(group_on(can)),
        warp(std::min<std::size_t>(group, 32)),
        nvidia(can.has_warp_ptx() && warp == 32 ? can.nvidia_sm : 0),
        lone_group(nvidia != 0 && can.group_size >= 1024 ? 1024 : group),
        row_group(lone_group > group && facts(type).bytes <= 8 ? 512 : group),
        rest_rows((usable_local_bytes(can) - (nvidia != 0 ? 1 : 7) * std::size_t{1024}) / 3 /
                  facts(type).bytes),
        tile_rows((nvidia != 0 ? 1024 : 512) / facts(type).bytes),
        tall_rows(!can.is_cpu  ? group
                  : can.is_gpu ? 256
                               : 2048),
        strip(can.is_cpu ? 4 * can.vector_bytes / facts(type).bytes : 1),
        defer_rows(can.is_cpu ? 512 : warp) {}

  /// \param own Further settings, of a geometry that is derived from this one.
  template <std::invocable<const recipe&> Use, std::same_as<setting>... Own>
  [[nodiscard]] auto with_recipe(const kernel_family& family, element_type type, const Use& use,
                                 const Own&... own) const {
    return use({family,
                type,
                1,
                {{"DOUBLE", needs_double(type)},
                 {"NVIDIA", nvidia},
                 {"LEAF", leaf},
                 {"GROUP", group},
                 {"WARP", warp},
                 {"LONE_GROUP", lone_group},
                 {"ROW_GROUP", row_group},
                 {"REST_ROWS", rest_rows},
                 {"TILE_ROWS", tile_rows},
                 {"TALL_ROWS", tall_rows},
                 {"STRIP", strip},
                 {"DEFER_ROWS", defer_rows},
                 own...}});
  }

  std::size_t group;
  std::size_t warp;  ///< Neighbouring work-items, which take neighbouring elements.
  unsigned
      nvidia;  ///< The compute capability, if a warp runs in step and the kernels have inline PTX.
  std::size_t lone_group;  ///< Of a kernel that has only one.
  std::size_t row_group;   ///< Of a kernel that has a row of a panel in each work-item.
  std::size_t rest_rows;   ///< The most that the kernels of `reflect_rest.cl` take.
  std::size_t tile_rows;   ///< Of a panel, in a GPU's local memory.
  std::size_t tall_rows;   ///< Of a triangle with few right sides.
  std::size_t strip;       ///< Right sides that a work-item substitutes at once.
  std::size_t defer_rows;  ///< Of a group in `defer_update`.

  /// Whether a warp has a work-item for each column of a `leaf`, as the kernels for GPUs need.
  [[nodiscard]] bool has_whole_warps() const { return warp == leaf; }
};

// clang-format off
inline constexpr const char* common_source =
#include <perch/kernels/dense/common.cl>
;
inline constexpr const char* counts_source =
#include <perch/kernels/dense/counts.cl>
;
inline constexpr const char* lines_source =
#include <perch/kernels/dense/lines_cpu.cl>
;
inline constexpr const char* stack_report_source =
#include <perch/kernels/dense/stack_report.cl>
;
// clang-format on

/// Calls the kernels of a family, for one device and element type.
template <std::derived_from<geometry> Geometry>
class family_kernels {
 public:
  family_kernels(const kernel_family& family, const resident& like)
      : shape(fitted(family, *like.device, like.type)),
        family_(family),
        device_(*like.device),
        type_(like.type) {}

  /// With a shape of the caller's own, which may not `fit`.
  family_kernels(const kernel_family& family, device_context& device, element_type type,
                 const Geometry& own)
      : shape(own), family_(family), device_(device), type_(type) {}

  Geometry shape;

  /// Whether the device allows the kernels the shape's `group`.
  [[nodiscard]] bool fit() const {
    const auto widest = [&](const recipe& how) {
      return command_list(device_).program_for(how)->widest_group();
    };
    const capabilities& can = device_.link.can;
    return shape.group <= can.group_size &&
           (!can.limits_kernels || shape.group <= shape.with_recipe(family_, type_, widest));
  }

  struct grid {
    std::size_t groups;
    bool is_short = false;       ///< As in `launch`.
    std::size_t group_size = 0;  ///< 0 for the shape's `group`.
    double effort = 0;           ///< As in `kernel_call`.
  };

  /// Submits one launch, which may write only what no other thread can see.
  /// \param leading Parameters that come before the others.
  void enqueue(std::string_view name, const grid& work, parameter_list leading,
               parameter_list others = {}) const {
    list_of(name, work, leading, others).submit();
  }

  /// The same launch, not yet submitted.
  [[nodiscard]] command_list list_of(std::string_view name, const grid& work,
                                     parameter_list leading, parameter_list others = {}) const {
    command_list out(device_);
    shape.with_recipe(family_, type_, [&](const recipe& how) {
      out.add(how, {.kernel = name,
                    .groups = work.groups,
                    .group_size = work.group_size != 0 ? work.group_size : shape.group,
                    .parameters = {parameter::each_of(leading), parameter::each_of(others)},
                    .is_short = work.is_short,
                    .effort = work.effort});
    });
    return out;
  }

 private:
  static Geometry fitted(const kernel_family& family, device_context& device, element_type type) {
    if (!device.link.can.limits_kernels) {
      return {device.link.can, type};
    }
    const auto build = [&](const capabilities& can) {
      return Geometry(can, type).with_recipe(
          family, type, [&](const recipe& how) { return command_list(device).program_for(how); });
    };
    return {fitted_to_kernels(device, build), type};
  }

  const kernel_family& family_;
  device_context& device_;
  element_type type_;
};

using dense_kernels = family_kernels<geometry>;

/// A launch that is prepared once, and then submitted at each step of a loop. Where the steps take
/// only microseconds, preparing each anew would keep the device waiting.
class repeated_launch {
 public:
  static constexpr std::size_t most_numbers = 3;

  /// \param list Has one launch, whose parameters include some `number`s.
  explicit repeated_launch(command_list list)
      : device_(list.device()), prepared_(std::move(list).take()) {
    prepared_.provide(device_, memory_);
  }

  /// The parameter that gets one of the `values` of `submit`.
  static constexpr argument number(std::uint32_t index) {
    return {.size = sizeof(cl_ulong), .of_constant = index};
  }

  void submit(std::size_t groups, bool is_short, const std::array<cl_ulong, most_numbers>& values) {
    std::array<constant, most_numbers> constants;
    for (std::size_t index = 0; index < most_numbers; ++index) {
      std::memcpy(constants[index].bytes.data(), &values[index], sizeof(cl_ulong));
    }
    launch& only = prepared_.launches.front();
    only.work_items[0] = groups * only.group_size[0];
    only.is_short = is_short;
    before_direct_use();
    device_.queue.make_room();
    prepared_.enqueue(device_, memory_, constants);
  }

 private:
  device_context& device_;
  commands prepared_;
  std::vector<lease> memory_;
};

}  // namespace perch::detail::dense
