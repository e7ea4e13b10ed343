/// \file
/// The bodies of `market_writer.hpp`.
#pragma once

#include <perch/io/market_writer.hpp>

#include <cstddef>
#include <string>
#include <string_view>

namespace perch::detail {

std::string header_text(const io::matrix_market_header& header, std::string_view comment) {
  std::string text =
      join({"%%MatrixMarket matrix ", format_words[static_cast<std::size_t>(header.format)], " ",
            field_words[static_cast<std::size_t>(header.field)], " ",
            symmetry_words[static_cast<std::size_t>(header.symmetry)], "\n"});
  for (; !comment.empty(); comment.remove_prefix(line_start(comment, 1))) {
    append(text, {"% ", comment.substr(0, comment.find_first_of("\r\n")), "\n"});
  }
  append(text, {header.rows, " ", header.cols,
                header.format == io::format::coordinate ? join({" ", header.entries}) : "", "\n"});
  return text;
}

}  // namespace perch::detail
