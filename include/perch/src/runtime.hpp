/// \file
/// The bodies of devices, transfers and files.
#pragma once

#include <perch/backend/device/capabilities.ipp>
#include <perch/backend/device/device.ipp>
#include <perch/backend/device/discovery.ipp>
#include <perch/backend/os/system.ipp>
#include <perch/backend/text.ipp>
#include <perch/backend/transfer/completion.ipp>
#include <perch/backend/transfer/segments.ipp>
