/// \file
/// The bodies of `os/descriptor.hpp` on POSIX.
#pragma once

#include <perch/backend/os/descriptor.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

namespace perch::detail {

bool descriptor::close() noexcept { return ::close(release()) == 0; }

bool write_all(const descriptor& file, std::string_view bytes) {
  constexpr std::size_t most_at_once = std::size_t{1} << 30;  // macOS refuses 2 GiB.
  while (!bytes.empty()) {
    const std::string_view part = bytes.substr(0, most_at_once);
    const ssize_t written = write(file.number(), part.data(), part.size());
    if (written < 0 && errno != EINTR) {
      return false;
    }
    bytes.remove_prefix(written > 0 ? static_cast<std::size_t>(written) : 0);
  }
  return true;
}

bool flush_to_disk(const descriptor& file) {
#ifdef __APPLE__
  // There `fsync` stops at the drive's cache, but some file systems have nothing better.
  return fcntl(file.number(), F_FULLFSYNC) == 0 || fsync(file.number()) == 0;
#else
  return fdatasync(file.number()) == 0;
#endif
}

file_handle open_stream(const std::string& path, const char* mode) {
  return file_handle(std::fopen(path.c_str(), mode));
}

inline std::optional<std::size_t> regular_size(int number) {
  struct stat status{};
  if (fstat(number, &status) != 0 || !S_ISREG(status.st_mode)) {
    return std::nullopt;
  }
  return static_cast<std::size_t>(status.st_size);
}

std::optional<std::size_t> regular_size(const descriptor& file) {
  return regular_size(file.number());
}

std::optional<std::size_t> regular_size(std::FILE* stream) { return regular_size(fileno(stream)); }

}  // namespace perch::detail
