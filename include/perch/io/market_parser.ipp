/// \file
/// The bodies of `market_parser.hpp`.
#pragma once

#include <perch/io/market_parser.hpp>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>

namespace perch::detail {

market_parser::market_parser(const std::string& path, long index_base)
    : file_(path), index_base_(index_base), in_(file_.path(), first_block(), 1) {
  read_banner();
  read_sizes();
}

void market_parser::refuse_sizes(phrases cause) const {
  throw parse_error(file_.path(), sizes_line_, join(cause));
}

void market_parser::refuse_banner(phrases cause) const {
  throw parse_error(file_.path(), banner_line_, join(cause));
}

std::string_view market_parser::first_block() {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  const std::string_view text = blocks_.next();
  return text.substr(text.starts_with(byte_order_mark) ? byte_order_mark.size() : 0);
}

bool market_parser::next_block() {
  in_ = {file_.path(), blocks_.next(), in_.line()};
  return !in_.rest().empty();
}

std::string market_parser::lower_case_word() { return lower_case(in_.word()); }

void market_parser::read_banner() {
  const std::string start(in_.rest().substr(0, signature_bytes));
  std::string word = lower_case_word();
  for (; word.empty() && (!in_.rest().empty() || next_block()); word = lower_case_word()) {
    in_.skip_line();
  }
  if (word != "%%matrixmarket" && word != "%matrixmarket") {
    // A banner that is only misspelt has the signature of this very format.
    const std::string cause = start.starts_with("%%") ? "" : why_not_text(start);
    in_.refuse({"expected \"%%MatrixMarket\" first, but ",
                !cause.empty() ? cause : "found " + (word.empty() ? "nothing" : excerpt(word)),
                " (the file must be plain text in ASCII or UTF-8, and not compressed)"});
  }
  banner_line_ = in_.line();
  constexpr std::array<std::string_view, 2> objects{"matrix", "vector"};
  is_vector_ = choose<bool>(lower_case_word(), objects);
  header_.format = choose<io::format>(lower_case_word(), format_words);
  word = lower_case_word();
  header_.field = word == "double"             ? io::field::real
                  : word == "unsigned-integer" ? io::field::integer
                                               : choose<io::field>(word, field_words);
  header_.symmetry = choose<io::symmetry>(lower_case_word(), symmetry_words);
  in_.end_line("the symmetry");
}

void market_parser::read_sizes() {
  while (!in_.find_content()) {
    if (!next_block()) {
      in_.refuse({"the file ends before the line with its sizes"});
    }
  }
  sizes_line_ = in_.line();
  const std::size_t rows = header_.rows = in_.number<std::size_t>("the number of rows");
  header_.cols = is_vector_ ? 1 : in_.number<std::size_t>("the number of columns");
  if (std::max(rows, header_.cols) > largest_extent) {
    refuse_sizes({"a file may have at most ", largest_extent, " rows and columns"});
  }
  if (const char* const cause = contradiction(header_)) {
    refuse_banner({cause});
  }
  header_.entries = has_positions() ? in_.number<std::size_t>("the number of entries")
                    : header_.symmetry == io::symmetry::general        ? rows * header_.cols
                    : header_.symmetry == io::symmetry::skew_symmetric ? rows * (rows - 1) / 2
                                                                       : rows * (rows + 1) / 2;
  in_.end_line("the sizes");

  // A number takes at least a digit and a blank.
  const std::size_t indices = !has_positions() ? 0 : is_vector_ ? 1 : 2;
  const std::size_t parts = !has_values() ? 0 : header_.field == io::field::complex ? 2 : 1;
  if (const std::optional<std::size_t> bytes = file_.size();
      bytes && header_.entries > *bytes / 2 / (indices + parts)) {
    refuse_sizes({"a file of ", *bytes, " bytes cannot hold the ", header_.entries,
                  " entries that this line announces"});
  }
}

std::uint32_t market_parser::read_index(line_reader& in, const char* what,
                                        std::size_t extent) const {
  const auto given = in.index(what);
  const auto index = static_cast<std::size_t>(given) - static_cast<std::size_t>(index_base_);
  if (given < index_base_ || index >= extent) {
    in.refuse({std::to_string(given), " is out of range for ", what, " of a ", header_.rows, "x",
               header_.cols, " matrix that is numbered from ", std::to_string(index_base_),
               given == 0 && index_base_ == 1 ? "; pass an index_base of 0 for this file" : ""});
  }
  return static_cast<std::uint32_t>(index);
}

}  // namespace perch::detail
