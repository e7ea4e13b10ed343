/// \file
/// Containers over several devices, out-of-core work, and streams of small records.
#pragma once

#include <perch/backend/hide_macros.hpp>

#include <perch/distributed/common/divided_amg.hpp>
#include <perch/distributed/partitioned/by_speed.hpp>
#include <perch/distributed/partitioned/partitioned.hpp>
#include <perch/distributed/partitioned/partitioned_sparse.hpp>
#include <perch/solvers.hpp>
#include <perch/streaming/chunks.hpp>
#include <perch/streaming/ingest.hpp>
#include <perch/streaming/streamed_prod.hpp>

#ifndef PERCH_SEPARATE_COMPILATION
#include <perch/src/divided_sparse.hpp>
#include <perch/src/multi_device.hpp>
#endif

#include <perch/backend/restore_macros.hpp>
