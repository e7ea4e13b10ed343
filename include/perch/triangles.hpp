/// \file
/// The tags that name a triangle of a matrix.
#pragma once

#include <perch/backend/hide_macros.hpp>

#include <concepts>

namespace perch {
inline namespace linalg {

/// The triangle of a matrix on and below its diagonal.
struct lower_tag {};

/// The triangle of a matrix on and above its diagonal.
struct upper_tag {};

/// The triangle below the diagonal, with ones in place of the diagonal.
struct unit_lower_tag {};

/// The triangle above the diagonal, with ones in place of the diagonal.
struct unit_upper_tag {};

}  // namespace linalg

/// One of the four tags.
template <class Tag>
concept triangle_tag = std::same_as<Tag, lower_tag> || std::same_as<Tag, upper_tag> ||
                       std::same_as<Tag, unit_lower_tag> || std::same_as<Tag, unit_upper_tag>;

namespace detail {

template <triangle_tag Tag>
inline constexpr bool is_lower = std::same_as<Tag, lower_tag> || std::same_as<Tag, unit_lower_tag>;

template <triangle_tag Tag>
inline constexpr bool has_unit_diagonal =
    std::same_as<Tag, unit_lower_tag> || std::same_as<Tag, unit_upper_tag>;

}  // namespace detail
}  // namespace perch

#include <perch/backend/restore_macros.hpp>
