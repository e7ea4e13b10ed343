/// \file
/// The bodies of devices, transfers and files.
#pragma once

#include <perch/backend/device/capabilities.ipp>
#include <perch/backend/device/device.ipp>
#include <perch/backend/device/discovery.ipp>
#include <perch/backend/os/draft.ipp>
#include <perch/backend/os/output_file.ipp>
#include <perch/backend/os/posix/memory.ipp>
#include <perch/backend/text.ipp>
#include <perch/backend/transfer/completion.ipp>
#include <perch/backend/transfer/segments.ipp>
