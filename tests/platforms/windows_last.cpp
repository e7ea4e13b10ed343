// Perch leaves a program free to include <windows.h> later, with settings of its own.
#include <perch/device.hpp>

#if defined(_WINDOWS_) || defined(WIN32_LEAN_AND_MEAN) || defined(near) || defined(ERROR)
#error "Perch has let macros of <windows.h> through"
#endif

#include <winsock2.h>
// The sockets must come first.
#include <windows.h>
