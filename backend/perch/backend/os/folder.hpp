/// \file
/// The calls on the names in one folder. A call that fails leaves its cause in `errno`.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/os/descriptor.hpp>

#include <string>

namespace perch::detail {

#ifdef _WIN32
using folder_handle = std::wstring;  ///< Its full path, with a last backslash.
#else
using folder_handle = descriptor;  ///< Every call goes through it, so its path cannot be swapped.
#endif

/// Who may open a new file.
enum class audience : bool { usual, owner };

/// A new file, to read and write. It fails with `EEXIST` if the name is taken.
PERCH_DECL descriptor create_in(const folder_handle& folder, const std::string& name, audience who);

/// Takes the place of a file that is called `to`, even while that is open.
[[nodiscard]] PERCH_DECL bool rename_in(const folder_handle& folder, const std::string& from,
                                        const std::string& to);

PERCH_DECL void remove_in(const folder_handle& folder, const std::string& name);

}  // namespace perch::detail
