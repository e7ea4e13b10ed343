/// \file
/// Overlapping uploads, kernels and downloads.
///
/// Each device has three slots. A slot is a set of buffers and a thread, which takes one chunk
/// after another through all the stages. So while one uploads, the next computes and the third
/// downloads.
#pragma once

#include <perch/container/elements.hpp>
#include <perch/error.hpp>
#include <perch/evaluation/rectangles.hpp>
#include <perch/evaluation/unfused.hpp>

#include <concepts>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace perch::detail {

inline constexpr std::size_t slots_per_device = 3;

template <class Slot>
concept pipeline_slot = requires(Slot slot) {
  { slot.claim() } -> std::same_as<bool>;  // Takes the next chunk, if any. One slot at a time.
  slot.upload();                           // In order, and `uploads_at_once` on each device.
  slot.compute();                          // One at a time, in order.
  slot.download();                         // Ends once the chunk's kernels have.
  slot.deliver();                          // One at a time, and in order if that is asked for.
};

/// What the slots of a pipeline are made from.
template <class Work>
concept pipeline_work = requires(Work work, std::size_t device_index) {
  { work.make_slot(device_index) } -> pipeline_slot;
  { work.device_count() } -> std::same_as<std::size_t>;
  { work.uploads_at_once() } -> std::same_as<std::size_t>;
  { work.delivers_in_order() } -> std::same_as<bool>;
  work.abandon(std::exception_ptr());  // Ends any wait in `claim`, after a failure.
};

/// Lets numbers through a stage in the order in which they were drawn.
struct turns {
  std::uint64_t drawn = 0;
  std::uint64_t served = 0;
  std::size_t at_once = 1;
};

template <pipeline_work Work>
class pipeline {
 public:
  /// Returns when every chunk has been delivered, or throws the first failure once all threads have
  /// stopped.
  static void run(Work& work) {
    const unfused plain;
    pipeline shared(work);
    std::vector<std::thread> threads;
    shared.guarded([&] {
      for (std::size_t slot = 0; slot < slots_per_device * work.device_count(); ++slot) {
        threads.emplace_back([&shared, index = slot % work.device_count()] {
          shared.guarded([&] { shared.serve(index); });
        });
      }
    });
    for (std::thread& thread : threads) {
      thread.join();
    }
    if (shared.failure_) {
      std::rethrow_exception(shared.failure_);
    }
  }

 private:
  explicit pipeline(Work& work)
      : work_(work), uploads_(work.device_count(), {.at_once = work.uploads_at_once()}) {}

  void serve(std::size_t device_index) {
    auto slot = work_.make_slot(device_index);
    while (true) {
      std::unique_lock claiming(claiming_);
      // A claim that throws must be the last, so its failure is known before the next begins.
      bool claimed = false;
      guarded([&] { claimed = !has_failed() && slot.claim(); });
      if (!claimed) {
        return;
      }
      const std::uint64_t upload = draw(uploads_[device_index]);
      const std::uint64_t chunk = draw(computes_);
      claiming.unlock();

      if (!in_turn(uploads_[device_index], upload, [&] { slot.upload(); }) ||
          !in_turn(computes_, chunk, [&] { slot.compute(); })) {
        return;
      }
      slot.download();
      const std::uint64_t delivery = work_.delivers_in_order() ? chunk : draw(deliveries_);
      if (!in_turn(deliveries_, delivery, [&] { slot.deliver(); })) {
        return;
      }
    }
  }

  std::uint64_t draw(turns& stage) {
    const std::lock_guard lock(mutex_);
    return stage.drawn++;
  }

  /// Returns false if another slot has failed.
  template <std::invocable Action>
  bool in_turn(turns& stage, std::uint64_t number, const Action& action) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] { return failure_ || number < stage.served + stage.at_once; });
    if (failure_) {
      return false;
    }
    lock.unlock();
    action();
    lock.lock();
    ++stage.served;
    changed_.notify_all();
    return true;
  }

  bool has_failed() {
    const std::lock_guard lock(mutex_);
    return failure_ != nullptr;
  }

  template <std::invocable Action>
  void guarded(const Action& action) {
    if (const std::exception_ptr failure = failure_of(action)) {
      const std::lock_guard lock(mutex_);
      failure_ = failure_ ? failure_ : failure;
      work_.abandon(failure_);
      changed_.notify_all();
    }
  }

  Work& work_;
  std::mutex claiming_;
  std::mutex mutex_;  ///< Guards the members below.
  std::condition_variable changed_;
  std::vector<turns> uploads_;
  turns computes_;
  turns deliveries_;
  std::exception_ptr failure_;
};

}  // namespace perch::detail
