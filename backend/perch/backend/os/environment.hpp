/// \file
/// Environment variables and the user's folders, all in UTF-8.
#pragma once

#include <perch/backend/config.hpp>

#include <optional>
#include <string>

namespace perch::detail {

PERCH_DECL std::optional<std::string> environment_variable(const char* name);

/// Where the user's programs keep their caches, or empty if there is no such place.
PERCH_DECL std::string user_cache_path();

/// Where the user's programs keep their settings.
PERCH_DECL std::string user_settings_path();

}  // namespace perch::detail
