#pragma once

#include <perch/backend/os/tools.hpp>

#include <cstdlib>

namespace test {

/// Asks PoCL for three untuned devices. It calls them "pthread" up to version 3, and "cpu" since.
/// They never use the user's cache of kernels.
inline void ask_for_three_devices() {
  using perch::detail::set_environment_variable;
  const char* const cache = std::getenv("PERCH_TEST_CACHE_DIR");
  set_environment_variable("PERCH_CACHE_DIR", cache != nullptr ? cache : "");
  set_environment_variable("PERCH_TUNING_DIR", "no-tuning");
  if (std::getenv("POCL_DEVICES") == nullptr) {
    set_environment_variable("POCL_DEVICES", "pthread pthread pthread cpu cpu cpu");
  }
}

}  // namespace test
