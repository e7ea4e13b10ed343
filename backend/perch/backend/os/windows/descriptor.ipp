/// \file
/// The bodies of `os/descriptor.hpp` on Windows.
#pragma once

#include <perch/backend/os/descriptor.hpp>
#include <perch/backend/os/windows/handles.ipp>
#include <perch/backend/os/windows/strings.ipp>

#include <io.h>
#include <share.h>

#include <cstddef>
#include <cstdio>
#include <optional>
#include <string>
#include <string_view>

namespace perch::detail {

bool descriptor::close() noexcept { return _close(release()) == 0; }

bool write_all(const descriptor& file, std::string_view bytes) {
  constexpr std::size_t most_at_once = std::size_t{16} << 20;  // A network drive may take no more.
  while (!bytes.empty()) {
    const std::string_view part = bytes.substr(0, most_at_once);
    windows::DWORD_ written = 0;
    if (windows::WriteFile(windows::handle_of(file), part.data(), windows::low_half(part.size()),
                           &written, nullptr) == 0) {
      windows::set_errno();
      return false;
    }
    bytes.remove_prefix(written);
  }
  return true;
}

bool flush_to_disk(const descriptor& file) { return _commit(file.number()) == 0; }

file_handle open_stream(const std::string& path, const char* mode) {
  if (path.empty()) {
    errno = ENOENT;
    return nullptr;
  }
  const std::wstring native = windows::native_path(path);
  file_handle stream(_wfsopen(native.c_str(), windows::widened(mode).c_str(), _SH_DENYNO));
  if (stream == nullptr) {
    windows::blame_folder(native);
  }
  return stream;
}

std::optional<std::size_t> regular_size(const descriptor& file) {
  return windows::regular_size_of(windows::handle_of(file));
}

std::optional<std::size_t> regular_size(std::FILE* stream) {
  return windows::regular_size_of(windows::handle_of(_fileno(stream)));
}

}  // namespace perch::detail
