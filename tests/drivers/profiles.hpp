// The GPUs that the simulated driver can pose as, by the limits that such devices report.
#pragma once

#include <cstddef>
#include <cstdint>

namespace driver {

inline constexpr std::size_t kib = 1 << 10;
inline constexpr std::size_t mib = 1 << 20;
inline constexpr std::size_t gib = 1 << 30;

struct profile {
  const char* name;
  std::uint32_t vendor_id = 0;
  const char* version = "OpenCL 1.2";
  const char* extensions = "";
  bool is_available = true;
  bool has_compiler = true;
  bool has_double = false;
  bool is_integrated = false;
  bool has_display = true;
  std::uint32_t nvidia_sm = 0;
  std::uint32_t compute_units = 8;
  std::uint32_t megahertz = 1000;
  std::size_t group_size = 256;
  std::size_t kernel_group_size = group_size;  // What each kernel turns out to allow.
  std::size_t launch_items = SIZE_MAX;
  std::size_t local_bytes = 32 * kib;
  std::size_t parameter_bytes = 1024;
  std::size_t buffer_bytes = 1 * gib;
  std::size_t memory_bytes = 4 * gib;

  // It notices a reset only in a wait, marks only the awaited event, and calls exhausted memory a
  // lack of resources.
  bool is_like_intel = false;
};

inline constexpr profile radeon{.name = "Radeon RX 6800",
                                .vendor_id = 0x1002,
                                .version = "OpenCL 2.0",
                                .extensions = "cl_khr_fp64 cl_amd_device_attribute_query",
                                .has_double = true,
                                .compute_units = 30,
                                .megahertz = 2100,
                                .launch_items = UINT32_MAX,
                                .local_bytes = 64 * kib,
                                .buffer_bytes = 13 * gib,
                                .memory_bytes = 16 * gib};

inline constexpr profile intel{.name = "Intel Iris Xe",
                               .vendor_id = 0x8086,
                               .version = "OpenCL 3.0",
                               .is_integrated = true,
                               .compute_units = 96,
                               .megahertz = 1300,
                               .group_size = 512,
                               .kernel_group_size = 256,
                               .local_bytes = 64 * kib,
                               .parameter_bytes = 2048,
                               .buffer_bytes = 4 * gib - 8 * kib,
                               .memory_bytes = 1024 * gib,
                               .is_like_intel = true};

inline constexpr profile apple{.name = "Apple M1",
                               .vendor_id = 0x1027f00,
                               .extensions = "cl_APPLE_SetMemObjectDestructor",
                               .is_integrated = true,
                               .parameter_bytes = 4096,
                               .memory_bytes = 5 * gib};

inline constexpr profile mali{.name = "Mali-G52",
                              .extensions = "cl_arm_core_id cl_arm_import_memory",
                              .is_integrated = true,
                              .compute_units = 2,
                              .megahertz = 800,
                              .group_size = 384,
                              .kernel_group_size = 64,
                              .memory_bytes = 2 * gib};

// Later cards get inline PTX, which PoCL cannot run.
inline constexpr profile geforce{.name = "GeForce GTX 1080",
                                 .vendor_id = 0x10de,
                                 .version = "OpenCL 3.0",
                                 .extensions = "cl_khr_fp64 cl_nv_compiler_options",
                                 .has_double = true,
                                 .nvidia_sm = 61,
                                 .compute_units = 20,
                                 .megahertz = 1700,
                                 .group_size = 1024,
                                 .local_bytes = 48 * kib,
                                 .parameter_bytes = 4352,
                                 .buffer_bytes = 2 * gib,
                                 .memory_bytes = 8 * gib};

}  // namespace driver
