/// \file
/// The bodies of `os/memory.hpp` on POSIX.
#pragma once

#include <perch/backend/os/memory.hpp>
#include <perch/backend/sizes.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstdlib>
#include <memory>

namespace perch::detail {

std::size_t installed_host_bytes() {
  return static_cast<std::size_t>(sysconf(_SC_PHYS_PAGES)) *
         static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
}

void prefer_huge_pages([[maybe_unused]] void* start, [[maybe_unused]] std::size_t bytes) {
#ifdef MADV_HUGEPAGE
  if (std::align(huge_page_bytes, huge_page_bytes, start, bytes) != nullptr) {
    madvise(start, bytes - bytes % huge_page_bytes, MADV_HUGEPAGE);
  }
#endif
}

std::shared_ptr<std::byte> aligned_array(std::size_t bytes) {
  const bool is_large = bytes >= 2 * huge_page_bytes;
  const std::size_t alignment = is_large ? huge_page_bytes : least_array_alignment;
  void* const memory = std::aligned_alloc(alignment, round_up(bytes, alignment));
  if (memory != nullptr && is_large) {
    prefer_huge_pages(memory, bytes);
  }
  return {static_cast<std::byte*>(memory), +[](std::byte* array) { std::free(array); }};
}

}  // namespace perch::detail
