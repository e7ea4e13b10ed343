/// \file
/// The part of Windows that Perch calls.
///
/// `windows.h` would give users thousands of macros, such as `min` and `ERROR`, and would fix its
/// settings for them. So this takes Boost's declarations, and adds those that Boost lacks. They
/// agree with the system's, which a program may include before or after.
#pragma once

#include <boost/winapi/access_rights.hpp>
#include <boost/winapi/basic_types.hpp>
#include <boost/winapi/character_code_conversion.hpp>
#include <boost/winapi/directory_management.hpp>
#include <boost/winapi/dll.hpp>
#include <boost/winapi/environment.hpp>
#include <boost/winapi/error_codes.hpp>
#include <boost/winapi/file_management.hpp>
#include <boost/winapi/file_mapping.hpp>
#include <boost/winapi/get_current_process.hpp>
#include <boost/winapi/get_current_process_id.hpp>
#include <boost/winapi/get_last_error.hpp>
#include <boost/winapi/get_proc_address.hpp>
#include <boost/winapi/handles.hpp>
#include <boost/winapi/heap_memory.hpp>
#include <boost/winapi/local_memory.hpp>
#include <boost/winapi/overlapped.hpp>
#include <boost/winapi/page_protection_flags.hpp>
#include <boost/winapi/security.hpp>
#include <boost/winapi/system.hpp>
#include <boost/winapi/time.hpp>

#include <bit>
#include <memory>

struct _MEMORYSTATUSEX;

#define PERCH_WINDOWS_CALL(result) extern "C" BOOST_SYMBOL_IMPORT result BOOST_WINAPI_WINAPI_CC

// Windows' `DWORD` is `unsigned long`, its `BOOL` is `int`, and its `HANDLE` is `void*`.
PERCH_WINDOWS_CALL(wchar_t**) CommandLineToArgvW(const wchar_t*, int*);
PERCH_WINDOWS_CALL(int) ConvertSidToStringSidW(void*, wchar_t**);
PERCH_WINDOWS_CALL(int)
ConvertStringSecurityDescriptorToSecurityDescriptorW(const wchar_t*, unsigned long, void**,
                                                     unsigned long*);
PERCH_WINDOWS_CALL(int) GetAce(_ACL*, unsigned long, void**);
PERCH_WINDOWS_CALL(wchar_t*) GetCommandLineW();
PERCH_WINDOWS_CALL(unsigned long) GetFileType(void*);
PERCH_WINDOWS_CALL(unsigned long)
GetFinalPathNameByHandleW(void*, wchar_t*, unsigned long, unsigned long);
PERCH_WINDOWS_CALL(unsigned long)
GetFullPathNameW(const wchar_t*, unsigned long, wchar_t*, wchar_t**);
PERCH_WINDOWS_CALL(int)
GetKernelObjectSecurity(void*, unsigned long, void*, unsigned long, unsigned long*);
PERCH_WINDOWS_CALL(int) GetModuleHandleExW(unsigned long, const wchar_t*, boost::winapi::HMODULE_*);
PERCH_WINDOWS_CALL(int) GetSecurityDescriptorDacl(void*, int*, _ACL**, int*);
PERCH_WINDOWS_CALL(int) GetSecurityDescriptorOwner(void*, void**, int*);
PERCH_WINDOWS_CALL(int) GlobalMemoryStatusEx(_MEMORYSTATUSEX*);
PERCH_WINDOWS_CALL(int) OpenProcessToken(void*, unsigned long, void**);
PERCH_WINDOWS_CALL(int) SetFileSecurityW(const wchar_t*, unsigned long, void*);
PERCH_WINDOWS_CALL(int) SetFileTime(void*, const _FILETIME*, const _FILETIME*, const _FILETIME*);

#undef PERCH_WINDOWS_CALL

namespace perch::detail::windows {

using namespace boost::winapi;

/// A function of a loaded library that no declaration here could match, or that no header has.
template <class Pointer>
Pointer function_of(const wchar_t* library, const char* name) {
  return std::bit_cast<Pointer>(get_proc_address(GetModuleHandleW(library), name));
}

struct handle_closer {
  void operator()(void* handle) const { CloseHandle(handle); }
};

using owned_handle = std::unique_ptr<void, handle_closer>;

struct local_freer {
  void operator()(void* memory) const { LocalFree(memory); }
};

/// Memory that a call has allocated for its caller.
template <class T>
using local_memory = std::unique_ptr<T, local_freer>;

}  // namespace perch::detail::windows
