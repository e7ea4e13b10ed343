/// \file
/// The bodies of `os/tools.hpp` on POSIX.
#pragma once

#include <unistd.h>
#ifdef __APPLE__
#include <libproc.h>
#include <malloc/malloc.h>
#else
#include <malloc.h>
#endif

#include <cstddef>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

namespace perch::detail {

void set_environment_variable(const char* name, const char* value) {
  if (value != nullptr) {
    setenv(name, value, 1);
  } else {
    unsetenv(name);
  }
}

std::vector<std::string> command_line(int argc, char** argv) { return {argv, argv + argc}; }

bool is_stderr_a_terminal() { return isatty(STDERR_FILENO) != 0; }

std::size_t resident_bytes() {
#ifdef __APPLE__
  proc_taskinfo task{};
  proc_pidinfo(getpid(), PROC_PIDTASKINFO, 0, &task, sizeof task);
  return task.pti_resident_size;
#else
  std::size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
#endif
}

void trim_heap() {
#ifdef __APPLE__
  malloc_zone_pressure_relief(nullptr, 0);
#elif defined(__GLIBC__)
  malloc_trim(0);
#endif
}

}  // namespace perch::detail
