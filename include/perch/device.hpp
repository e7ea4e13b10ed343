/// \file
/// `perch::device`, `perch::devices()`, `perch::default_device()` and `perch::completion`.
#pragma once

#include <perch/backend/hide_macros.hpp>

#include <perch/backend/device/device.hpp>
#include <perch/backend/device/discovery.hpp>
#include <perch/backend/transfer/completion.hpp>
#include <perch/error.hpp>

#ifndef PERCH_SEPARATE_COMPILATION
#include <perch/src/runtime.hpp>
#endif

#include <perch/backend/restore_macros.hpp>
