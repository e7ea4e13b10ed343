/// \file
/// Between the C library's descriptors and `errno`, and the handles and error codes of Windows.
#pragma once

#include <perch/backend/os/descriptor.hpp>
#include <perch/backend/os/windows/api.ipp>

#include <fcntl.h>
#include <io.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <system_error>

namespace perch::detail::windows {

/// Puts the cause of the latest failure into `errno`.
inline void set_errno() {
  const std::error_condition cause =
      std::system_category().default_error_condition(static_cast<int>(GetLastError()));
  errno = cause.category() == std::generic_category() ? cause.value() : EIO;
}

inline HANDLE_ handle_of(int number) { return reinterpret_cast<HANDLE_>(_get_osfhandle(number)); }
inline HANDLE_ handle_of(const descriptor& file) { return handle_of(file.number()); }

inline bool has_attribute(const std::wstring& path, DWORD_ attribute) {
  const DWORD_ attributes = GetFileAttributesW(path.c_str());
  return attributes != INVALID_FILE_ATTRIBUTES_ && (attributes & attribute) != 0;
}

/// Windows gives no cause of its own when a folder is opened as a file.
inline void blame_folder(const std::wstring& path) {
  if (errno == EACCES && has_attribute(path, FILE_ATTRIBUTE_DIRECTORY_)) {
    errno = EISDIR;
  }
}

/// Others may read, write, rename and remove the file meanwhile, as on POSIX.
inline descriptor open_file(const std::wstring& path, DWORD_ access,
                            DWORD_ disposition = OPEN_EXISTING_, DWORD_ flags = 0,
                            SECURITY_ATTRIBUTES_* security = nullptr) {
  constexpr DWORD_ shared = FILE_SHARE_READ_ | FILE_SHARE_WRITE_ | FILE_SHARE_DELETE_;
  const HANDLE_ file =
      create_file(path.c_str(), access, shared, security, disposition, flags, nullptr);
  if (file == INVALID_HANDLE_VALUE_) {
    set_errno();
    blame_folder(path);
    return {};
  }
  descriptor opened(_open_osfhandle(reinterpret_cast<std::intptr_t>(file), _O_NOINHERIT));
  if (!opened.is_open()) {
    CloseHandle(file);
  }
  return opened;
}

/// A pipe or a device has none.
inline std::optional<BY_HANDLE_FILE_INFORMATION_> status_of(HANDLE_ file) {
  constexpr DWORD_ on_disk = 1;
  BY_HANDLE_FILE_INFORMATION_ status{};
  if (GetFileType(file) != on_disk || windows::GetFileInformationByHandle(file, &status) == 0) {
    return std::nullopt;
  }
  return status;
}

constexpr std::uint64_t from_halves(DWORD_ high, DWORD_ low) {
  return std::uint64_t{high} << 32 | low;
}
constexpr DWORD_ high_half(std::uint64_t value) { return static_cast<DWORD_>(value >> 32); }
constexpr DWORD_ low_half(std::uint64_t value) { return static_cast<DWORD_>(value); }

inline std::optional<std::size_t> regular_size_of(HANDLE_ file) {
  const std::optional status = status_of(file);
  if (!status || (status->dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY_) != 0) {
    return std::nullopt;
  }
  return from_halves(status->nFileSizeHigh, status->nFileSizeLow);
}

}  // namespace perch::detail::windows
