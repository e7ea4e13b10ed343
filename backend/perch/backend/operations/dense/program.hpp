/// \file
/// The programs of the dense solvers, and how one of their kernels is enqueued.
#pragma once

#include <perch/backend/device_context.hpp>
#include <perch/backend/launch.hpp>
#include <perch/backend/operations/element_type.hpp>
#include <perch/backend/operations/formula_source.hpp>
#include <perch/backend/operations/kernel_sources.hpp>
#include <perch/backend/operations/window.hpp>
#include <perch/backend/sizes.hpp>
#include <perch/backend/text.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace perch::detail::dense {

/// The most rows of a triangle, or columns of a panel, that one kernel takes.
inline constexpr std::size_t leaf = 32;

/// Elements in the memory of the device that is to use them.
struct resident {
  device_context* device = nullptr;
  lease held;
  window at;
  element_type type = element_type::u8;
};

inline resident scratch_on(device_context& device, std::size_t bytes) {
  return {&device, device.memory.allocate(bytes), {}};
}

/// A parameter of a kernel: a number, or a buffer and its window.
struct parameter {
  template <std::unsigned_integral Number>
  constexpr parameter(Number value) : number(static_cast<std::size_t>(value)) {}
  constexpr parameter(const resident& buffer, access how = access::read)
      : elements(&buffer), mode(how) {}

  std::size_t number = 0;
  const resident* elements = nullptr;  ///< Without memory, it is a null pointer in the kernel.
  access mode = access::read;
};

/// How the kernels cut up their work on a device.
struct geometry {
  geometry(const capabilities& can, element_type type)
      : group(can.is_cpu ? 1 : std::min<std::size_t>(std::bit_floor(can.group_size), 256)),
        team(std::min<std::size_t>(group, 32)),
        nvidia(can.nvidia_sm >= 70 && team == 32),
        lone_group(nvidia && can.group_size >= 1024 ? 1024 : group),
        tile_rows((nvidia ? 1024 : 512) / facts(type).bytes),
        tall_rows(can.is_cpu ? 256 : group),
        strip(can.is_cpu ? 4 * can.vector_bytes / facts(type).bytes : 1),
        defer_rows(can.is_cpu ? 512 : team) {}

  std::size_t group;
  std::size_t team;
  bool nvidia;             ///< A team is a warp, and groups can wait for each other.
  std::size_t lone_group;  ///< Of a kernel that has only one.
  std::size_t tile_rows;   ///< Of a panel, in a GPU's local memory.
  std::size_t tall_rows;   ///< Of a triangle with few right sides.
  std::size_t strip;       ///< Right sides that a work-item substitutes at once.
  std::size_t defer_rows;  ///< Of a group in `defer_update`.
};

struct family {
  std::uint64_t id;
  std::array<std::string_view, 8> kernels;
  std::array<const char*, 7> files;  ///< They follow `common.cl`.
};

// clang-format off
inline constexpr const char* common_source =
#include <perch/kernels/dense/common.cl>
;
// clang-format on

[[gnu::cold]] inline program_source source_of(const family& kind, const capabilities& can,
                                              element_type type, const geometry& shape) {
  program_source made{{}, "-w", {}};
  const auto define = [&](const char* macro, phrase value) {
    append(made.text, {"#define ", macro, " ", value, "\n"});
  };
  define("LANES", 1);
  define("T", facts(type).name);
  define("REAL", needs_double(type) ? "double" : "float");
  define("LIMITS", needs_double(type) ? "DBL" : "FLT");
  define("COMPLEX", is_complex(type));
  define("ON_GPU", can.is_gpu && !can.is_cpu);  // A simulated device may be neither.
  define("ON_CPU", can.is_cpu && !can.is_gpu);
  define("NVIDIA", shape.nvidia);
  define("LEAF", leaf);
  define("GROUP", shape.group);
  define("TEAM", shape.team);
  define("LONE_GROUP", shape.lone_group);
  define("TILE_ROWS", shape.tile_rows);
  define("TALL_ROWS", shape.tall_rows);
  define("STRIP", shape.strip);
  define("DEFER_ROWS", shape.defer_rows);
  append(made.text, {sources::elements, "DEFINE_ELEMENT(T)\n",
                     is_complex(type) ? sources::complex : "", common_source});
  for (const char* const file : kind.files) {
    append(made.text, {file != nullptr ? file : ""});
  }
  for (const std::string_view name : kind.kernels) {
    if (!name.empty()) {
      made.kernel_names.push_back(name);
    }
  }
  return made;
}

/// A family of kernels for one device and element type.
///
/// Launches take no hold on what they write, so that must be memory which no other thread can see
/// and of which there is no replica.
class kernel_set {
 public:
  kernel_set(const family& kind, const resident& like)
      : shape(like.device->link.can, like.type),
        kind_(kind),
        device_(*like.device),
        type_(like.type) {}

  geometry shape;

  struct grid {
    std::size_t groups;
    bool brief = false;  ///< As in `launch`.
    bool lone = false;   ///< The group has the size `lone_group`.
  };

  /// \param leading Parameters that come before the others.
  [[gnu::noinline]] void enqueue(std::string_view name, const grid& work,
                                 std::initializer_list<parameter> leading,
                                 std::initializer_list<parameter> others = {}) const {
    launch call;
    call.built =
        device_.programs.get({kind_.id, static_cast<std::uint64_t>(type_), shape.group},
                             [&] { return source_of(kind_, device_.link.can, type_, shape); });
    const sequence<kernel>& kernels = call.built->kernels;
    call.code = &kernels[kernels.find([&](const kernel& each) { return each.name == name; })];
    call.brief = work.brief;
    call.group_size[0] = work.lone ? shape.lone_group : shape.group;
    call.work_items[0] = work.groups * call.group_size[0];
    for (const auto& list : {leading, others}) {
      for (const parameter& each : list) {
        pass(call, each);
      }
    }
    device_.queue.make_room();
    device_.memory.with_retry([&] { device_.queue.submit(call); });
  }

 private:
  static void pass(launch& call, const parameter& given) {
    if (given.elements == nullptr) {
      call.pass(cl_ulong{given.number});
      return;
    }
    if (given.elements->held) {
      call.pass_buffer(given.elements->held->memory, given.mode);
    } else {
      call.pass(cl_mem{});
    }
    pass_window(call, given.elements->at);
  }

  const family& kind_;
  device_context& device_;
  element_type type_;
};

}  // namespace perch::detail::dense
