#pragma once

#include <cstdlib>

namespace test {

/// Asks PoCL for three untuned devices. It calls them "pthread" up to version 3, and "cpu" since.
/// They never use the user's cache of kernels.
inline void ask_for_three_devices() {
  const char* const cache = std::getenv("PERCH_TEST_CACHE_DIR");
  setenv("PERCH_CACHE_DIR", cache != nullptr ? cache : "", 1);
  setenv("PERCH_TUNING_DIR", "no-tuning", 1);
  setenv("POCL_DEVICES", "pthread pthread pthread cpu cpu cpu", 0);
}

}  // namespace test
