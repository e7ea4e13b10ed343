/// \file
/// Python's objects as operands: arrays, numbers and host data, and their conversion to one type.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>

#include "value.hpp"

namespace perch::python {

/// A pending conversion, or `source` itself if it has that type.
value_ptr cast_to(const value_ptr& source, dtype type);

/// \throws OverflowError for an integer that the type cannot hold.
value_ptr constant_from(nb::handle number, dtype type);

value_ptr integer_constant(std::size_t number, dtype type);

/// The numbers `i * down + j * across`, as uint64.
value_ptr positions(const extents& shape, std::size_t down, std::size_t across);

/// Whether an operator takes it, or leaves the matter to the other side.
[[nodiscard]] bool is_operand(nb::handle object);

/// An array's value. Host data is uploaded to `place`, or with null to the default device.
value_ptr value_from(nb::handle object, device_context* place);

/// The same in the given type, as the right side of an assignment.
value_ptr value_from(nb::handle object, device_context* place, dtype type);

/// The arguments of one call, before they have a common type.
class arguments {
 public:
  static constexpr std::size_t most = 3;

  explicit arguments(std::initializer_list<nb::handle> given, device_context* place = nullptr);

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] dtype common_type() const;
  [[nodiscard]] value_ptr as(std::size_t n, dtype type) const;

 private:
  std::size_t size_ = 0;
  std::array<value_ptr, most> values_;  ///< Null for one of Python's own numbers.
  std::array<nb::handle, most> given_;
};

}  // namespace perch::python
