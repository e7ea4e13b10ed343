/// \file
/// Copies between a tensor and packed elements on the host, in the tensor's own layout.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/transfer/completion.hpp>
#include <perch/evaluation/tensor.hpp>

#include <vector>

namespace perch::detail {

/// Copies elements between tensors of one shape, on the target's device.
PERCH_DECL void copy_elements(const tensor& from, const tensor& to);

PERCH_DECL void copy_to_host(const tensor& from, void* to);

PERCH_DECL void copy_from_host(const void* from, const tensor& to);

PERCH_DECL bool is_resident(const tensor& elements, device_context& device);

/// Ends when all of some transfers to `device` have.
PERCH_DECL completion after_all(std::vector<completion> parts, const device_context& device);

PERCH_DECL completion start_copy_to_host(const tensor& from, void* to);

/// A view with gaps is filled by a kernel, which must wait for the upload, so that is done at once.
PERCH_DECL completion start_copy_from_host(const void* from, const tensor& to);

PERCH_DECL completion start_prefetch(const tensor& elements, device_context& device);

}  // namespace perch::detail
