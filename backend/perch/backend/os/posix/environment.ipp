/// \file
/// The bodies of `os/environment.hpp` on POSIX.
#pragma once

#include <perch/backend/os/environment.hpp>

#include <cstdlib>
#include <optional>
#include <string>

namespace perch::detail {

std::optional<std::string> environment_variable(const char* name) {
  const char* const value = std::getenv(name);
  return value != nullptr ? std::optional<std::string>(value) : std::nullopt;
}

std::string user_cache_path() {
  if (std::string named = environment_variable("XDG_CACHE_HOME").value_or("");
      named.starts_with('/')) {
    return named;
  }
  const std::string home = environment_variable("HOME").value_or("");
  return home.starts_with('/') ? home + "/.cache" : "";
}

std::string user_settings_path() { return environment_variable("HOME").value_or(".") + "/.config"; }

}  // namespace perch::detail
