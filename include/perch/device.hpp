/// \file
/// `perch::device`, `perch::devices()`, `perch::default_device()` and `perch::completion`.
#pragma once

#include <perch/backend/completion.hpp>
#include <perch/backend/device.hpp>
#include <perch/backend/discovery.hpp>
#include <perch/error.hpp>
