/// \file
/// The bodies of `tensor.hpp`.
#pragma once

#include <perch/backend/memory/storage.hpp>
#include <perch/evaluation/scope.hpp>
#include <perch/evaluation/tensor.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>

namespace perch::detail {

void require_square(std::size_t rows, std::size_t cols, const char* purpose) {
  if (rows != cols) {
    fail<shape_error>({purpose, " needs a square matrix, but got ", describe_shape(2, rows, cols)});
  }
}

tensor::tensor(const tensor& other) = default;
tensor::~tensor() = default;

device_context& tensor::device() const {
  return data ? data->owner() : context_of(default_device());
}

void require_support(const device_context& device, element_type type) {
  if (needs_double(type) && !device.link.can.has_double) {
    fail(
        CL_INVALID_OPERATION,
        {device.link.can.name, " does not support double precision: use float, or another device"});
  }
}

std::size_t checked_bytes(tensor_type type, std::size_t rows, std::size_t cols) {
  constexpr std::size_t most = PTRDIFF_MAX;
  const std::size_t each = facts(type.element).bytes;
  if (rows > most || cols > most || (cols != 0 && rows > most / each / cols)) {
    fail<shape_error>({"the size of ", rows, type.rank == 2 ? join({"x", cols}) : "",
                       " elements of ", each, " bytes overflows; was a size negative?"});
  }
  return rows * cols * each;
}

/// Gathered statements keep their containers alive, so running them may make room.
inline std::shared_ptr<storage> allocate_in_scope(device_context& device, std::size_t bytes) {
  std::shared_ptr<storage> made;
  try {
    made = allocate_storage(device, bytes);
  } catch (const out_of_memory&) {
    if (is_recording()) {
      throw;
    }
    before_direct_use();
    made = allocate_storage(device, bytes);
  }
  made->await_first_write();
  return made;
}

bool awaits_first_write(const tensor& elements) noexcept {
  return elements.data->awaits_first_write();
}

std::shared_ptr<const void> attach(const tensor& elements, std::shared_ptr<const void> fresh) {
  return elements.data->attach(std::move(fresh));
}

tensor allocate_tensor(device_context& device, tensor_type type, std::size_t rows,
                       std::size_t cols) {
  require_support(device, type.element);
  const std::size_t bytes = checked_bytes(type, rows, cols);
  return {
      this_scope() != nullptr ? allocate_in_scope(device, bytes) : allocate_storage(device, bytes),
      dense_window(rows, cols, type.column_major), type};
}

}  // namespace perch::detail
