/// \file
/// The bodies of `os/mapping.hpp` on POSIX.
#pragma once

#include <perch/backend/os/mapping.hpp>

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <memory>
#include <mutex>
#include <string>

namespace perch::detail {

descriptor open_to_map(const std::string& path) {
  return descriptor(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
}

bool reserve_on_disk(const descriptor& file, std::size_t offset, std::size_t size) {
#ifdef __APPLE__
  static std::mutex growing;  // Otherwise one thread might cut off what another has just added.
  const std::lock_guard lock(growing);
  const off_t now = lseek(file.number(), 0, SEEK_END);
  const auto end = static_cast<off_t>(offset + size);
  if (now < 0 || now >= end) {
    return now >= 0;
  }
  fstore_t room{F_ALLOCATEALL, F_PEOFPOSMODE, 0, end - now, 0};
  const bool has_room = fcntl(file.number(), F_PREALLOCATE, &room) == 0 || errno == ENOTSUP;
  return has_room && ftruncate(file.number(), end) == 0;
#else
  errno = posix_fallocate(file.number(), static_cast<off_t>(offset), static_cast<off_t>(size));
  return errno == 0;
#endif
}

std::shared_ptr<std::byte> map_pages(const descriptor& file, std::size_t offset, std::size_t size,
                                     page_access access) {
  const std::size_t lead = offset % static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  const int protection = access == page_access::write ? PROT_READ | PROT_WRITE : PROT_READ;
  void* const pages = mmap(nullptr, lead + size, protection, MAP_SHARED, file.number(),
                           static_cast<off_t>(offset - lead));
  if (pages == MAP_FAILED) {
    return nullptr;
  }
  return {static_cast<std::byte*>(pages) + lead,
          [pages, length = lead + size](std::byte*) { munmap(pages, length); }};
}

}  // namespace perch::detail
