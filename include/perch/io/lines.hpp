/// \file
/// Text as lines of words and numbers, in any locale. A line ends with LF, CR LF or CR.
#pragma once

#include <perch/backend/error.hpp>
#include <perch/backend/text.hpp>
#include <perch/io/decimal.hpp>
#include <perch/io/file.hpp>

#include <algorithm>
#include <charconv>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

namespace perch::detail {

inline constexpr std::size_t longest_line = std::size_t{1} << 20;

constexpr bool ends_line(char letter) { return letter == '\n' || letter == '\r'; }

/// The start of the first line of `text` that begins at `offset` or later.
inline std::size_t line_start(std::string_view text, std::size_t offset) {
  while (offset > 0 && offset < text.size() &&
         (!ends_line(text[offset - 1]) || text.substr(offset - 1, 2) == "\r\n")) {
    ++offset;
  }
  return offset;
}

/// A file in blocks of whole lines. They start small, so that a header is quick to read, and stay
/// small beside the matrix.
class line_blocks {
 public:
  explicit line_blocks(input_file& file) : file_(file) {}

  /// Valid until the next call, and empty at the end, when the memory goes too.
  std::string_view next() {
    const std::size_t largest_block =
        std::clamp<std::size_t>(file_.size().value_or(0) / 8, 8 << 20, 32 << 20);
    text_.erase(0, given_);
    for (given_ = 0; given_ == 0 && more_; block_ = std::min(8 * block_, largest_block)) {
      more_ = file_.read(text_, block_);
      given_ = more_ ? whole_lines() : text_.size();
    }
    if (given_ == 0) {
      text_.shrink_to_fit();
    }
    return std::string_view(text_).substr(0, given_);
  }

 private:
  /// A last CR may yet get its LF. A line that is too long is passed on, to be refused.
  [[nodiscard]] std::size_t whole_lines() const {
    const std::size_t whole =
        text_.find_last_of("\r\n", text_.size() - (text_.back() == '\r' ? 2 : 1)) + 1;
    return text_.size() - whole > longest_line + 1 ? text_.size() : whole;
  }

  input_file& file_;
  std::string text_;
  std::size_t given_ = 0;
  std::size_t block_ = std::size_t{64} << 10;
  bool more_ = true;
};

/// A position in some lines, where `%` starts a comment. Its errors name the file and the line.
class line_reader {
 public:
  line_reader(const std::string& path, std::string_view text, std::size_t first_line)
      : path_(&path),
        start_(text.data()),
        at_(start_),
        end_(at_ + text.size()),
        line_(first_line) {}

  [[nodiscard]] std::size_t line() const { return line_; }
  [[nodiscard]] std::string_view rest() const { return {at_, end_}; }

  [[noreturn]] void refuse(phrases cause) const { throw parse_error(*path_, line_, join(cause)); }

  /// Whether the line has more than blanks and a comment left.
  bool has_word() {
    skip_blanks();
    return at_ != end_ && !ends_line(*at_) && *at_ != '%';
  }

  /// Goes to the start of the next line.
  void skip_line() {
    while (at_ != end_ && !ends_line(*at_)) {
      ++at_;
    }
    if (static_cast<std::size_t>(at_ - start_) > longest_line) {
      refuse({"this line is longer than the limit of ", longest_line, " bytes"});
    }
    if (at_ != end_) {
      at_ += *at_ == '\r' && at_ + 1 != end_ && at_[1] == '\n' ? 2 : 1;
      ++line_;
    }
    start_ = at_;
  }

  /// Skips empty lines and comments, and tells whether any other is left.
  bool find_content() {
    while (at_ != end_ && !has_word()) {
      skip_line();
    }
    return at_ != end_;
  }

  /// Goes to the next line. This one must have nothing left after `last`.
  void end_line(const char* last) {
    if (has_word()) {
      refuse({"expected the line to end after ", last, ", but found ", excerpt(word())});
    }
    skip_line();
  }

  /// Empty at the end of the line.
  std::string_view word() {
    skip_blanks();
    const char* const first = at_;
    while (!ends_word(at_)) {
      ++at_;
    }
    return {first, at_};
  }

  /// The nearest `Number` to the next word. For an integer type, that must be exact.
  template <class Number>
  Number number(const char* what) {
    skip_blanks();
    if constexpr (has_from_chars<Number>) {
      Number value{};
      if (const auto [stop, status] = std::from_chars(at_, end_, value);
          status == std::errc() && ends_word(stop)) {
        at_ = stop;
        return value;
      }
    }
    return unusual_number<Number>(what);
  }

  /// The same as `number<std::int64_t>`, and twice as quick for a few plain digits.
  std::int64_t index(const char* what) {
    skip_blanks();
    const char* const last = at_ + std::min<std::ptrdiff_t>(end_ - at_, 9);
    const char* stop = at_;
    std::int64_t value = 0;
    for (; stop != last && *stop >= '0' && *stop <= '9'; ++stop) {
      value = 10 * value + (*stop - '0');
    }
    if (stop == at_ || !ends_word(stop)) {
      return number<std::int64_t>(what);
    }
    at_ = stop;
    return value;
  }

 private:
  bool ends_word(const char* at) const { return at == end_ || is_blank(*at) || ends_line(*at); }

  static constexpr bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }

  void skip_blanks() {
    while (at_ != end_ && is_blank(*at_)) {
      ++at_;
    }
  }

  /// Takes a plus sign, Fortran's exponent `D`, a whole number such as `1.0`, and an underflow.
  template <class Number>
  Number unusual_number(const char* what) {
    if (!has_word()) {
      refuse({"the line ends before ", what});
    }
    std::string_view given = word();
    if (const std::size_t comment = given.find('%'); comment != std::string_view::npos) {
      at_ = given.data() + comment;
      given = given.substr(0, comment);
    }
    std::string text(given.substr(given.starts_with('+') && !given.starts_with("+-") ? 1 : 0));
    std::replace_if(
        text.begin(), text.end(), [](char letter) { return letter == 'd' || letter == 'D'; }, 'e');
    if (const std::optional<Number> value = from_whole_text<Number>(text)) {
      return *value;
    }
    const std::optional<decimal> exact = decimal::parse(text);
    if (!exact) {
      const bool punctuated = given.find_first_of(",;") != std::string_view::npos;
      refuse({"expected ", what, ", but found ", excerpt(given),
              punctuated ? "; numbers have a decimal point, and only blanks between them" : ""});
    }
    if (std::integral<Number> && !exact->is_whole()) {
      refuse({"expected a whole number as ", what, ", but found ", excerpt(given)});
    }
    const std::optional<Number> value = exact->as<Number>();
    if (!value) {
      refuse({excerpt(given), " is out of range for ", what});
    }
    return *value;
  }

  const std::string* path_;
  const char* start_;  ///< Of the line.
  const char* at_;
  const char* end_;
  std::size_t line_;
};

}  // namespace perch::detail
