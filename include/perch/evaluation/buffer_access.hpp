/// \file
/// Direct access to a container's elements from OpenCL: lending its buffer, and wrapping one.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/evaluation/ownership.hpp>
#include <perch/evaluation/tensor.hpp>

#include <cstddef>
#include <memory>

namespace perch::detail {

/// A buffer in the C API's handle or in CLHPP's, for the length of a call.
struct buffer_handle {
  buffer_handle(cl_mem plain) noexcept : handle(plain) {}
  buffer_handle(const cl::Buffer& wrapped) noexcept : handle(wrapped()) {}

  cl_mem handle;
};

PERCH_DECL void wrap_buffer(ownership& owner, tensor& own, cl_mem buffer, std::size_t rows,
                            std::size_t cols, device_context& device);

/// An open loan of a whole storage's buffer. The destructor closes it too, and throws nothing.
class loan {
 public:
  virtual ~loan() = default;

  [[nodiscard]] virtual const cl::Buffer& buffer() const = 0;
  [[nodiscard]] virtual device_context& device() const = 0;

  /// If what was written cannot be ordered before later reads, the container is spoiled.
  virtual void close() = 0;
};

PERCH_DECL std::unique_ptr<loan> open_loan(const tensor& whole, const ownership& owned,
                                           bool writing);

}  // namespace perch::detail
