/// \file
/// Whether the bodies of the runtime are compiled in every file of a program, or once.
#pragma once

/// Marks the declaration of a function whose body stands in an `.ipp` file.
#ifdef PERCH_SEPARATE_COMPILATION
#define PERCH_DECL
#else
#define PERCH_DECL inline
#endif
