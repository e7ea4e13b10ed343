/// \file
/// Gathers small records from many threads into batches for a device.
#pragma once

#include <perch/streaming/batch_ring.hpp>
#include <perch/streaming/chunks.hpp>
#include <perch/streaming/pipeline.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <thread>
#include <utility>

namespace perch {

struct ingest_options {
  std::size_t record_size = 1;    ///< The elements of a record.
  std::size_t result_size = 1;    ///< The elements of its result.
  std::size_t batch_size = 4096;  ///< The most records in a batch.
  std::size_t batches = 8;        ///< How many of those the ring holds.

  /// How long after its first record a batch leaves, full or not. At most an hour.
  std::chrono::microseconds deadline{200};

  perch::device device = default_device();
};

/// A batch that has come back. Its spans are valid until the callback returns.
template <element In, element Out>
struct ingest_batch {
  std::uint64_t first_number;  ///< Records are numbered from 0, in the order of their reservation.
  std::size_t count;
  std::span<const In> records;  ///< Still in the ring.
  std::span<const Out> results;
};

/// Any number of threads write records into a pinned ring. Each batch is uploaded, computed on and
/// downloaded while later ones fill, and comes back in order. A full ring makes producers wait.
template <element In, element Out = In>
class ingest {
  struct shared_ring;

 public:
  /// Gets a record in each row of its first view, and assigns their results to the second.
  using computation = std::function<void(matrix_view<const In>, matrix_view<Out>)>;
  using receiver = std::function<void(const ingest_batch<In, Out>&)>;

  /// Room for adjacent records in the ring. They count as written when this is destroyed, and until
  /// then their batch and all later ones wait. If an exception destroys it, they are sent as zeros.
  class reservation {
   public:
    reservation(reservation&&) noexcept = default;
    reservation& operator=(reservation&&) = delete;

    ~reservation() {
      if (ring_ && std::uncaught_exceptions() > exceptions_before_) {
        std::fill(elements().begin(), elements().end(), In{});
      }
      if (ring_) {
        ring_->order.commit(run_);
      }
    }

    [[nodiscard]] std::span<In> elements() const noexcept { return ring_->elements_of(run_); }
    [[nodiscard]] std::uint64_t first_number() const noexcept { return run_.first_number; }

   private:
    friend ingest;
    reservation(std::shared_ptr<shared_ring> ring, std::size_t count)
        : ring_(std::move(ring)), run_(ring_->order.reserve(count)) {}

    std::shared_ptr<shared_ring> ring_;
    detail::record_run run_;
    int exceptions_before_ = std::uncaught_exceptions();
  };

  /// Both callbacks run on the ingest's own threads, a call at a time and in order. They must not
  /// call its members. An exception from either stops it, and is thrown by every later call.
  ingest(const ingest_options& options, computation compute, receiver receive)
      : ring_(std::make_shared<shared_ring>(checked(options), std::move(compute),
                                            std::move(receive))),
        driver_([ring = ring_.get()] {
          detail::failure_of(
              [&] { detail::pipeline<shared_ring>::run(*ring); });  // The ring has it.
        }) {}

  ingest(const ingest&) = delete;
  ingest& operator=(const ingest&) = delete;

  /// As `close`, but a failure goes unreported.
  ~ingest() { stop(); }

  /// Waits for room for `count` records, from one up to a batch.
  [[nodiscard]] reservation reserve(std::size_t count = 1) {
    if (count == 0 || count > ring_->options.batch_size) {
      detail::fail<shape_error>({"cannot reserve ", count, " records: a batch has room for 1 to ",
                                 ring_->options.batch_size});
    }
    return {ring_, count};
  }

  /// Copies whole records into the ring, and returns the number of the first.
  std::uint64_t push(std::span<const In> records) {
    const std::size_t each = ring_->options.record_size;
    if (records.size() % each != 0) {
      detail::fail<shape_error>({records.size(), " elements are not whole records of ", each});
    }
    const reservation room = reserve(records.size() / each);
    std::copy(records.begin(), records.end(), room.elements().begin());
    return room.first_number();
  }

  /// All the memory in which reservations lie, for a network card to register.
  [[nodiscard]] std::span<In> ring() const noexcept { return ring_->records; }

  /// Sends what has been reserved so far without waiting for its deadline, and waits for its
  /// results.
  void flush() { ring_->order.flush(); }

  /// Refuses further records, and waits for the results of all others.
  void close() {
    stop();
    flush();
  }

 private:
  class slot {
   public:
    explicit slot(shared_ring& ring)
        : ring_(ring),
          in_(ring.options.batch_size, ring.options.record_size, ring.options.device),
          out_(ring.options.batch_size, ring.options.result_size, ring.options.device),
          results_(out_.size(), ring.options.device) {}

    bool claim() {
      run_ = ring_.order.claim().value_or(detail::record_run());
      return run_.count != 0;
    }

    void upload() { copy(ring_.elements_of(run_), detail::first_rows(in_, run_.count)); }

    void compute() {
      ring_.compute(detail::first_rows(in_, run_.count), detail::first_rows(out_, run_.count));
    }

    void download() { copy(detail::first_rows(out_, run_.count), results()); }

    void deliver() {
      ring_.receive({run_.first_number, run_.count, ring_.elements_of(run_), results()});
      ring_.order.release();
    }

   private:
    std::span<Out> results() { return {results_.data(), run_.count * out_.size2()}; }

    shared_ring& ring_;
    matrix<In> in_;
    matrix<Out> out_;
    detail::pinned_array<Out> results_;
    detail::record_run run_;
  };

  struct shared_ring {
    shared_ring(const ingest_options& chosen, computation on_device, receiver on_host)
        : options(chosen),
          compute(std::move(on_device)),
          receive(std::move(on_host)),
          records(chosen.batches * chosen.batch_size * chosen.record_size, chosen.device),
          order(chosen.batches, chosen.batch_size, chosen.deadline) {}

    std::span<In> elements_of(const detail::record_run& run) {
      return {records.data() + run.position * options.record_size, run.count * options.record_size};
    }

    slot make_slot(std::size_t /*device_index*/) { return slot(*this); }
    static std::size_t device_count() { return 1; }
    static std::size_t uploads_at_once() { return 1; }
    static bool delivers_in_order() { return true; }
    void abandon(const std::exception_ptr& failure) { order.close(failure); }

    const ingest_options options;
    computation compute;
    receiver receive;
    detail::pinned_array<In> records;
    detail::batch_ring order;
  };

  static const ingest_options& checked(const ingest_options& options) {
    if (std::min({options.record_size, options.result_size, options.batch_size, options.batches}) ==
        0) {
      detail::fail<shape_error>(
          {"an ingest's record_size, result_size, batch_size and batches must not be 0"});
    }
    if (options.deadline.count() < 0 || options.deadline > std::chrono::hours(1)) {
      detail::fail<error>({"an ingest's deadline must be from zero to an hour"});
    }
    const std::size_t batch_bytes =
        detail::checked_bytes({detail::type_of<In>, 2}, options.batch_size, options.record_size);
    detail::checked_bytes({detail::element_type::u8, 2}, options.batches, batch_bytes);
    return options;
  }

  void stop() {
    ring_->order.close();
    std::call_once(joined_, [&] { driver_.join(); });
  }

  std::shared_ptr<shared_ring> ring_;
  std::thread driver_;
  std::once_flag joined_;
};

}  // namespace perch
