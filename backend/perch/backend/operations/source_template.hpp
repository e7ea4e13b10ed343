/// \file
/// Fills in templates of kernel source.
#pragma once

#include <perch/backend/text.hpp>

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>

namespace perch::detail {

struct template_field {
  std::string_view name;
  phrase value;
};

/// Appends `pattern` with each `${name}` replaced by that field's value, which is not searched.
inline void fill(std::string& out, std::string_view pattern,
                 std::initializer_list<template_field> fields) {
  for (std::size_t open = pattern.find("${"); open != std::string_view::npos;
       open = pattern.find("${")) {
    const std::size_t close = pattern.find('}', open);
    out += pattern.substr(0, open);
    for (const template_field& field : fields) {
      if (field.name == pattern.substr(open + 2, close - open - 2)) {
        field.value.append_to(out);
      }
    }
    pattern.remove_prefix(close + 1);
  }
  out += pattern;
}

}  // namespace perch::detail
