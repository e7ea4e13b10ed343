// For clang, before the programs of 0.1.0. One of them gives cl::Buffer a flag and a size that are
// both ints. g++ takes them as meant, but to clang they could as well be two iterators.
#pragma once

#include <perch/backend/opencl.hpp>

inline constexpr cl_mem_flags copy_host_pointer = CL_MEM_COPY_HOST_PTR;
#undef CL_MEM_COPY_HOST_PTR
#define CL_MEM_COPY_HOST_PTR copy_host_pointer
