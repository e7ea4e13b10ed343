/// \file
/// Plain OpenCL, as the ceiling against which Perch is measured.
#pragma once

#include <cstddef>

#include "peers/peers.hpp"
#include "race.hpp"

namespace bench {

void require(cl_int status, const char* action);

/// A buffer that starts as a copy of `bytes` at `contents`, or undefined without them.
cl::Buffer make_buffer(const hardware& place, std::size_t bytes, const void* contents = nullptr);

/// `a = b + 2 c` on `float4`, with `bytes` in each array: what the memory can deliver.
contender raw_triad(const hardware& place, std::size_t bytes, const void* contents);

/// A tiny sum, launched with an event and with the arguments that Perch's kernel for it has.
contender raw_launch(const hardware& place);

/// The least that `launches` kernels on `size` floats cost: no event, and no argument is set.
contender raw_bare_launches(const hardware& place, std::size_t size, std::size_t launches);

/// A blocking copy between a buffer and host memory, pinned or pageable.
contender raw_copy(const hardware& place, std::size_t bytes, bool upload, bool pinned);

}  // namespace bench
