/// \file
/// The bodies of `npy_header.hpp`.
#pragma once

#include <perch/io/npy_header.hpp>

#include <charconv>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace perch::detail {

void refuse_npy(const input_file& file, phrases cause) {
  throw parse_error(file.path(), 1, join(cause));
}

/// The text after a key of the header, which is a dictionary in Python's syntax.
inline std::string_view npy_value(const input_file& file, std::string_view text,
                                  std::string_view key) {
  const std::size_t colon = text.find(':', text.find(key));
  const std::size_t start = text.find_first_not_of(": ", colon);
  if (start == std::string_view::npos) {
    refuse_npy(file, {"the header has no '", key, "'"});
  }
  return text.substr(start);
}

inline std::vector<std::size_t> npy_shape(const input_file& file, std::string_view tuple) {
  std::vector<std::size_t> shape;
  const std::size_t close = tuple.find(')');
  bool valid = tuple.starts_with('(') && close != std::string_view::npos;
  // Python 2 wrote an L after each number.
  for (std::size_t at = 1; valid && (at = tuple.find_first_not_of(" ,L", at)) < close;) {
    const auto [stop, status] =
        std::from_chars(tuple.data() + at, tuple.data() + close, shape.emplace_back());
    valid = status == std::errc();
    at = static_cast<std::size_t>(stop - tuple.data());
  }
  if (!valid) {
    refuse_npy(file, {"expected a tuple of sizes as the shape, but found ", excerpt(tuple)});
  }
  return shape;
}

npy_header read_npy_header(input_file& file) {
  constexpr std::size_t longest_header = 65535;
  const auto next = [&](std::size_t bytes) {
    std::string text;
    if (!file.read(text, bytes)) {
      refuse_npy(file, {"the file ends within its header"});
    }
    return text;
  };
  if (std::string start; !file.read(start, npy_magic.size()) || start != npy_magic) {
    file.read(start, signature_bytes);
    const std::string cause = known_other_format(start);
    refuse_npy(file, {"this is no .npy file", cause.empty() ? "" : ": ", cause});
  }
  const auto version = static_cast<unsigned char>(next(2)[0]);
  if (version < 1 || version > 3) {
    refuse_npy(file, {"the format's version is ", version, ", but only 1 to 3 are known"});
  }
  std::size_t length = 0;
  for (std::size_t place = 0; const char digit : next(version == 1 ? 2 : 4)) {
    length |= std::size_t{static_cast<unsigned char>(digit)} << 8 * place++;
  }
  if (length > longest_header) {
    refuse_npy(file, {"the header is longer than the limit of ", longest_header, " bytes"});
  }
  const std::string text = next(length);
  const std::string_view type = npy_value(file, text, "descr");
  const std::string_view order = npy_value(file, text, "fortran_order");
  if (!type.starts_with('\'') && !type.starts_with('"')) {
    refuse_npy(file, {"the elements are records, and not plain numbers"});
  }
  if (!order.starts_with("True") && !order.starts_with("False")) {
    refuse_npy(file, {"expected True or False as the fortran_order, but found ", excerpt(order)});
  }
  return {std::string(type.substr(1, type.find(type[0], 1) - 1)), order.starts_with("True"),
          npy_shape(file, npy_value(file, text, "shape"))};
}

std::string npy_header_text(const npy_header& header) {
  std::string text =
      join({npy_magic, std::string_view("\1\0\0\0", 4), "{'descr': '", header.type,
            "', 'fortran_order': ", header.column_major ? "True" : "False", ", 'shape': ("});
  for (std::size_t axis = 0; axis < header.shape.size(); ++axis) {
    append(text, {axis == 0 ? "" : ", ", header.shape[axis]});
  }
  text += header.shape.size() == 1 ? ",), }" : "), }";
  text.resize(round_up(text.size() + 1, 64), ' ');
  text.back() = '\n';
  text[npy_magic.size() + 2] = static_cast<char>(text.size() - npy_magic.size() - 4);
  return text;
}

}  // namespace perch::detail
