// Ways to end a process while Perch is at work. Each must end it, with the status that it names.
#pragma once

#include <perch/backend/device/lifetime.hpp>
#include <perch/perch.hpp>

#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <future>
#include <map>
#include <string>
#include <thread>

#include "../gate.hpp"

namespace test::exits {

inline constexpr int status = 3;

inline held_copies& copies() {
  static held_copies shared(perch::default_device());
  return shared;
}

[[noreturn]] inline void leave() { std::exit(status); }

[[noreturn]] inline void sleep_for_ever() {
  while (true) {
    std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

inline void first_statement() {
  perch::vector<float> x(1000);
  x = element_exp(x) + 1;
}

inline int from_callback() {
  const perch::completion copied = copies().start();
  const perch::completion leaving = copied.then(leave);
  copied.then([] {});
  copies().release();
  leaving.wait();
  return 1;
}

inline int from_callback_while_main_returns() {
  copies().start().then([] {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    leave();
  });
  copies().release();
  return 1;
}

/// The status comes from a callback that is still running when `main` returns.
inline int during_brief_callback() {
  copies().start().then([] {
    std::this_thread::sleep_for(std::chrono::milliseconds(200));
    std::_Exit(status);
  });
  copies().release();
  return 1;
}

inline int from_several_callbacks() {
  for (int time = 0; time < 4; ++time) {
    const perch::completion leaving = copies().start().then(leave);
    copies().start().then([leaving] { leaving.wait(); });
  }
  copies().release();
  sleep_for_ever();
}

inline int from_worker() {
  std::thread([] {
    perch::vector<float> x(1000);
    leave();
  }).join();
  return 1;
}

inline int from_worker_while_others_compile() {
  std::thread([] {
    const perch::vector<float> x(1000);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    leave();
  }).detach();
  while (true) {
    first_statement();
  }
}

inline int from_thread_that_never_used_perch() {
  const perch::vector<float> x(1000);
  std::this_thread::sleep_for(std::chrono::milliseconds(100));
  std::thread(leave).join();
  return 1;
}

inline void copy_for_ever() { copies().start().then(copy_for_ever); }

inline int during_endless_chain() {
  copy_for_ever();
  copies().release();
  return status;
}

inline int during_endless_callback() {
  copies().start().then([] {
    while (true) {
      copies().start().wait();
    }
  });
  copies().release();
  return status;
}

/// The status comes from the last link, which starts only after the exit's grace.
inline int during_slow_chain() {
  copies().start().then([] {
    std::this_thread::sleep_for(perch::detail::exit_gate::grace + std::chrono::milliseconds(300));
    copies().start().then([] { std::_Exit(status); });
  });
  copies().release();
  return 1;
}

inline int while_a_static_joins_a_worker() {
  struct worker {
    std::promise<void> stop;
    std::thread thread{[stopped = stop.get_future()] {
      stopped.wait();
      const perch::vector<float> last(1000);
    }};
    ~worker() {
      stop.set_value();
      thread.join();
    }
  };
  const perch::vector<float> first(1000);
  static worker busy;
  return status;
}

/// Runs one of the above as the `main` of a child, whose driver has to compile every kernel.
inline bool ends_with_its_status(const char* name) {
  const std::map<std::string, int (*)()> mains{
      {"callback", from_callback},
      {"callback_while_main_returns", from_callback_while_main_returns},
      {"brief_callback", during_brief_callback},
      {"several_callbacks", from_several_callbacks},
      {"worker", from_worker},
      {"worker_while_others_compile", from_worker_while_others_compile},
      {"other_thread", from_thread_that_never_used_perch},
      {"endless_chain", during_endless_chain},
      {"endless_callback", during_endless_callback},
      {"slow_chain", during_slow_chain},
      {"joined_worker", while_a_static_joins_a_worker}};
  const auto child_main = mains.at(name);
#ifdef _WIN32
  std::exit(child_main());  // With no `fork`, whoever started this process checks the status.
#else
  const pid_t child = fork();
  if (child == 0) {
    setenv("POCL_KERNEL_CACHE", "0", 1);
    alarm(120);
    std::exit(child_main());
  }
  int ended = 0;
  waitpid(child, &ended, 0);
  std::printf("wait status %#x\n", static_cast<unsigned>(ended));
  return WIFEXITED(ended) && WEXITSTATUS(ended) == status;
#endif
}

}  // namespace test::exits
