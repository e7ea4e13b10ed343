/// \file
/// The programs that build and solve with sparse matrices. They have no formulas.
#pragma once

#include <perch/backend/device_context.hpp>
#include <perch/backend/launch.hpp>
#include <perch/backend/operations/element_type.hpp>
#include <perch/backend/operations/kernel_sources.hpp>
#include <perch/backend/sizes.hpp>
#include <perch/backend/text.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace perch::detail {
namespace sources {

// clang-format off
inline constexpr const char* sparse_routine =
#include <perch/kernels/sparse/routine.cl>
;
inline constexpr const char* sparse_pattern =
#include <perch/kernels/sparse/pattern.cl>
;
inline constexpr const char* sparse_multiply =
#include <perch/kernels/sparse/multiply.cl>
;
inline constexpr const char* sparse_triangle =
#include <perch/kernels/sparse/triangle.cl>
;
inline constexpr const char* sparse_aggregate =
#include <perch/kernels/sparse/aggregate.cl>
;
// clang-format on

}  // namespace sources

struct routine_family {
  std::uint64_t id;
  const char* file;
  std::array<std::string_view, 6> kernels;
};

namespace families {

inline constexpr routine_family sparse_pattern{
    210,
    sources::sparse_pattern,
    {"find_rows", "find_starts", "find_diagonal", "count_digits", "place_digits"}};
inline constexpr routine_family sparse_multiply{
    211, sources::sparse_multiply, {"bound_rows", "count_rows", "fill_rows"}};
inline constexpr routine_family sparse_triangle{
    212, sources::sparse_triangle, {"solve_level", "solve_levels"}};
inline constexpr routine_family sparse_aggregate{
    213,
    sources::sparse_aggregate,
    {"find_strong", "spread_states", "decide_states", "join_roots", "join_neighbours",
     "weigh_smoother"}};

}  // namespace families

struct grid {
  std::size_t groups = 1;
  std::size_t group_size = 1;
  bool brief = false;
};

/// The grid for a kernel's `FOR_EACH` over `count` numbers.
/// \param cpu_run How many of them are worth a work-item of a CPU.
inline grid grid_for(std::size_t count, const capabilities& can, std::size_t cpu_run = 2048) {
  const std::size_t group = can.is_cpu ? 1 : std::min<std::size_t>(can.group_size, 128);
  return {divide_up(count, can.is_cpu ? cpu_run : group), group};
}

/// One program of a family.
struct routine_program {
  const routine_family& family;
  element_type type = element_type::f32;
  bool teams = false;

  /// A launch of the kernel of that name, without its arguments.
  [[nodiscard, gnu::cold]] launch call(device_context& device, std::string_view name,
                                       const grid& over) const {
    launch made;
    made.built = device.programs.get({family.id, static_cast<std::uint64_t>(type), teams ? 1U : 0U},
                                     [&] { return source(device.link.can); });
    const sequence<kernel>& kernels = made.built->kernels;
    made.code = &kernels[kernels.find([&](const kernel& each) { return each.name == name; })];
    made.brief = over.brief;
    made.work_items[0] = over.groups * over.group_size;
    made.group_size[0] = over.group_size;
    return made;
  }

 private:
  [[nodiscard, gnu::cold]] program_source source(const capabilities& can) const {
    const std::string_view name = facts(type).name;
    program_source made{
        join({"#define LANES 1\n#define CPU ", can.is_cpu, "\n#define TEAMS ", teams,
              "\n#define COMPLEX ", is_complex(type), "\n#define NUMBER ", name, sources::elements,
              "DEFINE_ELEMENT(NUMBER)\n#define T NUMBER\n",
              is_complex(type) ? sources::complex : "", sources::sparse_routine, family.file}),
        "-w",
        {}};
    for (const std::string_view kernel_name : family.kernels) {
      if (!kernel_name.empty()) {
        made.kernel_names.push_back(kernel_name);
      }
    }
    return made;
  }
};

}  // namespace perch::detail
