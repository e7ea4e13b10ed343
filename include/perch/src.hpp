/// \file
/// The bodies of the library. A program that defines `PERCH_SEPARATE_COMPILATION` includes this in
/// exactly one of its files, or links the CMake target `perch::compiled`, which does the same.
#pragma once

#include <perch/backend/hide_macros.hpp>

#ifndef PERCH_SEPARATE_COMPILATION
#error "<perch/src.hpp> needs PERCH_SEPARATE_COMPILATION, defined for every file of the program"
#endif

#include <perch/src/dense.hpp>
#include <perch/src/divided_sparse.hpp>
#include <perch/src/eigensolvers.hpp>
#include <perch/src/engine.hpp>
#include <perch/src/fusion.hpp>
#include <perch/src/general_eigen.hpp>
#include <perch/src/io.hpp>
#include <perch/src/multi_device.hpp>
#include <perch/src/multigrid.hpp>
#include <perch/src/order.hpp>
#include <perch/src/preconditioners.hpp>
#include <perch/src/runtime.hpp>
#include <perch/src/signal.hpp>
#include <perch/src/solvers.hpp>
#include <perch/src/sparse.hpp>

#include <perch/backend/restore_macros.hpp>
