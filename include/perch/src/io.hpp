/// \file
/// The bodies of the readers and writers of files.
#pragma once

#include <perch/io/decimal.ipp>
#include <perch/io/file.ipp>
#include <perch/io/market_parser.ipp>
#include <perch/io/market_reader.ipp>
#include <perch/io/market_writer.ipp>
#include <perch/io/npy.ipp>
#include <perch/io/npy_header.ipp>
#include <perch/io/signatures.ipp>
