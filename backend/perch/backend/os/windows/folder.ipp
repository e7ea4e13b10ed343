/// \file
/// The bodies of `os/folder.hpp` on Windows.
#pragma once

#include <perch/backend/os/folder.hpp>
#include <perch/backend/os/windows/handles.ipp>
#include <perch/backend/os/windows/security.ipp>
#include <perch/backend/os/windows/strings.ipp>

#include <string>

namespace perch::detail {

descriptor create_in(const folder_handle& folder, const std::string& name, audience who) {
  using namespace windows;
  user_only security;
  return open_file(folder + widened(name), GENERIC_READ_ | GENERIC_WRITE_, CREATE_NEW_, 0,
                   who == audience::owner ? security.attributes() : nullptr);
}

bool rename_in(const folder_handle& folder, const std::string& from, const std::string& to) {
  using namespace windows;
  const auto rename = [](const std::wstring& old_path, const std::wstring& new_path) {
    constexpr DWORD_ replacing = 1;
    const bool is_done = MoveFileExW(old_path.c_str(), new_path.c_str(), replacing) != 0;
    if (!is_done) {
      set_errno();
    }
    return is_done;
  };
  const std::wstring source = folder + widened(from);
  const std::wstring target = folder + widened(to);
  if (rename(source, target)) {
    return true;
  }

  // A file that is open cannot be replaced, but it can step aside.
  const std::wstring aside = folder + L".old" + widened(from);
  if (errno != EACCES || has_attribute(target, FILE_ATTRIBUTE_DIRECTORY_) ||
      !rename(target, aside)) {
    return false;
  }
  if (!rename(source, target)) {
    rename(aside, target);
    return false;
  }
  DeleteFileW(aside.c_str());
  return true;
}

void remove_in(const folder_handle& folder, const std::string& name) {
  windows::DeleteFileW((folder + windows::widened(name)).c_str());
}

}  // namespace perch::detail
