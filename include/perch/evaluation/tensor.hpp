/// \file
/// What a container or a view is underneath, whatever its type.
#pragma once

#include <perch/backend/device/discovery.hpp>
#include <perch/backend/memory/storage.hpp>
#include <perch/backend/operations/element_type.hpp>
#include <perch/backend/operations/shape.hpp>
#include <perch/backend/operations/window.hpp>
#include <perch/backend/text.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

namespace perch::detail {

inline void require_square(std::size_t rows, std::size_t cols, const char* purpose) {
  if (rows != cols) {
    fail<shape_error>({purpose, " needs a square matrix, but got ", describe_shape(2, rows, cols)});
  }
}

/// Elements of a shared storage. Copying and destroying are out of line, since every node of every
/// expression does both.
struct tensor {
  std::shared_ptr<storage> data;  ///< Null in an unbound container.
  window at;
  tensor_type type;

  explicit tensor(tensor_type kind) noexcept : type(kind) {}
  tensor(std::shared_ptr<storage> shared, const window& part, tensor_type kind) noexcept
      : data(std::move(shared)), at(part), type(kind) {}
  tensor(const tensor&) = default;
  tensor(tensor&&) noexcept = default;
  tensor& operator=(const tensor&) = default;
  tensor& operator=(tensor&&) noexcept = default;
  ~tensor() = default;

  [[nodiscard]] std::size_t element_bytes() const { return facts(type.element).bytes; }
  [[nodiscard]] std::size_t bytes() const { return at.size() * element_bytes(); }
  [[nodiscard]] std::string shape() const { return describe_shape(type.rank, at.rows, at.cols); }

  [[nodiscard]] device_context& device() const {
    return data ? data->owner() : context_of(default_device());
  }
};

inline void require_support(const device_context& device, element_type type) {
  if (needs_double(type) && !device.link.can.has_double) {
    fail(
        CL_INVALID_OPERATION,
        {device.link.can.name, " does not support double precision: use float, or another device"});
  }
}

/// The bytes of so many elements, or a `shape_error` if no address space could hold them.
inline std::size_t checked_bytes(tensor_type type, std::size_t rows, std::size_t cols) {
  constexpr std::size_t most = PTRDIFF_MAX;
  const std::size_t each = facts(type.element).bytes;
  if (rows > most || cols > most || (cols != 0 && rows > most / each / cols)) {
    fail<shape_error>({"the size of ", rows, type.rank == 2 ? join({"x", cols}) : "",
                       " elements of ", each, " bytes overflows; was a size negative?"});
  }
  return rows * cols * each;
}

/// New elements of unspecified value.
inline tensor allocate_tensor(device_context& device, tensor_type type, std::size_t rows,
                              std::size_t cols) {
  require_support(device, type.element);
  return {allocate_storage(device, checked_bytes(type, rows, cols)),
          dense_window(rows, cols, type.column_major), type};
}

}  // namespace perch::detail
