// What takes longest to parse and is not Perch's. It is precompiled for the check of each header.
#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <boost/proto/core.hpp>

#include <complex>
#include <condition_variable>
#include <thread>
