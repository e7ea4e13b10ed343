/// \file
/// The kernel files that belong to no one family: the prelude, and the libraries of functions.
#pragma once

namespace perch::detail::sources {

// Pointers rather than views, whose lengths the compiler would count letter by letter.
// clang-format off
inline constexpr const char* slices =
#include <perch/kernels/slices.cl>
;
inline constexpr const char* elements =
#include <perch/kernels/elements.cl>
;
inline constexpr const char* prelude =
#include <perch/kernels/prelude.cl>
;
inline constexpr const char* read_ahead =
#include <perch/kernels/read_ahead.cl>
;
inline constexpr const char* messages =
#include <perch/kernels/messages.cl>
;
inline constexpr const char* sub_groups =
#include <perch/kernels/sub_groups.cl>
;
inline constexpr const char* mended_builtins =
#include <perch/kernels/map/mended_builtins.cl>
;
inline constexpr const char* round_to_odd =
#include <perch/kernels/map/round_to_odd.cl>
;
inline constexpr const char* complex =
#include <perch/kernels/complex.cl>
;
inline constexpr const char* complex_functions =
#include <perch/kernels/map/complex_functions.cl>
;
inline constexpr const char* random =
#include <perch/kernels/map/random.cl>
;
// clang-format on

}  // namespace perch::detail::sources
