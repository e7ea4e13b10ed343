/// \file
/// Lists of numbers on the host, which come from and go to a device in any element type.
#pragma once

#include <perch/container/arrays.hpp>
#include <perch/dense/exponents.hpp>
#include <perch/dense/typed.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <vector>

namespace perch::detail::dense {

using numbers = std::vector<wide>;

/// The type of the real part.
constexpr element_type real_type_of(element_type type) {
  return needs_double(type) ? element_type::f64 : element_type::f32;
}

/// Reads a real number in the precision of `type`.
inline double read_real(const void* from, element_type type) {
  if (needs_double(type)) {
    double value = 0;
    std::memcpy(&value, from, sizeof value);
    return value;
  }
  float value = 0;
  std::memcpy(&value, from, sizeof value);
  return shifted<double>(value, 0);
}

/// Writes a real number in the precision of `type`.
inline void write_real(void* to, element_type type, double value) {
  if (needs_double(type)) {
    std::memcpy(to, &value, sizeof value);
    return;
  }
  const auto narrow = shifted<float>(value, 0);
  std::memcpy(to, &narrow, sizeof narrow);
}

/// In row order. It waits.
inline numbers downloaded_numbers(const tensor& from) {
  const element_type type = from.type.element;
  const std::size_t each = from.element_bytes();
  std::vector<std::uint8_t> bytes(from.bytes());
  copy_to_host(from, bytes.data());
  numbers made(from.at.size());
  for (std::size_t i = 0; i < made.size(); ++i) {
    const std::uint8_t* const at = &bytes[i * each];
    made[i] = {read_real(at, type), is_complex(type) ? read_real(at + each / 2, type) : 0};
  }
  return made;
}

/// A new vector. A real `type` takes the real parts.
inline tensor uploaded_numbers(const numbers& values, element_type type, device_context& device) {
  tensor made = allocate_tensor(device, {type, 1}, values.size(), 1);
  const std::size_t each = made.element_bytes();
  std::vector<std::uint8_t> bytes(made.bytes());
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::uint8_t* const at = &bytes[i * each];
    write_real(at, type, values[i].real());
    if (is_complex(type)) {
      write_real(at + each / 2, type, values[i].imag());
    }
  }
  copy_from_host(bytes.data(), made);
  return made;
}

/// The same with the type and device of `other`.
inline tensor numbers_like(const tensor& other, const numbers& values) {
  return uploaded_numbers(values, other.type.element, other.device());
}

}  // namespace perch::detail::dense
