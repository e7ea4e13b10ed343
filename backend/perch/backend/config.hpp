/// \file
/// What depends on the way of building, and on the compiler. No other file uses an extension.
#pragma once

#if __cplusplus < 202002L && !(defined(_MSVC_LANG) && _MSVC_LANG >= 202002L)
#error "perch: compile with -std=c++20 or later"
#endif

/// Marks the declaration of a function whose body stands in an `.ipp` file.
#ifdef PERCH_SEPARATE_COMPILATION
#define PERCH_DECL
#else
#define PERCH_DECL inline
#endif

/// Ends the `.ipp` file of templates whose declarations stand apart. `instantiate` is a macro that
/// takes an element type.
#ifdef PERCH_SEPARATE_COMPILATION
#define PERCH_FOR_SOLVER_ELEMENTS(instantiate)                            \
  instantiate(float) instantiate(double) instantiate(std::complex<float>) \
      instantiate(std::complex<double>)
#else
#define PERCH_FOR_SOLVER_ELEMENTS(instantiate)
#endif

/// Marks what shared libraries must have in common, even if they hide their symbols. Windows
/// compares types by name, and shares no variables.
#ifdef _WIN32
#define PERCH_VISIBLE
#else
#define PERCH_VISIBLE [[gnu::visibility("default")]]
#endif

/// Stand round a call that is deprecated, but has no replacement.
#ifdef __GNUC__
#define PERCH_BEGIN_DEPRECATED_USE \
  _Pragma("GCC diagnostic push") _Pragma("GCC diagnostic ignored \"-Wdeprecated-declarations\"")
#define PERCH_END_DEPRECATED_USE _Pragma("GCC diagnostic pop")
#else
#define PERCH_BEGIN_DEPRECATED_USE __pragma(warning(push)) __pragma(warning(disable : 4996))
#define PERCH_END_DEPRECATED_USE __pragma(warning(pop))
#endif
