/// \file
/// The bodies of `os/this_program.hpp` on POSIX.
#pragma once

#include <perch/backend/os/this_program.hpp>

#include <pthread.h>
#include <unistd.h>

#include <cstdint>

namespace perch::detail {

std::uint32_t process_number() { return static_cast<std::uint32_t>(getpid()); }

void call_in_forked_child(void (*handler)()) { pthread_atfork(nullptr, nullptr, handler); }

void* first_offer_of_modules(void* offer) { return offer; }

void keep_module_loaded() noexcept {}

bool exit_holds_a_lock() noexcept { return false; }

bool other_threads_are_gone() noexcept { return false; }

}  // namespace perch::detail
