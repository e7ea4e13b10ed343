/// \file
/// The header of NumPy's `.npy` format, versions 1 to 3.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/error.hpp>
#include <perch/backend/sizes.hpp>
#include <perch/backend/text.hpp>
#include <perch/io/file.hpp>
#include <perch/io/signatures.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace perch::detail {

struct npy_header {
  std::string type;  ///< Byte order, kind and bytes, such as `<f8`.
  bool column_major = false;
  std::vector<std::size_t> shape = {};
};

inline constexpr std::string_view npy_magic = "\x93NUMPY";

/// The header is the file's only line.
[[noreturn]] PERCH_DECL void refuse_npy(const input_file& file, phrases cause);

PERCH_DECL npy_header read_npy_header(input_file& file);

/// In version 1, padded as NumPy does, so that the elements are aligned in a mapped file.
PERCH_DECL std::string npy_header_text(const npy_header& header);

}  // namespace perch::detail
