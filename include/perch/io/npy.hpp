/// \file
/// NumPy's `.npy` files, to and from dense types.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/os/memory.hpp>
#include <perch/backend/os/output_file.hpp>
#include <perch/io/dense_access.hpp>
#include <perch/io/file.hpp>
#include <perch/io/npy_header.hpp>

#include <algorithm>
#include <bit>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <type_traits>

namespace perch {
namespace detail {

inline constexpr char native_order = std::endian::native == std::endian::little ? '<' : '>';

template <element T>
std::string npy_type() {
  static_assert(!std::same_as<T, bfloat16>,
                "perch: NumPy has no bfloat16; use float, and convert with element_cast");
  const char* const kind = complex_element<T>    ? "c"
                           : real_element<T>     ? "f"
                           : std::is_signed_v<T> ? "i"
                                                 : "u";
  return (sizeof(T) == 1 ? '|' : native_order) + join({kind, sizeof(T)});
}

/// NumPy's name for a type such as `<f8`.
PERCH_DECL std::string npy_type_name(std::string_view type);

/// The bytes of the elements. They are taken a block at a time, so that memory is spent only on
/// what the file really holds.
PERCH_DECL std::string read_npy_elements(input_file& file, std::size_t bytes,
                                         const device_context& receiver);

}  // namespace detail

namespace io {

/// Reads an array of either order and byte order. A container takes its shape, and keeps its
/// device. A vector takes one axis, one column or one row.
/// \throws parse_error if the file is damaged or its element type is not the target's, and
///         `shape_error` if its axes do not suit. The target is then unchanged.
template <writable_operand X>
void read_npy_file(X&& target, const std::string& path) {
  using T = detail::value_of<X>;
  constexpr int rank = detail::rank_of<X>;
  detail::input_file file(path);
  const detail::npy_header header = detail::read_npy_header(file);
  const std::string wanted = detail::npy_type<T>();
  if (header.type.empty() || header.type.substr(1) != wanted.substr(1)) {
    detail::refuse_npy(file, {"the elements are ", detail::npy_type_name(header.type),
                              ", but the target's are ", detail::npy_type_name(wanted),
                              "; save them with astype, or read their own type and element_cast"});
  }
  const std::size_t axes = header.shape.size();
  if (axes != rank && (rank != 1 || axes != 2)) {
    detail::fail<shape_error>({"cannot read an array with ndim ", axes, " from ", path, " into a ",
                               rank == 2   ? "matrix"
                               : rank == 1 ? "vector"
                                           : "scalar"});
  }
  const std::size_t rows = axes > 0 ? header.shape[0] : 1;
  const std::size_t cols = axes > 1 ? header.shape[1] : 1;
  const detail::window shape = detail::shape_from_file<rank>(path, rows, cols);
  if (std::max(rows, cols) > PTRDIFF_MAX || (cols != 0 && rows > PTRDIFF_MAX / sizeof(T) / cols)) {
    detail::refuse_npy(file, {"no file can hold ", rows, "x", cols, " elements"});
  }
  std::string bytes = detail::within_host_memory({path}, [&] {
    return detail::read_npy_elements(file, shape.size() * sizeof(T), tensor_of(target).device());
  });
  if (header.type[0] == (detail::native_order == '<' ? '>' : '<')) {
    for (auto part = bytes.begin(); part != bytes.end(); part += sizeof(detail::real_of<T>)) {
      std::reverse(part, part + sizeof(detail::real_of<T>));
    }
  }
  detail::write_reshaping(target, shape, [&](const detail::tensor& elements) {
    if (rank < 2 || header.column_major == elements.type.column_major) {
      detail::copy_from_host(bytes.data(), elements);
    } else {
      const detail::tensor as_stored = detail::allocate_tensor(
          elements.device(), {elements.type.element, 2, header.column_major}, rows, cols);
      detail::copy_from_host(bytes.data(), as_stored);
      detail::copy_elements(as_stored, elements);
    }
  });
}

/// Writes a container, view or expression, a column-major matrix in Fortran order. An earlier file
/// is replaced only once the new one is whole.
template <operand X>
void write_npy_file(const X& source, const std::string& path) {
  const detail::tensor value = detail::stored_value(source);
  detail::npy_header header{detail::npy_type<detail::value_of<X>>(),
                            X::rank == 2 && value.type.column_major,
                            {value.at.rows, value.at.cols}};
  header.shape.resize(X::rank);
  std::string bytes =
      detail::within_host_memory({path}, [&] { return std::string(value.bytes(), '\0'); });
  detail::copy_to_host(value, bytes.data());
  detail::output_file file(path);
  file.write(detail::npy_header_text(header));
  file.write(bytes);
  file.finish();
}

}  // namespace io
}  // namespace perch
