/// \file
/// Streams rows through devices that cannot hold them all, a chunk at a time.
#pragma once

#include <perch/copy.hpp>
#include <perch/host_memory.hpp>
#include <perch/matrix.hpp>
#include <perch/streaming/host_rows.hpp>
#include <perch/streaming/pipeline.hpp>
#include <perch/streaming/stream_options.hpp>
#include <perch/view.hpp>

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace perch {

namespace detail {

/// Takes the views of a chunk and, if it wishes, the number of the chunk's first row.
template <class Compute, class... Views>
concept chunk_function = std::invocable<Compute&, const Views&...> ||
                         std::invocable<Compute&, const Views&..., std::size_t>;

template <class Compute, class... Views>
void call_on_chunk(Compute& compute, std::size_t first_row, const Views&... views) {
  if constexpr (std::invocable<Compute&, const Views&...>) {
    compute(views...);
  } else {
    compute(views..., first_row);
  }
}

template <element T>
matrix_view<T> first_rows(matrix<T>& buffer, std::size_t count) {
  return project(buffer, range(0, count), range(0, buffer.size2()));
}

template <element T>
using pinned_array = std::vector<T, pinned_allocator<T>>;

template <element In, element Out>
class chunk_stream : public streaming {
 public:
  using step = std::function<void(matrix_view<const In>, matrix_view<Out>, std::size_t)>;

  /// \param sink Null if the chunks give no rows.
  static stream_report run(const row_source<In>& source, const row_sink<Out>* sink,
                           const step& compute, const stream_options& options) {
    chunk_stream work(source, sink, compute, options);
    pipeline<chunk_stream>::run(work);
    return work.conclude();
  }

  class slot {
   public:
    slot(chunk_stream& work, device place)
        : work_(work), place_(place), filled_(place), fetched_(place) {}

    bool claim() {
      first_ = work_.next_row_;
      count_ = work_.take_rows(filled_);
      return count_ != 0;
    }

    void upload() {
      if (in_.empty()) {
        in_ = matrix<In>(work_.chunk_rows_, work_.from_.cols, place_);
        out_ = matrix<Out>(work_.chunk_rows_, work_.to_ ? work_.to_->cols : 0, place_);
      }
      const auto mapped = work_.fill_ ? nullptr : work_.from_.at(first_, count_);
      copy(std::span<const In>(work_.fill_ ? filled_.data() : mapped.get(), count_ * in_.size2()),
           first_rows(in_, count_));
    }

    void compute() { work_.compute_(first_rows(in_, count_), first_rows(out_, count_), first_); }

    void download() {
      const matrix_view<Out> results = first_rows(out_, count_);
      if (work_.receive_ != nullptr) {
        fetched_.reserve(out_.size());
        fetched_.resize(results.size());
        copy(results, fetched_);
      } else if (work_.to_) {
        copy(results, std::span(work_.to_->at(first_, count_).get(), results.size()));
      }
      wait_until_unused(tensor_of(in_));
    }

    void deliver() {
      if (work_.receive_ != nullptr) {
        (*work_.receive_)(fetched_);
      }
      work_.advance(count_);
    }

   private:
    chunk_stream& work_;
    device place_;
    std::size_t first_ = 0;
    std::size_t count_ = 0;
    pinned_array<In> filled_;
    matrix<In> in_;
    matrix<Out> out_;
    pinned_array<Out> fetched_;
  };

  slot make_slot(std::size_t device_index) { return {*this, devices_[device_index]}; }
  [[nodiscard]] bool delivers_in_order() const { return receive_ != nullptr; }

  /// From pinned memory, a second upload is queued so that the bus never waits for a thread to
  /// wake. Staged ones would only slow each other down.
  [[nodiscard]] std::size_t uploads_at_once() const {
    return fill_ || is_pinned(context_of(devices_.front()), std::as_bytes(from_.memory).data()) ? 2
                                                                                                : 1;
  }

 private:
  chunk_stream(const row_source<In>& source, const row_sink<Out>* sink, const step& compute,
               const stream_options& options)
      : streaming(options),
        from_(opened(source)),
        fill_(callback_of(source)),
        receive_(sink != nullptr && callback_of(*sink) ? &callback_of(*sink) : nullptr),
        compute_(compute) {
    expect(from_.rows);
    if (sink != nullptr) {
      to_ = opened(*sink);
      refuse_overlap(from_, *to_);
      if (const std::size_t rows = to_->rows.value_or(0);
          to_->rows && from_.rows && *from_.rows != rows) {
        fail<shape_error>({"the source has ", *from_.rows, " rows, but the sink has ", rows});
      }
    }
    chunk_rows_ = std::min(options.chunk_rows != 0 ? options.chunk_rows : suitable_rows(),
                           from_.rows.value_or(SIZE_MAX));
  }

  /// The slots take half of what a budget has left, and the user's temporaries may take the rest.
  /// Large chunks keep the bus busier, but the first and the last overlap with nothing.
  [[nodiscard]] std::size_t suitable_rows() const {
    constexpr std::size_t mib = 1 << 20;
    const std::size_t row_bytes = from_.cols * sizeof(In) + (to_ ? to_->cols * sizeof(Out) : 0);
    std::size_t bytes =
        from_.rows ? std::clamp(*from_.rows / 48 * row_bytes, 16 * mib, 256 * mib) : 64 * mib;
    for (const device place : devices_) {
      bytes = std::min({bytes, room_on(place) / (2 * slots_per_device),
                        capabilities_of(context_of(place)).buffer_bytes});
    }
    return std::max<std::size_t>(bytes / row_bytes, 1);
  }

  /// How many rows the next chunk has. A callback writes them to `buffer`.
  std::size_t take_rows(pinned_array<In>& buffer) {
    if (ended_ || next_row_ == from_.rows || is_cancelled()) {
      return 0;
    }
    std::size_t count = std::min(chunk_rows_, from_.rows.value_or(SIZE_MAX) - next_row_);
    if (fill_) {
      buffer.resize(checked_bytes({type_of<In>, 2}, chunk_rows_, from_.cols) / sizeof(In));
      count = fill_(buffer);
      ended_ = count == 0;
    }
    if (count > chunk_rows_) {
      fail<shape_error>({"the source reported ", count, " rows, but had room for ", chunk_rows_});
    }
    next_row_ += count;
    if (const std::size_t room = to_ ? to_->rows.value_or(SIZE_MAX) : SIZE_MAX; next_row_ > room) {
      fail<shape_error>({"the source has more rows than the ", room, " of the sink"});
    }
    return count;
  }

  stream_report conclude() {
    if (to_ && to_->file && !report().cancelled) {
      to_->file->commit();
    }
    return report();
  }

  const host_rows<const In> from_;
  const typename row_source<In>::filler& fill_;
  std::optional<host_rows<Out>> to_;
  const typename row_sink<Out>::receiver* receive_;
  const step& compute_;
  std::size_t chunk_rows_ = 0;
  std::size_t next_row_ = 0;
  bool ended_ = false;
};

}  // namespace detail

/// Calls `compute(in, out)` for each chunk of `source`, and sends `out` to `sink`. Both are views
/// on one device with the same number of rows, and `compute` must assign all of `out`.
///
/// Each callback is called on the pipeline's threads, one call at a time and in the order of the
/// rows. The first exception in any stage stops the stream, and is thrown from here.
template <element In, element Out,
          detail::chunk_function<matrix_view<const In>, matrix_view<Out>> Compute>
stream_report transform_chunks(const row_source<In>& source, const row_sink<Out>& sink,
                               Compute compute, const stream_options& options = {}) {
  return detail::chunk_stream<In, Out>::run(
      source, &sink,
      [&](const matrix_view<const In>& in, const matrix_view<Out>& out, std::size_t first_row) {
        detail::call_on_chunk(compute, first_row, in, out);
      },
      options);
}

/// The same without a sink: `compute(in)` adds each chunk to containers of its own.
template <element In, detail::chunk_function<matrix_view<const In>> Compute>
stream_report for_each_chunk(const row_source<In>& source, Compute compute,
                             const stream_options& options = {}) {
  return detail::chunk_stream<In, In>::run(
      source, nullptr,
      [&](const matrix_view<const In>& in, const matrix_view<In>&, std::size_t first_row) {
        detail::call_on_chunk(compute, first_row, in);
      },
      options);
}

}  // namespace perch
