// A second translation unit, of an application that includes CLHPP first, with its own settings.
#define CL_HPP_ENABLE_EXCEPTIONS
#ifdef PERCH_TEST_LOADER_IS_1_2  // Wine's opencl.dll exports nothing later.
#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#else
#define CL_HPP_TARGET_OPENCL_VERSION 300
#define CL_HPP_MINIMUM_OPENCL_VERSION 200
#endif
#include <CL/opencl.hpp>

#include <perch/perch.hpp>

float sum_in_other_unit(const perch::vector<float>& x) {
  const cl::CommandQueue own(x.device().context());
  return sum(perch::vector<float>(x, perch::device::adopt(own)));
}
