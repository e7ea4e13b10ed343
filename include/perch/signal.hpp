/// \file
/// Fourier transforms, convolution, and the structured matrices that multiply through them.
#pragma once

#include <perch/backend/hide_macros.hpp>

#include <perch/signal/convolution.hpp>
#include <perch/signal/frequencies.hpp>
#include <perch/signal/interleaved.hpp>
#include <perch/signal/structured.hpp>
#include <perch/signal/structured_copy.hpp>
#include <perch/signal/transforms.hpp>

#ifndef PERCH_SEPARATE_COMPILATION
#include <perch/src/signal.hpp>
#endif

#include <perch/backend/restore_macros.hpp>
