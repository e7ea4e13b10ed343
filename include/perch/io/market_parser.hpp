/// \file
/// From the text of a Matrix Market file to its header and a list of its entries.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/error.hpp>
#include <perch/backend/floating.hpp>
#include <perch/backend/os/memory.hpp>
#include <perch/backend/sizes.hpp>
#include <perch/backend/transfer/segments.hpp>
#include <perch/expression/concepts.hpp>
#include <perch/io/file.hpp>
#include <perch/io/lines.hpp>
#include <perch/io/market_header.hpp>
#include <perch/io/signatures.hpp>

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

namespace perch::detail {

struct market_position {
  std::uint32_t row;
  std::uint32_t column;
};

/// Entries as a file has them. An array has no positions, and a pattern no values.
template <element T>
struct market_entries {
  std::vector<market_position> positions;
  std::vector<T> values;

  [[nodiscard]] std::size_t size() const { return std::max(positions.size(), values.size()); }
};

/// Some lines of a block. The next block reuses its memory.
template <element T>
struct market_segment {
  std::string_view text;
  market_entries<T> entries;
  std::optional<std::size_t> lines;  ///< None if it did not parse.
};

/// Makes room in an empty list, in huge pages where it is large.
template <class Item>
void reserve_huge(std::vector<Item>& list, std::size_t size) {
  list.reserve(size);
  prefer_huge_pages(list.data(), size * sizeof(Item));
}

/// Reads the header at once, and the entries when asked.
class market_parser {
 public:
  static constexpr std::size_t largest_extent = UINT32_MAX - 1;

  PERCH_DECL explicit market_parser(const std::string& path, long index_base = 1);

  market_parser(const market_parser&) = delete;
  market_parser& operator=(const market_parser&) = delete;

  [[nodiscard]] const io::matrix_market_header& header() const { return header_; }
  [[nodiscard]] const input_file& file() const { return file_; }
  [[nodiscard]] std::size_t last_line() const { return in_.line(); }

  /// Blames the line that has the sizes.
  [[noreturn]] PERCH_DECL void refuse_sizes(phrases cause) const;

  /// Blames the line that has the format, field and symmetry.
  [[noreturn]] PERCH_DECL void refuse_banner(phrases cause) const;

  template <element T>
  market_entries<T> read_entries() {
    if (header_.field == io::field::complex && !complex_element<T>) {
      refuse_banner({"the values are complex; read them into a type of std::complex elements"});
    }
    market_entries<T> all;
    if (file_.size()) {
      require_host_room(header_.entries, (has_positions() ? sizeof(market_position) : 0) +
                                             (has_values() ? sizeof(T) : 0));
      reserve_huge(all.positions, has_positions() ? header_.entries : 0);
      reserve_huge(all.values, has_values() ? header_.entries : 0);
    }
    std::vector<market_segment<T>> parsed;
    do {
      read_block(parsed, all);
    } while (next_block());
    if (all.size() < header_.entries) {
      in_.refuse({"the file ends after ", all.size(), " of the ", header_.entries,
                  " entries that line ", sizes_line_, " announces"});
    }
    return all;
  }

 private:
  [[nodiscard]] bool has_positions() const { return header_.format == io::format::coordinate; }
  [[nodiscard]] bool has_values() const { return header_.field != io::field::pattern; }

  PERCH_DECL std::string_view first_block();

  PERCH_DECL bool next_block();

  PERCH_DECL std::string lower_case_word();

  template <class Choice>
  [[nodiscard]] Choice choose(const std::string& word,
                              std::span<const std::string_view> choices) const {
    std::string listed;
    for (std::size_t index = 0; index < choices.size(); ++index) {
      if (word == choices[index]) {
        return static_cast<Choice>(index);
      }
      append(listed, {index == 0                    ? ""
                      : index + 1 == choices.size() ? " or "
                                                    : ", ",
                      choices[index]});
    }
    in_.refuse({"expected ", listed, ", but found ", word.empty() ? "nothing" : excerpt(word)});
  }

  PERCH_DECL void read_banner();

  PERCH_DECL void read_sizes();

  /// Pieces are parsed side by side, before their line numbers are known. One that fails, or has
  /// too many entries, is parsed again in its turn, so that the first error is the one thrown.
  template <element T>
  void read_block(std::vector<market_segment<T>>& parsed, market_entries<T>& all) {
    const std::string_view block = in_.rest();
    if (block.empty()) {
      return;
    }
    parsed.resize(divide_up(block.size(), segment_bytes));
    for_each_segment({0, block.size()}, [&](const byte_runs& segment, std::size_t offset) {
      market_segment<T>& own = parsed[offset / segment_bytes];
      const std::size_t first = line_start(block, offset);
      own.text = block.substr(first, line_start(block, offset + segment.run) - first);
      own.lines.reset();
      failure_of([&] { own.lines = read_lines(own.text, 0, SIZE_MAX, own.entries); });
    });
    std::size_t line = in_.line();
    for (auto& [text, entries, lines] : parsed) {
      if (const std::size_t room = header_.entries - all.size(); !lines || entries.size() > room) {
        lines = read_lines(text, line, room, entries);
      }
      all.positions.insert(all.positions.end(), entries.positions.begin(), entries.positions.end());
      all.values.insert(all.values.end(), entries.values.begin(), entries.values.end());
      line += *lines;
    }
    in_ = {file_.path(), {}, line};
  }

  /// \return The number of lines.
  template <element T>
  std::size_t read_lines(std::string_view text, std::size_t first_line, std::size_t room,
                         market_entries<T>& result) const {
    line_reader in(file_.path(), text, first_line);
    market_entries<T> entries = std::move(result);  // So that threads share no cache line.
    entries.positions.clear();
    entries.values.clear();
    for (; in.find_content(); --room) {
      if (room == 0) {
        in.refuse({"there are more than the ", header_.entries, " entries that line ", sizes_line_,
                   " announces"});
      }
      market_position at{0, 1};
      if (has_positions()) {
        at.row = read_index(in, "a row", header_.rows);
        at.column = is_vector_ ? 0 : read_index(in, "a column", header_.cols);
        entries.positions.push_back(at);
      }
      if (has_values()) {
        entries.values.push_back(read_value<T>(in));
        if (header_.symmetry == io::symmetry::skew_symmetric) {
          check_skew(in, entries.values.back(), at.row == at.column);
        }
      }
      in.end_line(has_values() ? "the value" : "the position, as this is a pattern");
    }
    result = std::move(entries);
    return in.line() - first_line;
  }

  PERCH_DECL std::uint32_t read_index(line_reader& in, const char* what, std::size_t extent) const;

  template <element T>
  T read_value(line_reader& in) const {
    constexpr const char* what = "a value of the target's type";
    if constexpr (complex_element<T>) {
      const auto re = read_value<real_of<T>>(in);
      return {re, header_.field == io::field::complex ? read_value<real_of<T>>(in) : 0};
    } else if constexpr (integer_element<T>) {
      using plain =
          std::conditional_t<std::is_signed_v<T>, std::make_signed<T>, std::make_unsigned<T>>;
      return static_cast<T>(in.number<typename plain::type>(what));
    } else {
      const auto value = in.number<working_of<T>>(what);
      if (header_.field == io::field::integer && !is_same_value(value, std::trunc(value))) {
        in.refuse({"this value is not whole, but line ", banner_line_, " says \"integer\""});
      }
      if (sizeof(T) == 2 && is_infinite(working_of<T>(T(value))) && !is_infinite(value)) {
        in.refuse({"this number is out of range for ", what});
      }
      return value;
    }
  }

  template <element T>
  static void check_skew(const line_reader& in, T value, bool on_diagonal) {
    if (on_diagonal && !is_zero_value(value)) {
      in.refuse({"the diagonal of a skew-symmetric matrix must be zero"});
    }
    if constexpr (integer_element<T>) {
      if (std::is_signed_v<T> ? value == std::numeric_limits<T>::min() : value != 0) {
        in.refuse({"the target's type cannot hold the negative of this value"});
      }
    }
  }

  input_file file_;
  line_blocks blocks_{file_};
  long index_base_;
  line_reader in_;
  io::matrix_market_header header_;
  bool is_vector_ = false;
  std::size_t banner_line_ = 1;
  std::size_t sizes_line_ = 1;
};

}  // namespace perch::detail
