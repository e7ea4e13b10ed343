/// \file
/// What the peers on ViennaCL share. It comes before ViennaCL's own headers.
#pragma once

#include "peers/peers.hpp"
// After the header that chooses the version of OpenCL.
#define VIENNACL_WITH_OPENCL
#include <viennacl/ocl/backend.hpp>

namespace bench {

/// The queue of ViennaCL's context with this number, which the first call sets up on `place`.
template <long Number>
const cl::CommandQueue& viennacl_queue(const hardware& place) {
  static const cl::CommandQueue* const queue = [&] {
    auto* const created = new cl::CommandQueue(place.context, place.device);
    viennacl::ocl::setup_context(Number, place.context(), place.device(), (*created)());
    return created;
  }();
  return *queue;
}

}  // namespace bench
