/// \file
/// Between Perch's UTF-8 and the UTF-16 of Windows.
#pragma once

#include <perch/backend/error.hpp>
#include <perch/backend/os/windows/api.ipp>

#include <cstddef>
#include <string>
#include <string_view>

namespace perch::detail::windows {

inline std::wstring widened(std::string_view text) {
  std::wstring wide(text.size(), L'\0');
  const auto size = static_cast<int>(text.size());
  const int length =
      MultiByteToWideChar(CP_UTF8_, MB_ERR_INVALID_CHARS_, text.data(), size, wide.data(), size);
  if (length == 0 && size != 0) {
    throw error("\"" + std::string(text) + "\" is not in UTF-8, as every path must be on Windows");
  }
  wide.resize(static_cast<std::size_t>(length));
  return wide;
}

inline std::string narrowed(std::wstring_view wide) {
  std::string text(3 * wide.size(), '\0');
  const int length =
      WideCharToMultiByte(CP_UTF8_, 0, wide.data(), static_cast<int>(wide.size()), text.data(),
                          static_cast<int>(text.size()), nullptr, nullptr);
  text.resize(static_cast<std::size_t>(length));
  return text;
}

/// The text from a call that fills a buffer, or says how much room it needs. Empty if it fails.
template <class Call>
std::wstring text_from(Call call) {
  std::wstring text;
  for (DWORD_ room = 256; room > text.size();) {
    text.resize(room);
    room = call(text.data(), room);
    if (room < text.size()) {
      text.resize(room);
    }
  }
  return text;
}

/// The full path, in the form that may be longer than 260 characters.
inline std::wstring native_path(const std::string& path) {
  const std::wstring given = widened(path);
  std::wstring full = text_from([&](wchar_t* buffer, DWORD_ room) {
    return GetFullPathNameW(given.c_str(), room, buffer, nullptr);
  });
  if (full.empty() || full.starts_with(LR"(\\?\)") || full.starts_with(LR"(\\.\)")) {
    return full;
  }
  return full.starts_with(LR"(\\)") ? LR"(\\?\UNC)" + full.substr(1) : LR"(\\?\)" + full;
}

}  // namespace perch::detail::windows
