/// \file
/// What the first lines of a Matrix Market file say, and the options of reading and writing one.
#pragma once

#include <perch/backend/floating.hpp>
#include <perch/expression/concepts.hpp>

#include <array>
#include <bit>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace perch {
namespace io {

/// Whether a file lists entries with their positions, or all values column by column.
enum class format : std::uint8_t { coordinate, array };

/// What a file's values are. A pattern has none, and reads as ones.
enum class field : std::uint8_t { real, integer, complex, pattern };

/// With any but `general`, a file holds one triangle, from which the other follows.
enum class symmetry : std::uint8_t { general, symmetric, skew_symmetric, hermitian };

/// What a Matrix Market file says of itself.
struct matrix_market_header {
  io::format format = io::format::coordinate;
  io::field field = io::field::real;
  io::symmetry symmetry = io::symmetry::general;
  std::size_t rows = 0;
  std::size_t cols = 0;
  std::size_t entries = 0;  ///< In the file, so without those that symmetry implies.

  friend bool operator==(const matrix_market_header&, const matrix_market_header&) = default;
};

/// Options of `read_matrix_market_file`.
struct read_options {
  long index_base = 1;  ///< The number of the first row and column.

  /// The most memory that the shape alone may call for: all elements of a dense matrix, or the
  /// row starts of a sparse one. By default 1 GiB, or 1024 times the file's size if that is more.
  /// Unless it is set, a sparse matrix of over 2^24 rows also needs an entry for every 1024 rows.
  std::optional<std::size_t> max_bytes = {};
};

/// Options of `write_matrix_market_file`.
struct write_options {
  std::optional<io::format> format = {};  ///< By default `array` if dense, or else `coordinate`.
  std::optional<io::field> field = {};    ///< By default that of the element type.
  io::symmetry symmetry = io::symmetry::general;  ///< The matrix must have it exactly.
  std::string comment = {};                       ///< Goes below the first line.
  long index_base = 1;                            ///< The number of the first row and column.
};

}  // namespace io

namespace detail {

// The words of the first line, in the order of their enumerations.
inline constexpr std::array<std::string_view, 2> format_words{"coordinate", "array"};
inline constexpr std::array<std::string_view, 4> field_words{"real", "integer", "complex",
                                                             "pattern"};
inline constexpr std::array<std::string_view, 4> symmetry_words{"general", "symmetric",
                                                                "skew-symmetric", "hermitian"};

/// Why the format has no such kind of file, or null if it has.
constexpr const char* contradiction(const io::matrix_market_header& header) {
  const bool pattern = header.field == io::field::pattern;
  if (pattern && header.format == io::format::array) {
    return "a pattern needs the coordinate format";
  }
  if (pattern && header.symmetry == io::symmetry::skew_symmetric) {
    return "a pattern cannot be skew-symmetric";
  }
  if (header.symmetry != io::symmetry::general && header.rows != header.cols) {
    return "a matrix that is not square can only be general";
  }
  return nullptr;
}

/// The first row of column `j` that a file holds.
constexpr std::size_t first_stored_row(io::symmetry kind, std::size_t j) {
  return kind == io::symmetry::general ? 0 : kind == io::symmetry::skew_symmetric ? j + 1 : j;
}

/// The value on the other side of the diagonal.
template <element T>
T mirrored(T value, io::symmetry kind) {
  if constexpr (complex_element<T>) {
    value = kind == io::symmetry::hermitian ? std::conj(value) : value;
  }
  if constexpr (integer_element<T>) {
    return kind == io::symmetry::skew_symmetric
               ? static_cast<T>(0 - static_cast<std::uint64_t>(+value))
               : value;
  } else {
    return kind == io::symmetry::skew_symmetric ? static_cast<T>(-value) : value;
  }
}

/// Whether a value is the zero that a coordinate file leaves out, which -0 is not.
template <element T>
bool is_implied_zero(T value) {
  using bytes = std::array<std::byte, sizeof(T)>;
  return std::bit_cast<bytes>(value) == bytes{};
}

/// `a == b`, even where the compiler's flags disregard NaN and the processor subnormal numbers.
template <element T>
bool is_same_value(T a, T b) {
  if constexpr (complex_element<T>) {
    return is_same_value(a.real(), b.real()) && is_same_value(a.imag(), b.imag());
  } else if constexpr (integer_element<T>) {
    return a == b;
  } else {
    using bits = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;
    const volatile auto first = std::bit_cast<bits>(working_of<T>(a));
    const volatile auto second = std::bit_cast<bits>(working_of<T>(b));
    const bool both_zero = (first | second) << 1 == 0;
    return both_zero || (first == second && !is_nan(working_of<T>(a)));
  }
}

template <element T>
bool is_zero_value(T value) {
  return is_same_value(value, T{});
}

}  // namespace detail
}  // namespace perch
