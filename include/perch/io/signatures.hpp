/// \file
/// Tells from its first bytes what a file is that a reader cannot take.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/text.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace perch::detail {

/// All signatures lie within so many bytes.
inline constexpr std::size_t signature_bytes = 512;

/// What a file that begins with `start` is, and what to do about it. Empty if that is unknown.
PERCH_DECL std::string known_other_format(std::string_view start);

/// The same for a reader of text, to which any other binary data is foreign too.
PERCH_DECL std::string why_not_text(std::string_view start);

}  // namespace perch::detail
