/// \file
/// Between the standard library's paths and Perch's, which are in UTF-8 on Windows too.
#pragma once

#include <filesystem>
#include <string>

namespace bench {

inline std::filesystem::path path_of(const std::string& text) {
  return std::u8string(text.begin(), text.end());
}

inline std::string text_of(const std::filesystem::path& path) {
  const std::u8string text = path.u8string();
  return {text.begin(), text.end()};
}

}  // namespace bench
