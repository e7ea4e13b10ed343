/// \file
/// Containers over several devices, out-of-core work, and streams of small records.
#pragma once

#include <perch/multi_device/by_speed.hpp>
#include <perch/multi_device/chunks.hpp>
#include <perch/multi_device/ingest.hpp>
#include <perch/multi_device/partitioned.hpp>
#include <perch/multi_device/partitioned_sparse.hpp>
#include <perch/multi_device/streamed_prod.hpp>
