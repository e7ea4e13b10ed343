/// \file
/// What a program is built from.
#pragma once

#include <perch/backend/opencl.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace perch::detail {

class connection;

/// Gives a new, unbuilt program for one that has been built.
using ptx_editor = cl::Program (*)(connection&, const cl::Program&);

struct program_source {
  std::string text;
  std::string options;
  std::vector<std::string_view> kernel_names;
  ptx_editor edit_ptx = nullptr;

  [[nodiscard]] bool needs_argument_info() const {
    return options.find("-cl-kernel-arg-info") != std::string::npos;
  }
};

/// Joins each line that ends in a backslash to the next, as the preprocessor does first.
inline std::string splice_lines(std::string_view text) {
  std::string spliced;
  for (std::size_t end = text.find('\n'); end != std::string_view::npos; end = text.find('\n')) {
    const std::string_view line = text.substr(0, end + 1);
    const std::string_view visible = line.substr(0, line.find_last_not_of(" \t\r\n") + 1);
    const std::size_t backslash = visible.ends_with('\\') ? 1 : visible.ends_with("?\?/") ? 3 : 0;
    spliced += backslash == 0 ? line : visible.substr(0, visible.size() - backslash);
    text.remove_prefix(line.size());
  }
  return spliced += text;
}

/// Whether `name` follows a `#` in any of its spellings, or a comment that may hide one.
inline bool may_have_directive(std::string_view text, std::string_view name) {
  for (std::size_t at = text.find(name); at != std::string_view::npos;
       at = text.find(name, at + 1)) {
    const std::string_view before = text.substr(0, at);
    const std::string_view visible = before.substr(0, before.find_last_not_of(" \t\f\v") + 1);
    for (const std::string_view mark : {"#", "%:", "?\?=", "*/"}) {
      if (visible.ends_with(mark)) {
        return true;
      }
    }
  }
  return false;
}

/// Whether the text and the options are all that the compiler reads: no file, and not the clock.
inline bool is_self_contained(const program_source& source) {
  const std::string text = splice_lines(source.text);
  for (const std::string_view directive : {"include", "import", "embed"}) {
    if (may_have_directive(text, directive)) {
      return false;
    }
  }
  for (const std::string_view macro : {"__has_include", "__DATE__", "__TIME"}) {
    if (text.find(macro) != std::string::npos) {
      return false;
    }
  }
  return source.options.find("-include") == std::string::npos;
}

}  // namespace perch::detail
