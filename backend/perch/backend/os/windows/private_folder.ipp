/// \file
/// The bodies of `os/private_folder.hpp` on Windows.
#pragma once

#include <perch/backend/os/private_folder.hpp>
#include <perch/backend/os/windows/handles.ipp>
#include <perch/backend/os/windows/security.ipp>
#include <perch/backend/os/windows/strings.ipp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <ratio>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace perch::detail {

namespace windows {

inline std::chrono::system_clock::time_point time_of(FILETIME_ time) {
  using namespace std::chrono;
  using ticks = duration<std::int64_t, std::ratio<1, 10'000'000>>;
  constexpr seconds from_1601_to_1970(11'644'473'600);
  // A date beyond the range of nanoseconds would overflow them.
  constexpr auto range = duration_cast<ticks>(nanoseconds::max());
  const ticks since_1601(
      static_cast<std::int64_t>(from_halves(time.dwHighDateTime, time.dwLowDateTime)));
  return system_clock::time_point(
      duration_cast<system_clock::duration>((since_1601 - from_1601_to_1970) % range));
}

inline descriptor open_folder(const std::wstring& path, DWORD_ access) {
  return open_file(path, access, OPEN_EXISTING_, FILE_FLAG_BACKUP_SEMANTICS_);
}

/// `path` ends in a backslash. A part of it that is there, or is no folder, is passed over.
inline void create_private_folders(const std::wstring& path) {
  user_only security;
  for (std::size_t end = 0; (end = path.find(L'\\', end + 1)) != std::wstring::npos;) {
    create_directory(path.substr(0, end).c_str(), security.attributes());
  }
}

/// Such a file has stepped aside, to a name that `rename_in` starts with a dot. Wine still gives
/// its old name, which now leads to another file.
inline bool is_replaced(HANDLE_ file) {
  const std::wstring path = text_from([&](wchar_t* buffer, DWORD_ room) {
    return GetFinalPathNameByHandleW(file, buffer, room, 0);
  });
  const std::optional own = status_of(file);
  if (!own || own->nNumberOfLinks == 0 || path[path.rfind(L'\\') + 1] == L'.') {
    return true;
  }
  const descriptor named = open_file(path, GENERIC_READ_);
  const auto other = named.is_open() ? status_of(handle_of(named)) : own;
  return other && (other->nFileIndexLow != own->nFileIndexLow ||
                   other->nFileIndexHigh != own->nFileIndexHigh);
}

}  // namespace windows

private_file::private_file(const folder_handle& folder, const std::string& name) {
  using namespace windows;
  constexpr DWORD_ to_set_dates = 0x100;
  const std::wstring path = folder + widened(name);
  descriptor file =
      open_file(path, GENERIC_READ_ | to_set_dates, OPEN_EXISTING_, FILE_FLAG_OPEN_REPARSE_POINT_);
  if (!file.is_open()) {  // The folder may be read-only.
    file = open_file(path, GENERIC_READ_, OPEN_EXISTING_, FILE_FLAG_OPEN_REPARSE_POINT_);
  }
  if (!file.is_open() || !windows::is_private(handle_of(file))) {
    return;
  }
  if (const std::optional status = status_of(handle_of(file));
      status && (status->dwFileAttributes & FILE_ATTRIBUTE_REPARSE_POINT_) == 0) {
    file_ = std::move(file);
    size_ = from_halves(status->nFileSizeHigh, status->nFileSizeLow);
    touched_at_ = time_of(status->ftLastWriteTime);
  }
}

std::string private_file::read() const {
  using namespace windows;
  std::string bytes(size_, '\0');
  OVERLAPPED_ from_start{};
  DWORD_ got = 0;
  windows::ReadFile(handle_of(file_), bytes.data(), low_half(size_), &got, &from_start);
  return got == size_ ? std::move(bytes) : std::string();
}

void private_file::touch() const {
  windows::FILETIME_ now{};
  windows::GetSystemTimeAsFileTime(&now);
  SetFileTime(windows::handle_of(file_), nullptr, nullptr, reinterpret_cast<::_FILETIME*>(&now));
}

bool private_file::claim() const {
  using namespace windows;
  constexpr DWORD_ exclusive_and_at_once = 3;
  OVERLAPPED_ beyond_end{};  // A lock on the contents would keep readers out.
  beyond_end.OffsetHigh = 1;
  const bool is_taken =
      windows::LockFileEx(handle_of(file_), exclusive_and_at_once, 0, 1, 0, &beyond_end) == 0 &&
      GetLastError() == ERROR_LOCK_VIOLATION_;

  return !is_taken && !is_replaced(handle_of(file_));
}

private_folder::private_folder(const std::string& path) : folder_(windows::native_path(path)) {
  using namespace windows;
  if (folder_.empty()) {
    return;
  }
  folder_ += folder_.ends_with(L'\\') ? L"" : L"\\";
  if (!has_attribute(folder_, FILE_ATTRIBUTE_DIRECTORY_)) {
    windows::create_private_folders(folder_);
  }
  const descriptor folder = open_folder(folder_, GENERIC_READ_);
  is_trusted_ = folder.is_open() && has_attribute(folder_, FILE_ATTRIBUTE_DIRECTORY_) &&
                windows::is_private(handle_of(folder));
}

bool private_folder::is_writable() const {
  constexpr windows::DWORD_ to_add_files = 2;
  return is_trusted_ && windows::open_folder(folder_, to_add_files).is_open();
}

std::vector<private_folder::listed_file> private_folder::list(std::string_view extension) const {
  using namespace windows;
  std::vector<listed_file> files;
  WIN32_FIND_DATAW_ entry{};
  const HANDLE_ first =
      is_trusted_ ? find_first_file((folder_ + L"*").c_str(), &entry) : INVALID_HANDLE_VALUE_;
  if (first == INVALID_HANDLE_VALUE_) {
    return files;
  }
  const auto close_listing = [](HANDLE_ opened) { FindClose(opened); };
  const std::unique_ptr<void, decltype(close_listing)> listing(first);
  do {
    if (std::string name = windows::narrowed(entry.cFileName); name.ends_with(extension)) {
      files.push_back({std::move(name), from_halves(entry.nFileSizeHigh, entry.nFileSizeLow),
                       time_of(entry.ftLastWriteTime)});
    }
  } while (find_next_file(listing.get(), &entry) != 0);
  return files;
}

bool private_folder::allows_file_of(std::size_t /*bytes*/) { return true; }

}  // namespace perch::detail
