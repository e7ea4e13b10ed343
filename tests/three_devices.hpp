#pragma once

#include <cstdlib>

namespace test {

/// Asks PoCL for three untuned devices. It calls them "pthread" up to version 3, and "cpu" since.
inline void ask_for_three_devices() {
  setenv("PERCH_TUNING_DIR", "no-tuning", 1);
  setenv("POCL_DEVICES", "pthread pthread pthread cpu cpu cpu", 0);
}

}  // namespace test
