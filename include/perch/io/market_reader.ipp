/// \file
/// The bodies of `market_reader.hpp`.
#pragma once

#include <perch/io/market_reader.hpp>

#include <algorithm>
#include <cstddef>
#include <string>

namespace perch::detail {

void check_claim(const market_parser& file, const io::read_options& options, std::size_t count,
                 std::size_t each) {
  const std::size_t limit = options.max_bytes.value_or(
      std::max(std::size_t{1} << 20, file.file().size().value_or(0)) << 10);
  if (count > limit / each) {
    file.refuse_sizes({"a ", file.header().rows, "x", file.header().cols,
                       " matrix of the target's type needs more than the limit of ",
                       std::to_string(limit),
                       " bytes; if that shape is meant, raise read_options::max_bytes"});
  }
  require_host_room(count, each);
}

void check_empty_rows(const market_parser& file, const io::read_options& options) {
  constexpr std::size_t always_allowed = std::size_t{1} << 24;
  constexpr std::size_t most_for_each_entry = 1024;
  const io::matrix_market_header& header = file.header();
  if (!options.max_bytes && header.rows > always_allowed &&
      header.rows / most_for_each_entry > header.entries) {
    file.refuse_sizes({"nearly all of these ", header.rows,
                       " rows are empty; if that shape is meant, set read_options::max_bytes"});
  }
}

}  // namespace perch::detail
