/// \file
/// Puts aside the macros of `windows.h` that have the names of Perch's functions and variables.
/// Every public header starts with this, and ends with `restore_macros.hpp`.

#include <perch/backend/config.hpp>  // So that a wrong language standard is the first error.

#ifdef _WIN32
#pragma push_macro("far")
#undef far
#pragma push_macro("max")
#undef max
#pragma push_macro("min")
#undef min
#pragma push_macro("near")
#undef near
#pragma push_macro("small")
#undef small
#endif
