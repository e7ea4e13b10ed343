/// \file
/// Calling the engine without the global interpreter lock, and Python from within such a call.
#pragma once

#include <perch/evaluation/unfused.hpp>

#include <concepts>
#include <functional>

#include "common.hpp"

namespace perch::python {

class released_gil {
 public:
  released_gil();
  released_gil(const released_gil&) = delete;
  released_gil& operator=(const released_gil&) = delete;
  ~released_gil();

 private:
  PyThreadState* state_;
};

/// `work` touches no Python object, and no `value`.
template <std::invocable Work>
auto without_gil(const Work& work) {
  const released_gil released;
  return work();
}

/// Takes the lock back for a moment, inside `without_gil`.
void with_gil(const std::function<void()>& work);

/// While it lives, Python's signal handlers get their turn when the engine waits for a result.
class interruptible {
 public:
  interruptible();
  interruptible(const interruptible&) = delete;
  interruptible& operator=(const interruptible&) = delete;
  ~interruptible();

 private:
  void (*outer_)();
};

/// Runs work that is more than statements. Ctrl-C can end it, and `record` refuses it.
template <std::invocable Work>
auto run_algorithm(const Work& work) {
  const released_gil released;
  const unfused plain;
  const interruptible watched;
  return work();
}

}  // namespace perch::python
