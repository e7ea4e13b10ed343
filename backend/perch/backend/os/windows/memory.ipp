/// \file
/// The bodies of `os/memory.hpp` on Windows.
#pragma once

#include <perch/backend/os/memory.hpp>
#include <perch/backend/os/windows/api.ipp>

#include <malloc.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace perch::detail {

std::size_t installed_host_bytes() {
  struct {
    windows::DWORD_ own_bytes;
    windows::DWORD_ load;
    std::uint64_t physical_bytes;
    std::array<std::uint64_t, 6> others;
  } status{};
  status.own_bytes = sizeof status;
  GlobalMemoryStatusEx(reinterpret_cast<::_MEMORYSTATUSEX*>(&status));
  return status.physical_bytes;
}

/// Windows gives huge pages only to privileged accounts.
void prefer_huge_pages(void* /*start*/, std::size_t /*bytes*/) {}

std::shared_ptr<std::byte> aligned_array(std::size_t bytes) {
  return {static_cast<std::byte*>(_aligned_malloc(bytes, least_array_alignment)),
          +[](std::byte* array) { _aligned_free(array); }};
}

}  // namespace perch::detail
