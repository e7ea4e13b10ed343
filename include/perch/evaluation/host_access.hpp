/// \file
/// Direct access to a container's elements from the host: mapping, and wrapping the host's memory.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/evaluation/ownership.hpp>
#include <perch/evaluation/tensor.hpp>

#include <cstddef>
#include <memory>

namespace perch::detail {

PERCH_DECL void wrap(ownership& owner, tensor& own, void* array, std::size_t size, std::size_t rows,
                     std::size_t cols, device_context& device);

/// An open mapping of a whole storage. The destructor closes it too, and throws nothing.
class mapping {
 public:
  virtual ~mapping() = default;

  [[nodiscard]] virtual std::byte* data() const = 0;

  /// If what was written cannot be sent back, the container is spoiled and says so when read.
  virtual void close() = 0;
};

/// Null for a container that has no storage.
PERCH_DECL std::unique_ptr<mapping> open_mapping(const tensor& whole, const ownership& owned,
                                                 bool writing);

}  // namespace perch::detail
