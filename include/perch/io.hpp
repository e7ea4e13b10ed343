/// \file
/// Matrix Market and NumPy files.
#pragma once

#include <perch/backend/hide_macros.hpp>

#include <perch/io/matrix_market.hpp>
#include <perch/io/npy.hpp>

#ifndef PERCH_SEPARATE_COMPILATION
#include <perch/src/io.hpp>
#endif

#include <perch/backend/restore_macros.hpp>
