/// \file
/// What a container or a view is underneath, whatever its type.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/device/discovery.hpp>
#include <perch/backend/operations/element_type.hpp>
#include <perch/backend/operations/shape.hpp>
#include <perch/backend/operations/window.hpp>
#include <perch/backend/text.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <utility>

namespace perch::detail {

PERCH_DECL void require_square(std::size_t rows, std::size_t cols, const char* purpose);

class storage;

/// Elements of a shared storage.
struct tensor {
  std::shared_ptr<storage> data;  ///< Null in an unbound container.
  window at;
  tensor_type type;

  explicit tensor(tensor_type kind) noexcept : type(kind) {}
  tensor(std::shared_ptr<storage> shared, const window& part, tensor_type kind) noexcept
      : data(std::move(shared)), at(part), type(kind) {}

  /// Copying and destroying are out of line, since every node of every expression does both.
  PERCH_DECL tensor(const tensor& other);
  PERCH_DECL ~tensor();
  tensor(tensor&&) noexcept = default;
  tensor& operator=(const tensor&) = default;
  tensor& operator=(tensor&&) noexcept = default;

  [[nodiscard]] std::size_t element_bytes() const { return facts(type.element).bytes; }
  [[nodiscard]] std::size_t bytes() const { return at.size() * element_bytes(); }
  [[nodiscard]] std::string shape() const { return describe_shape(type.rank, at.rows, at.cols); }

  [[nodiscard]] PERCH_DECL device_context& device() const;
};

PERCH_DECL void require_support(const device_context& device, element_type type);

/// The bytes of so many elements, or a `shape_error` if no address space could hold them.
PERCH_DECL std::size_t checked_bytes(tensor_type type, std::size_t rows, std::size_t cols);

/// Whether a gathered statement, which may never run, is to give these elements their first value.
PERCH_DECL bool awaits_first_write(const tensor& elements) noexcept;

/// Keeps an object that was derived from some elements, until their storage is next written.
/// \return The one that is kept for the present contents, which is `fresh` if there was none.
PERCH_DECL std::shared_ptr<const void> attach(const tensor& elements,
                                              std::shared_ptr<const void> fresh);

/// New elements of unspecified value.
PERCH_DECL tensor allocate_tensor(device_context& device, tensor_type type, std::size_t rows,
                                  std::size_t cols);

}  // namespace perch::detail
