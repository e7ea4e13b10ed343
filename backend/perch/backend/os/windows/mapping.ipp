/// \file
/// The bodies of `os/mapping.hpp` on Windows.
#pragma once

#include <perch/backend/os/mapping.hpp>
#include <perch/backend/os/windows/handles.ipp>
#include <perch/backend/os/windows/strings.ipp>

#include <cstddef>
#include <memory>
#include <string>

namespace perch::detail {

namespace windows {

/// What views of a file's first `bytes` are taken from. One to write makes the file that long.
inline owned_handle section_of(const descriptor& file, std::size_t bytes, page_access access) {
  const DWORD_ protection = access == page_access::write ? PAGE_READWRITE_ : PAGE_READONLY_;
  const wchar_t* const no_name = nullptr;
  owned_handle section(create_file_mapping(handle_of(file), nullptr, protection, high_half(bytes),
                                           low_half(bytes), no_name));
  if (section == nullptr) {
    set_errno();
  }
  return section;
}

}  // namespace windows

descriptor open_to_map(const std::string& path) {
  using namespace windows;
  return open_file(native_path(path), GENERIC_READ_, OPEN_EXISTING_, FILE_FLAG_BACKUP_SEMANTICS_);
}

bool reserve_on_disk(const descriptor& file, std::size_t offset, std::size_t size) {
  return windows::section_of(file, offset + size, page_access::write) != nullptr;
}

std::shared_ptr<std::byte> map_pages(const descriptor& file, std::size_t offset, std::size_t size,
                                     page_access access) {
  using namespace windows;
  const owned_handle section = section_of(file, offset + size, access);
  if (section == nullptr) {
    return nullptr;
  }
  SYSTEM_INFO_ system{};
  windows::GetSystemInfo(&system);
  const std::size_t lead = offset % system.dwAllocationGranularity;
  void* const pages =
      MapViewOfFile(section.get(), access == page_access::write ? FILE_MAP_WRITE_ : FILE_MAP_READ_,
                    high_half(offset - lead), low_half(offset - lead), lead + size);
  if (pages == nullptr) {
    set_errno();
    return nullptr;
  }
  return {static_cast<std::byte*>(pages) + lead, [pages](std::byte*) { UnmapViewOfFile(pages); }};
}

}  // namespace perch::detail
