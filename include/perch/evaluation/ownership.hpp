/// \file
/// The rules by which a container takes a shape and a device, whatever its type.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/evaluation/evaluate.hpp>
#include <perch/evaluation/host_copy.hpp>
#include <perch/evaluation/statement.hpp>
#include <perch/evaluation/tensor.hpp>

#include <cstddef>
#include <memory>

namespace perch::detail {

class borrowed_array;
class borrowed_buffer;

PERCH_DECL void fill_with_zeros(const tensor& target);

PERCH_DECL tensor zeros(device_context& device, tensor_type type, std::size_t rows,
                        std::size_t cols);

/// Assigns the last node of a statement to existing elements.
PERCH_DECL void assign_elements(const tensor& target, statement& work);

/// What a container has beyond its elements. It is unbound without storage, and has a device but
/// no shape yet if its storage is a placeholder.
struct ownership {
  ownership() = default;
  ownership(const ownership&) = default;
  ownership(ownership&&) noexcept = default;
  ownership& operator=(const ownership&) = default;
  ownership& operator=(ownership&&) noexcept = default;
  PERCH_DECL ~ownership();

  bool has_shape = false;
  std::shared_ptr<borrowed_array> borrowed;  ///< The application's array, if one is wrapped.
  std::shared_ptr<detail::borrowed_buffer> borrowed_buffer;  ///< Likewise its OpenCL buffer.

  /// The device that a container keeps when it takes a new shape, or null if it is unbound.
  PERCH_DECL static device_context* device_of(const tensor& own);

  /// The elements of a container that has none.
  static window no_elements(tensor_type type) { return {0, 0, type.rank == 2 ? 0U : 1U, 1, 1}; }

  /// Exchanges, and moves, all that two containers have.
  PERCH_DECL void swap(tensor& own, ownership& other, tensor& others) noexcept;
  PERCH_DECL void move(tensor& own, ownership& other, tensor& others) noexcept;

  PERCH_DECL void take(tensor& own, tensor fresh);

  PERCH_DECL void bind(tensor& own, device_context& device);

  PERCH_DECL void assign(tensor& own, statement& work);

  /// Copies a whole container, and takes its shape.
  PERCH_DECL void copy(tensor& own, const tensor& from, bool from_has_shape);

  /// New elements are zero, and so are all unless `preserve` is set.
  PERCH_DECL void resize(tensor& own, std::size_t rows, std::size_t cols, bool preserve);

  PERCH_DECL void migrate(tensor& own, device_context& device);

  PERCH_DECL void refuse_to_reshape_borrowed(const tensor& own) const;
};

}  // namespace perch::detail
