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

/// How the kernels cut up their work on a device.
struct geometry {
  geometry(const capabilities& can, element_type type)
      : group(can.is_cpu ? 1 : std::min<std::size_t>(std::bit_floor(can.group_size), 256)),
        warp(std::min<std::size_t>(group, 32)),
        nvidia(can.nvidia_sm >= 70 && warp == 32),
        lone_group(nvidia && can.group_size >= 1024 ? 1024 : group),
        tile_rows((nvidia ? 1024 : 512) / facts(type).bytes),
        tall_rows(can.is_cpu ? 256 : group),
        strip(can.is_cpu ? 4 * can.vector_bytes / facts(type).bytes : 1),
        defer_rows(can.is_cpu ? 512 : warp) {}

  std::size_t group;
  std::size_t warp;        ///< Neighbouring work-items, which take neighbouring elements.
  bool nvidia;             ///< A warp runs in step, and groups can wait for each other.
  std::size_t lone_group;  ///< Of a kernel that has only one.
  std::size_t tile_rows;   ///< Of a panel, in a GPU's local memory.
  std::size_t tall_rows;   ///< Of a triangle with few right sides.
  std::size_t strip;       ///< Right sides that a work-item substitutes at once.
  std::size_t defer_rows;  ///< Of a group in `defer_update`.
};

// clang-format off
inline constexpr const char* common_source =
#include <perch/kernels/dense/common.cl>
;
// clang-format on

/// Calls the kernels of a family, for one device and element type.
class dense_kernels {
 public:
  dense_kernels(const kernel_family& family, const resident& like)
      : shape(like.device->link.can, like.type),
        family_(family),
        device_(*like.device),
        type_(like.type) {}

  geometry shape;

  struct grid {
    std::size_t groups;
    bool is_short = false;  ///< As in `launch`.
    bool lone = false;      ///< The group has the size `lone_group`.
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
    const recipe how{family_,
                     type_,
                     1,
                     {{"DOUBLE", needs_double(type_)},
                      {"NVIDIA", shape.nvidia},
                      {"LEAF", leaf},
                      {"GROUP", shape.group},
                      {"WARP", shape.warp},
                      {"LONE_GROUP", shape.lone_group},
                      {"TILE_ROWS", shape.tile_rows},
                      {"TALL_ROWS", shape.tall_rows},
                      {"STRIP", shape.strip},
                      {"DEFER_ROWS", shape.defer_rows}}};
    command_list out(device_);
    out.add(how, {.kernel = name,
                  .groups = work.groups,
                  .group_size = work.lone ? shape.lone_group : shape.group,
                  .parameters = {parameter::each_of(leading), parameter::each_of(others)},
                  .is_short = work.is_short});
    return out;
  }

 private:
  const kernel_family& family_;
  device_context& device_;
  element_type type_;
};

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

  /// The parameter that gets one of the numbers of `submit`.
  static constexpr argument number(std::uint32_t index) {
    return {.size = sizeof(cl_ulong), .of_constant = index};
  }

  void submit(std::size_t groups, bool is_short,
              const std::array<cl_ulong, most_numbers>& numbers) {
    std::array<constant, most_numbers> constants;
    for (std::size_t index = 0; index < most_numbers; ++index) {
      std::memcpy(constants[index].bytes.data(), &numbers[index], sizeof(cl_ulong));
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
