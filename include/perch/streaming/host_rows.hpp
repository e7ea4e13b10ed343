/// \file
/// Row-major matrices outside any device: where streamed rows come from, and where they go.
#pragma once

#include <perch/error.hpp>
#include <perch/evaluation/tensor.hpp>
#include <perch/expression/concepts.hpp>
#include <perch/streaming/mapped_file.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>

namespace perch {
namespace detail {

/// Rows in memory or in a file, of which any can be reached.
template <class T>
struct host_rows {
  explicit host_rows(std::size_t row_size) : cols(row_size) {
    if (cols == 0) {
      fail<shape_error>({"streamed rows need at least one column"});
    }
    checked_bytes({type_of<std::remove_const_t<T>>, 2}, 1, cols);
  }

  void lie_in(std::span<T> elements) {
    if (elements.size() % cols != 0) {
      fail<shape_error>({elements.size(), " elements are not whole rows of ", cols});
    }
    memory = elements;
    rows = elements.size() / cols;
  }

  /// Opens the file, if they lie in one. Each stream does that anew.
  [[nodiscard]] host_rows opened() const {
    constexpr bool reading = std::is_const_v<T>;
    host_rows made = *this;
    if (path) {
      made.file = std::make_shared<mapped_file>(
          *path, reading ? mapped_file::purpose::read : mapped_file::purpose::replace);
    }
    if (path && reading) {
      const std::size_t bytes = made.file->bytes();
      if (offset > bytes || (bytes - offset) % (cols * sizeof(T)) != 0) {
        fail<shape_error>({*path, " has ", bytes, " bytes, which after the first ", offset,
                           " are not whole rows of ", cols * sizeof(T), " bytes"});
      }
      made.rows = (bytes - offset) / (cols * sizeof(T));
    }
    return made;
  }

  /// Some rows, for as long as the pointer lives.
  [[nodiscard]] std::shared_ptr<T> at(std::size_t first, std::size_t count) const {
    const std::size_t row_bytes = cols * sizeof(T);
    return file ? file->template map<T>(offset + first * row_bytes, count * row_bytes)
                : std::shared_ptr<T>(std::shared_ptr<T>(), memory.data() + first * cols);
  }

  std::size_t cols;
  std::optional<std::size_t> rows;
  std::span<T> memory;
  std::optional<std::string> path;
  std::size_t offset = 0;
  std::shared_ptr<mapped_file> file;
};

}  // namespace detail

/// Rows of equal length to stream to devices. They are only ever read.
template <element T>
class row_source {
 public:
  /// Writes whole rows to the start of a pinned buffer, and returns how many. It returns 0 at the
  /// end.
  using filler = std::function<std::size_t(std::span<T>)>;

  /// Rows in the application's memory, which moves fastest if a `pinned_allocator` gave it.
  [[nodiscard]] static row_source memory(std::span<const T> elements, std::size_t cols) {
    row_source made(cols);
    made.rows_.lie_in(elements);
    return made;
  }

  /// Raw elements in the host's byte order, from byte `offset` to the end of a file.
  [[nodiscard]] static row_source file(const std::string& path, std::size_t cols,
                                       std::size_t offset = 0) {
    row_source made(cols);
    made.rows_.path = path;
    made.rows_.offset = offset;
    static_cast<void>(made.size1());
    return made;
  }

  /// Rows that `fill` produces, in any number.
  [[nodiscard]] static row_source callback(std::size_t cols, filler fill) {
    row_source made(cols);
    made.fill_ = [fill = std::move(fill)](std::span<T> room) { return fill(room); };
    return made;
  }

  /// The number of rows, which a callback does not tell.
  [[nodiscard]] std::optional<std::size_t> size1() const { return rows_.opened().rows; }
  [[nodiscard]] std::size_t size2() const noexcept { return rows_.cols; }

  /// \cond
  friend detail::host_rows<const T> opened(const row_source& self) { return self.rows_.opened(); }
  friend const filler& callback_of(const row_source& self) { return self.fill_; }
  /// \endcond

 private:
  explicit row_source(std::size_t cols) : rows_(cols) {}

  detail::host_rows<const T> rows_;
  filler fill_;
};

/// Where streamed results go: one row for each row of the source.
template <element T>
class row_sink {
 public:
  /// Gets each chunk's rows, in order. They are valid until it returns.
  using receiver = std::function<void(std::span<const T>)>;

  /// Rows in the application's memory, which must not overlap a source's.
  [[nodiscard]] static row_sink memory(std::span<T> elements, std::size_t cols) {
    row_sink made(cols);
    made.rows_.lie_in(elements);
    return made;
  }

  /// A file of raw elements. It replaces any file of that name only once it is complete.
  [[nodiscard]] static row_sink file(std::string path, std::size_t cols) {
    row_sink made(cols);
    made.rows_.path = std::move(path);
    return made;
  }

  [[nodiscard]] static row_sink callback(std::size_t cols, receiver receive) {
    row_sink made(cols);
    made.receive_ = [receive = std::move(receive)](std::span<const T> rows) { receive(rows); };
    return made;
  }

  [[nodiscard]] std::size_t size2() const noexcept { return rows_.cols; }

  /// \cond
  friend detail::host_rows<T> opened(const row_sink& self) { return self.rows_.opened(); }
  friend const receiver& callback_of(const row_sink& self) { return self.receive_; }
  /// \endcond

 private:
  explicit row_sink(std::size_t cols) : rows_(cols) {}

  detail::host_rows<T> rows_;

  receiver receive_;
};

namespace detail {

template <class In, class Out>
void refuse_overlap(const host_rows<In>& source, const host_rows<Out>& sink) {
  const std::span<const std::byte> in = std::as_bytes(source.memory);
  const std::span<const std::byte> out = std::as_bytes(sink.memory);
  if (std::less{}(in.data(), out.data() + out.size()) &&
      std::less{}(out.data(), in.data() + in.size())) {
    fail<error>({"the sink overlaps a source, which a failure would leave half overwritten"});
  }
}

}  // namespace detail
}  // namespace perch
