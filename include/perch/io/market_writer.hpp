/// \file
/// From a matrix on the host to a Matrix Market file that reads back exactly.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/floating.hpp>
#include <perch/backend/operations/window.hpp>
#include <perch/backend/os/output_file.hpp>
#include <perch/io/lines.hpp>
#include <perch/io/market_header.hpp>
#include <perch/sparse/csr_arrays.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace perch::detail {

/// A dense matrix as the writer sees it. Its entries are the elements that are not zero.
template <element T>
struct dense_listing {
  using value_type = T;
  static constexpr io::format natural_format = io::format::array;

  std::span<const T> values;
  window at;

  [[nodiscard]] window shape() const { return at; }

  [[nodiscard]] std::optional<T> find(std::size_t i, std::size_t j) const {
    const T value = values[i * at.down + j * at.across];
    return is_implied_zero(value) ? std::nullopt : std::optional(value);
  }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (std::size_t i = 0; i < at.rows && !at.empty(); ++i) {
      for (std::size_t j = 0; j < at.cols; ++j) {
        if (const std::optional<T> value = find(i, j)) {
          visit(i, j, *value);
        }
      }
    }
  }
};

/// The same for compressed rows whose columns ascend.
template <element T, sparse_index Index>
struct sparse_listing {
  using value_type = T;
  static constexpr io::format natural_format = io::format::coordinate;

  const csr_arrays<T, Index>& a;

  [[nodiscard]] window shape() const { return {0, a.rows, a.cols}; }

  [[nodiscard]] std::optional<T> find(std::size_t i, std::size_t j) const {
    const Index* const first = a.columns.data();
    const Index* const end = first + a.row_starts[i + 1];
    const Index* const found = std::lower_bound(first + a.row_starts[i], end, j);
    return found != end && *found == j ? std::optional(a.values.data()[found - first])
                                       : std::nullopt;
  }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for_each_entry(a, visit);
  }
};

/// Appends the shortest text that reads back as `number`, and then `after`.
template <class Number, class... Style>
void append_number(std::string& out, Number number, char after, Style... style) {
  std::array<char, 320> digits;  // The largest double, written as an integer, has 309.
  const auto text_of = [&](auto value) {
    return std::string_view(
        digits.data(),
        std::to_chars(digits.data(), digits.data() + digits.size(), value, style...).ptr);
  };
  std::string_view text = text_of(number);
  if constexpr (std::floating_point<Number>) {
    // A processor that has been told to flush subnormal numbers still keeps them in long double.
    if ((text == "0" || text == "-0") && !is_zero_value(number)) {
      text = text_of(static_cast<long double>(number));
    }
  }
  out += text;
  out += after;
}

/// Whether `field` can show all of `value`.
template <element T>
bool fits_field(T value, io::field field) {
  if constexpr (complex_element<T>) {
    return field == io::field::complex || field == io::field::pattern ||
           (is_zero_value(value.imag()) && fits_field(value.real(), field));
  } else if constexpr (real_element<T>) {
    const working_of<T> number = value;
    return field != io::field::integer ||
           (is_finite(number) && is_same_value(number, std::trunc(number)));
  } else {
    return true;
  }
}

template <element T>
void append_value(std::string& out, T value, io::field field) {
  if (field == io::field::pattern) {
    out.back() = '\n';
  } else if (field == io::field::complex) {
    const auto number = static_cast<working_of<T>>(value);
    if constexpr (complex_element<T>) {
      append_number(out, number.real(), ' ');
      append_number(out, number.imag(), '\n');
    } else {
      append_number(out, +number, ' ');
      append_number(out, 0, '\n');
    }
  } else if constexpr (complex_element<T>) {
    append_value(out, value.real(), field);
  } else if constexpr (integer_element<T>) {
    append_number(out, +value, '\n');
  } else if (field == io::field::integer) {
    append_number<working_of<T>>(out, value, '\n', std::chars_format::fixed);
  } else {
    append_number<working_of<T>>(out, value, '\n');
  }
}

/// The header that `options` ask for.
/// \throws numerical_error if such a file would lose something of the matrix.
template <class Listing, class T = typename Listing::value_type>
io::matrix_market_header checked_header(const Listing& a, const io::write_options& options) {
  const io::field field = options.field.value_or(complex_element<T>   ? io::field::complex
                                                 : integer_element<T> ? io::field::integer
                                                                      : io::field::real);
  const bool pattern = field == io::field::pattern;
  const io::symmetry kind =
      options.symmetry == io::symmetry::hermitian && field != io::field::complex
          ? io::symmetry::symmetric
          : options.symmetry;
  io::matrix_market_header header{
      options.format.value_or(pattern ? io::format::coordinate : Listing::natural_format), field,
      kind, a.shape().rows, a.shape().cols};
  if (const char* const cause = contradiction(header)) {
    fail<error>({"cannot write this Matrix Market file: ", cause});
  }
  const auto has_mirror_image = [&](std::size_t i, std::size_t j, T value) {
    const std::optional<T> found = a.find(j, i);
    const T other = found.value_or(T{});
    const bool both_nan = i != j && !is_same_value(value, value) && !is_same_value(other, other);
    return pattern ? found.has_value()
                   : is_same_value(other, mirrored(value, kind)) || both_nan ||
                         (i == j && kind == io::symmetry::symmetric);
  };
  a.for_each([&](std::size_t i, std::size_t j, T value) {
    const bool fits = fits_field(value, field);
    if (!fits || (kind != io::symmetry::general && !has_mirror_image(i, j, value))) {
      fail<numerical_error>({"cannot write the matrix as ",
                             fits ? symmetry_words[static_cast<std::size_t>(kind)]
                                  : field_words[static_cast<std::size_t>(field)],
                             ", because of its element (", i, ", ", j, ")"});
    }
    header.entries += i >= first_stored_row(kind, j) ? 1U : 0U;
  });
  return header;
}

PERCH_DECL std::string header_text(const io::matrix_market_header& header,
                                   std::string_view comment);

template <class Listing, class T = typename Listing::value_type>
void write_market(const Listing& a, const std::string& path, const io::write_options& options) {
  const io::matrix_market_header header = checked_header(a, options);
  output_file file(path);
  std::string text = header_text(header, options.comment);
  const auto end_entry = [&](T value) {
    append_value(text, value, header.field);
    file.write(text);
    text.clear();
  };
  if (header.format == io::format::coordinate) {
    a.for_each([&](std::size_t i, std::size_t j, T value) {
      if (i >= first_stored_row(header.symmetry, j)) {
        append_number(text, static_cast<std::int64_t>(i) + options.index_base, ' ');
        append_number(text, static_cast<std::int64_t>(j) + options.index_base, ' ');
        end_entry(value);
      }
    });
  } else {
    for (std::size_t j = 0; j < header.cols && header.rows > 0; ++j) {
      for (std::size_t i = first_stored_row(header.symmetry, j); i < header.rows; ++i) {
        end_entry(a.find(i, j).value_or(T{}));
      }
    }
  }
  file.write(text);
  file.finish();
}

}  // namespace perch::detail
