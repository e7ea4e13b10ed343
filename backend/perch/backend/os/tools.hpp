/// \file
/// The system calls that only `perch-bench` and the tests make. The library does not include this.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace perch::detail {

/// A null value unsets the variable.
inline void set_environment_variable(const char* name, const char* value);

/// The arguments of `main`, in UTF-8.
inline std::vector<std::string> command_line(int argc, char** argv);

inline bool is_stderr_a_terminal();

/// The physical memory that the process has now.
inline std::size_t resident_bytes();

/// Returns the heap's free memory to the system.
inline void trim_heap();

}  // namespace perch::detail

#ifdef _WIN32
#include <perch/backend/os/windows/tools.ipp>
#else
#include <perch/backend/os/posix/tools.ipp>
#endif
