/// \file
/// The bodies of `file.hpp`.
#pragma once

#include <perch/io/file.hpp>

#include <cstddef>
#include <cstdio>
#include <string>
#include <string_view>

namespace perch::detail {

std::string printable(std::string_view text) {
  std::string shown(text);
  for (char& letter : shown) {
    letter = letter >= ' ' && letter <= '~' ? letter : '?';
  }
  return shown;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 40;
  const std::string shown = printable(text.substr(0, longest));
  return join(
      {"\"", shown, text.size() > longest ? "...\"" : "\"",
       text.starts_with(shown) ? "" : " (with ? for each byte that is not printable ASCII)"});
}

input_file::input_file(const std::string& path) : path_(path), stream_(open_stream(path, "rb")) {
  if (stream_ == nullptr) {
    fail_on_file("read", path);
  }
  size_ = regular_size(stream_.get());
}

bool input_file::read(std::string& text, std::size_t bytes) {
  const std::size_t before = text.size();
  const std::size_t room = size_ && *size_ < bytes ? *size_ + 1 : bytes;
  text.resize(before + room);
  const std::size_t got = std::fread(text.data() + before, 1, room, stream_.get());
  if (std::ferror(stream_.get()) != 0) {
    fail_on_file("read", path_);
  }
  text.resize(before + got);
  return got == bytes;
}

}  // namespace perch::detail
