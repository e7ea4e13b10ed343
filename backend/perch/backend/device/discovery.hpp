/// \file
/// Finding the machine's devices.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/device/capabilities.hpp>
#include <perch/backend/device/device.hpp>
#include <perch/backend/opencl.hpp>

#include <string_view>
#include <vector>

namespace perch {
namespace detail {

/// The device with the index `wanted` or, if that is no number, the first whose name contains it.
PERCH_DECL device select_device(const std::vector<device>& all, std::string_view wanted);

}  // namespace detail

/// The devices of all platforms, GPUs first.
/// \throws device_error if there is none.
PERCH_DECL const std::vector<device>& devices();

/// The device of a container that is given none: the first of `devices()`, or the one that the
/// variable `PERCH_DEVICE` names by its index or by part of its name. It never changes.
PERCH_DECL device default_device();

}  // namespace perch
