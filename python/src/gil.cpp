#include "gil.hpp"

#include <perch/evaluation/interruption.hpp>

#include <chrono>
#include <exception>
#include <thread>
#include <utility>

namespace perch::python {
namespace {

thread_local PyThreadState* released_state = nullptr;

/// An interpreter that shuts down ends a daemon thread by unwinding its stack, which would abort
/// the process at the first destructor on the way. Such a thread sleeps here instead.
template <std::invocable Work>
[[gnu::noinline]] void sleep_if_ended(const Work& work) {
  struct guard {
    bool has_returned = false;
    ~guard() {
      while (!has_returned) {
        std::this_thread::sleep_for(std::chrono::hours(1));
      }
    }
  } waiting;
  work();
  waiting.has_returned = true;
}

/// Seldom, because taking the lock from a busy thread costs milliseconds.
void handle_signals() {
  using clock = std::chrono::steady_clock;
  thread_local clock::time_point next_check;
  if (clock::now() >= next_check) {
    with_gil([] {
      PyErr_CheckSignals();
      throw_if_raised();
    });
    next_check = clock::now() + std::chrono::milliseconds(100);
  }
}

}  // namespace

released_gil::released_gil() : state_(PyEval_SaveThread()) { released_state = state_; }

released_gil::~released_gil() {
  sleep_if_ended([&] { PyEval_RestoreThread(state_); });
}

void with_gil(const std::function<void()>& work) {
  const auto check = std::exchange(check_for_interruption, nullptr);
  std::exception_ptr failure;
  sleep_if_ended([&] {
    PyEval_RestoreThread(released_state);
    try {
      work();
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
    released_state = PyEval_SaveThread();
  });
  check_for_interruption = check;
  if (failure) {
    std::rethrow_exception(failure);
  }
}

interruptible::interruptible() : outer_(std::exchange(check_for_interruption, handle_signals)) {}

interruptible::~interruptible() { check_for_interruption = outer_; }

}  // namespace perch::python
