/// \file
/// The bodies of `text.hpp`.
#pragma once

#include <perch/backend/text.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace perch::detail {

phrase::phrase(std::string_view text) noexcept
    : text_(text.empty() ? "" : text.data()), amount_(text.size()) {}

void phrase::append_to(std::string& out) const {
  if (text_ == nullptr) {
    out += std::to_string(static_cast<std::int64_t>(amount_));
  } else if (amount_ == up_to_null) {
    out += text_;
  } else {
    out.append(text_, amount_);
  }
}

void append(std::string& out, phrases parts) {
  for (const phrase& part : parts) {
    part.append_to(out);
  }
}

std::string join(phrases parts) {
  std::string out;
  append(out, parts);
  return out;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  }
  return lower;
}

}  // namespace perch::detail
