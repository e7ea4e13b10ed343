/// \file
/// Finding the machine's devices.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/device/capabilities.hpp>
#include <perch/backend/device/device.hpp>
#include <perch/backend/opencl.hpp>

#include <string>
#include <string_view>
#include <vector>

namespace perch {
namespace detail {

/// The device with the index `wanted` or, if that is no number, the first whose name contains it.
PERCH_DECL device select_device(const std::vector<device>& all, std::string_view wanted);

/// The hardware of `devices()`, in its order.
PERCH_DECL std::vector<cl::Device> usable_hardware();

/// Opens every device that is not listed because of a flaw, for a check of what it gets wrong.
PERCH_DECL std::vector<device> open_unusable_devices();

}  // namespace detail

/// The usable devices of all platforms: discrete GPUs, then integrated ones, then the rest.
/// \throws device_error if there is none.
PERCH_DECL const std::vector<device>& devices();

/// A device that a driver offers, and that Perch never chooses.
struct unusable_device {
  std::string name;
  std::string reason;
};

/// What `devices()` leaves out.
PERCH_DECL std::vector<unusable_device> unusable_devices();

/// The device of a container that is given none: the first of `devices()`, or the one that the
/// variable `PERCH_DEVICE` names by its index or by part of its name. It never changes.
PERCH_DECL device default_device();

}  // namespace perch
