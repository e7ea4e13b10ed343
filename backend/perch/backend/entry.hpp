/// \file
/// The border between users' code and the runtime.
#pragma once

/// Marks a function that users' inlined code calls. Behind it the runtime is `gnu::cold`, which is
/// quick to compile. If GCC could see that, it would take the user's code after the call for cold
/// too, and stop optimising its loops.
#if __has_cpp_attribute(gnu::noipa)
#define PERCH_ENTRY [[gnu::noipa]]
#else
#define PERCH_ENTRY [[gnu::noinline]]
#endif
