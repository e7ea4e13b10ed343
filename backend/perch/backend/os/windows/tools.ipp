/// \file
/// The bodies of `os/tools.hpp` on Windows.
#pragma once

#include <perch/backend/os/windows/strings.ipp>

#include <io.h>
#include <malloc.h>

#include <array>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <string>
#include <vector>

namespace perch::detail {

void set_environment_variable(const char* name, const char* value) {
  const std::wstring wide_name = windows::widened(name);
  const std::wstring wide_value = windows::widened(value != nullptr ? value : "");
  // The C library has a copy of the environment, in which no value can be empty.
  _wputenv_s(wide_name.c_str(), wide_value.c_str());
  windows::SetEnvironmentVariableW(wide_name.c_str(),
                                   value != nullptr ? wide_value.c_str() : nullptr);
}

std::vector<std::string> command_line(int /*argc*/, char** /*argv*/) {
  int count = 0;
  const windows::local_memory<wchar_t*> words(CommandLineToArgvW(GetCommandLineW(), &count));
  std::vector<std::string> arguments;
  for (const wchar_t* const word : std::span(words.get(), static_cast<std::size_t>(count))) {
    arguments.push_back(windows::narrowed(word));
  }
  return arguments;
}

bool is_stderr_a_terminal() { return _isatty(_fileno(stderr)) != 0; }

std::size_t resident_bytes() {
  using namespace windows;
  struct {
    DWORD_ own_bytes;
    DWORD_ faults;
    std::size_t peak;
    std::size_t resident;
    std::array<std::size_t, 6> others;
  } counters{};
  using query = BOOL_(BOOST_WINAPI_WINAPI_CC*)(HANDLE_, void*, DWORD_);
  function_of<query>(L"kernel32.dll", "K32GetProcessMemoryInfo")(GetCurrentProcess(), &counters,
                                                                 sizeof counters);
  return counters.resident;
}

void trim_heap() { _heapmin(); }

}  // namespace perch::detail
