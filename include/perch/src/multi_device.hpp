/// \file
/// The bodies of partitions and streams.
#pragma once

#include <perch/evaluation/divided/division.ipp>
#include <perch/evaluation/divided/narrow.ipp>
#include <perch/evaluation/divided/row_blocks.ipp>
#include <perch/evaluation/divided/spread.ipp>
#include <perch/evaluation/rectangles.ipp>
#include <perch/streaming/batch_ring.ipp>
#include <perch/streaming/mapped_file.ipp>
#include <perch/streaming/stream_options.ipp>
