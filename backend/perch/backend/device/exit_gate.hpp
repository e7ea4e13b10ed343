/// \file
/// Keeps threads out of the drivers while the process exits.
#pragma once

#include <atomic>
#include <chrono>
#include <cstddef>
#include <thread>

namespace perch::detail {

/// PoCL compiles in a build and after a launch, and crashes if `exit` destroys its compiler's
/// statics meanwhile. So the thread that exits lets the calls under way end, and holds back others.
class exit_gate {
 public:
  using clock = std::chrono::steady_clock;

  /// How long the exit allows for work whose end it cannot be sure of.
  static constexpr std::chrono::seconds grace{2};

  static inline thread_local bool this_thread_is_passing = false;

  /// Covers a call that may set the compiler to work. Passages do not nest.
  class passage {
   public:
    explicit passage(exit_gate& gate) : gate_(gate) {
      for (++gate.passing_; gate.holds_back_this_thread(); ++gate.passing_) {
        --gate.passing_;
        gate.wait_until_open();
      }
      this_thread_is_passing = true;
    }
    passage(const passage&) = delete;
    passage& operator=(const passage&) = delete;
    ~passage() {
      this_thread_is_passing = false;
      --gate_.passing_;
    }

   private:
    exit_gate& gate_;
  };

  /// Makes this the one thread that exits. Any other that tries sleeps until the process ends.
  void claim() {
    std::thread::id first;
    exiting_thread_.compare_exchange_strong(first, std::this_thread::get_id());
    while (exiting_thread_ != std::this_thread::get_id()) {
      std::this_thread::sleep_for(grace);
    }
  }

  /// Returns once no other thread is in a passage.
  void close() {
    opens_at_ = clock::time_point::max();
    while (passing_ != 0) {
      std::this_thread::sleep_for(poll_interval);
    }
  }

  /// A process that outlasts the grace is likely to be joining a thread that is held back.
  void open_after_grace() { opens_at_ = clock::now() + grace; }

  void wait_until_open() const {
    while (holds_back_this_thread()) {
      std::this_thread::sleep_for(poll_interval);
    }
  }

 private:
  static constexpr std::chrono::milliseconds poll_interval{1};

  [[nodiscard]] bool holds_back_this_thread() const {
    const clock::time_point opens_at = opens_at_;
    return opens_at != clock::time_point() && exiting_thread_ != std::this_thread::get_id() &&
           clock::now() < opens_at;
  }

  std::atomic<std::size_t> passing_{0};
  std::atomic<std::thread::id> exiting_thread_{std::thread::id()};
  std::atomic<clock::time_point> opens_at_{clock::time_point()};
};

}  // namespace perch::detail
