/// \file
/// The bodies of `os/this_program.hpp` on Windows.
#pragma once

#include <perch/backend/os/this_program.hpp>
#include <perch/backend/os/windows/api.ipp>

#include <atomic>
#include <cstdint>
#include <string>

namespace perch::detail {

std::uint32_t process_number() { return windows::GetCurrentProcessId(); }

/// Windows has no `fork`.
void call_in_forked_child(void (* /*handler*/)()) {}

/// Each DLL has its own copy of every variable, so the modules meet in a named page of memory. The
/// heap's address is random, which keeps other processes from taking the name first.
void* first_offer_of_modules(void* offer) {
  using namespace windows;
  static void** const first = [] {
    const std::wstring name = L"Local\\perch_process_1-" + std::to_wstring(process_number()) +
                              L"-" +
                              std::to_wstring(reinterpret_cast<std::uintptr_t>(GetProcessHeap()));
    const HANDLE_ page = create_file_mapping(INVALID_HANDLE_VALUE_, nullptr, PAGE_READWRITE_, 0,
                                             sizeof(void*), name.c_str());
    return static_cast<void**>(MapViewOfFile(page, FILE_MAP_WRITE_, 0, 0, sizeof(void*)));
  }();
  if (first == nullptr) {
    return offer;
  }
  void* earlier = nullptr;
  return std::atomic_ref(*first).compare_exchange_strong(earlier, offer) ? offer : earlier;
}

void keep_module_loaded() noexcept {
  constexpr windows::DWORD_ pin_by_address = 1 | 4;
  static const wchar_t inside_module = 0;
  windows::HMODULE_ found = nullptr;
  GetModuleHandleExW(pin_by_address, &inside_module, &found);
}

bool exit_holds_a_lock() noexcept { return true; }

bool other_threads_are_gone() noexcept {
  using query = windows::BOOLEAN_(BOOST_WINAPI_WINAPI_CC*)();
  const auto is_ending = windows::function_of<query>(L"ntdll.dll", "RtlDllShutdownInProgress");
  return is_ending != nullptr && is_ending() != 0;
}

}  // namespace perch::detail
