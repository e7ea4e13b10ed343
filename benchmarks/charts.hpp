/// \file
/// Results as SVG charts, and as a page of them. Neither has a script, or refers to another file.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "report.hpp"

namespace bench {

/// Results whose names differ only in their sizes.
struct result_family {
  std::string title;               ///< With `n` where the names differ.
  std::vector<std::string> sizes;  ///< What each member has there.
  std::vector<const comparison*> members;
};

/// In the order of their first members.
std::vector<result_family> families_of(const std::vector<comparison>& results);

/// Text that stays text in HTML and SVG.
std::string escaped(std::string_view text);

/// With three significant digits at least.
std::string rounded_text(double value);

/// A bar for each contender.
std::string bar_chart(const comparison& result);

/// A line for each contender, across the sizes, under the ceiling if there is one.
std::string curve_chart(const result_family& family, const ceiling* limit);

/// A whole SVG file, with the bars of every result.
std::string summary_chart(const saved_run& whole);

/// A whole HTML file.
std::string page_of(const saved_run& whole);

}  // namespace bench
