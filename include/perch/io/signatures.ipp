/// \file
/// The bodies of `signatures.hpp`.
#pragma once

#include <perch/io/signatures.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>

namespace perch::detail {

std::string known_other_format(std::string_view start) {
  using namespace std::string_view_literals;
  struct signature {
    std::string_view bytes;
    const char* description;
    std::size_t offset = 0;
  };
  constexpr const char* utf16 = "UTF-16 text; save it as UTF-8";
  constexpr const char* utf32 = "UTF-32 text; save it as UTF-8";
  static constexpr auto signatures = std::to_array<signature>({
      {"\x1F\x8B", "compressed with gzip; unpack it with gunzip, or with tar if it is a .tar.gz"},
      {"\x1F\x9D", "compressed with compress; unpack it with gunzip"},
      {"BZh", "compressed with bzip2; unpack it with bunzip2"},
      {"\xFD\x37zXZ", "compressed with xz; unpack it with unxz"},
      {"\x5D\0\0"sv, "compressed with lzma; unpack it with unlzma"},
      {"\x28\xB5\x2F\xFD", "compressed with zstd; unpack it with unzstd"},
      {"\x04\x22\x4D\x18", "compressed with lz4; unpack it with unlz4"},
      {"PK\3\4", "a zip archive, such as an .npz, and must be unzipped first"},
      {"7z\xBC\xAF", "a 7z archive; unpack it first"},
      {"Rar!\x1A", "a rar archive; unpack it first"},
      {"ustar", "a tar archive; unpack it first", 257},
      {"\xFF\xFE\0\0"sv, utf32},
      {"\0\0\xFE\xFF"sv, utf32},
      {"%\0\0\0"sv, utf32},
      {"\0\0\0%"sv, utf32},
      {"\xFF\xFE", utf16},
      {"\xFE\xFF", utf16},
      {"%\0"sv, utf16},
      {"\0%"sv, utf16},
      {"\x89HDF", "an HDF5 file"},
      {"MATLAB ", "a MATLAB file"},
      {"\x93NUMPY", "a NumPy array, which read_npy_file reads"},
      {"%%MatrixMarket", "Matrix Market text, which read_matrix_market_file reads"},
  });
  for (const auto& [bytes, description, offset] : signatures) {
    if (start.substr(std::min(offset, start.size())).starts_with(bytes)) {
      return join({"it is ", description});
    }
  }
  return {};
}

std::string why_not_text(std::string_view start) {
  const auto is_binary = [](unsigned char byte) {
    return byte < ' ' && (byte < '\t' || byte > '\r');
  };
  const std::string known = known_other_format(start);
  start = start.substr(0, signature_bytes);
  return known.empty() && std::any_of(start.begin(), start.end(), is_binary) ? "it is binary data"
                                                                             : known;
}

}  // namespace perch::detail
