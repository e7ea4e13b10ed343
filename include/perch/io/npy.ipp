/// \file
/// The bodies of `npy.hpp`.
#pragma once

#include <perch/io/npy.hpp>

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

namespace perch {

namespace detail {

std::string npy_type_name(std::string_view type) {
  const char kind = type.size() > 2 ? type[1] : ' ';
  const char* const name = kind == 'f'   ? "float"
                           : kind == 'c' ? "complex"
                           : kind == 'i' ? "int"
                           : kind == 'u' ? "uint"
                                         : nullptr;
  std::uint8_t bytes = 0;
  if (name != nullptr) {
    std::from_chars(type.data() + 2, type.data() + type.size(), bytes);
  }
  return bytes != 0 ? join({name, 8 * bytes}) : type == "|b1" ? "bool" : excerpt(type);
}

std::string read_npy_elements(input_file& file, std::size_t bytes, const device_context& receiver) {
  constexpr std::size_t block = std::size_t{16} << 20;
  std::string elements;
  const bool may_fit = bytes <= file.size().value_or(SIZE_MAX);
  if (may_fit) {
    require_room(receiver, bytes);
    require_host_room(bytes, 1);
    elements.reserve(file.size() ? bytes : 0);
  }
  while (may_fit && elements.size() < bytes &&
         file.read(elements, std::min(block, bytes - elements.size()))) {
  }
  if (elements.size() < bytes) {
    refuse_npy(file, {"the file is truncated: its shape needs ", bytes, " bytes after the header"});
  }
  return elements;
}

}  // namespace detail

}  // namespace perch
