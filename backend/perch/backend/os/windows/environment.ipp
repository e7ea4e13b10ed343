/// \file
/// The bodies of `os/environment.hpp` on Windows.
#pragma once

#include <perch/backend/os/environment.hpp>
#include <perch/backend/os/windows/strings.ipp>

#include <optional>
#include <string>

namespace perch::detail {

std::optional<std::string> environment_variable(const char* name) {
  const std::wstring wide_name = windows::widened(name);
  const auto read = [&](wchar_t* buffer, windows::DWORD_ room) {
    return windows::GetEnvironmentVariableW(wide_name.c_str(), buffer, room);
  };
  if (read(nullptr, 0) == 0 && windows::GetLastError() == windows::ERROR_ENVVAR_NOT_FOUND_) {
    return std::nullopt;
  }
  return windows::narrowed(windows::text_from(read));
}

std::string user_cache_path() { return environment_variable("LOCALAPPDATA").value_or(""); }

std::string user_settings_path() { return environment_variable("APPDATA").value_or("."); }

}  // namespace perch::detail
