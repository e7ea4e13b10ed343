/// \file
/// Copies between a rectangle in an array on the host and the start of a container, for streams.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/memory/byte_runs.hpp>
#include <perch/evaluation/tensor.hpp>

#include <functional>

namespace perch::detail {

PERCH_DECL void upload_to_start(const void* array, const byte_runs& part, const tensor& to);

/// Downloads what a container held when this was made. Until it is destroyed, writers wait.
using departure = std::function<void(void* array, const byte_runs& part)>;

PERCH_DECL departure hold_for_download(const tensor& from);

/// Waits until no kernel uses these elements.
PERCH_DECL void wait_until_unused(const tensor& elements);

}  // namespace perch::detail
