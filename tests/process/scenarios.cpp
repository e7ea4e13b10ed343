// Behaviour that belongs to a whole process. Each scenario is one run of this program, and passes
// by exiting with status 0.
#include <perch/backend/transfer/segments.hpp>
#include <perch/perch.hpp>

#ifndef _WIN32
#include <sys/wait.h>
#include <unistd.h>
#endif

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <future>
#include <map>
#include <random>
#include <string>
#include <thread>
#include <vector>

#include "../three_devices.hpp"
#include "exits.hpp"
#include "loaded_plugin.hpp"

float sum_in_other_unit(const perch::vector<float>& x);

namespace {

using perch::detail::set_environment_variable;

perch::vector<float> global;  // Bound later, and destroyed after the runtime has been drained.

template <class Error, class Action>
bool throws(Action action, const std::string& part) {
  try {
    action();
  } catch (const Error& failure) {
    std::puts(failure.what());
    return std::string(failure.what()).find(part) != std::string::npos;
  }
  return false;
}

/// Leaves with a kernel that the driver has yet to compile, and a transfer that nobody waits for.
bool exit_with_work_in_flight(const char* /*unused*/) {
  const std::string unseen =
      "float f(float x) { return x + " + std::to_string(std::random_device()()) + ".f; }";
  global = perch::scalar_vector<float>(1 << 20, 1);
  global = perch::element_function<float(float)>("f", unseen)(global);
  static const perch::vector<float> other(1 << 20, perch::devices().back());
  other.prefetch(perch::devices().front());
  return true;
}

bool two_units(const char* /*unused*/) {
  return sum_in_other_unit(perch::vector<float>(perch::iota<float>(4), perch::devices().back())) ==
         6;
}

/// The plugin is the first to use the runtime, and is closed while the host goes on using it.
bool plugin(const char* path) {
  const void* const its_devices =
      test::loaded_plugin(path).function<const void*(perch::vector<float>*)>("fill_with_twos")(
          &global);
  return its_devices == &perch::devices() && global.device() == perch::default_device() &&
         global(2) == 2;
}

#ifndef _WIN32
bool forked_child(const char* /*unused*/) {
  global = perch::iota<float>(4);
  const pid_t child = fork();
  if (child == 0) {
    const bool refused =
        throws<perch::error>([] { global += 1; }, "fork") &&
        throws<perch::error>([] { (void)static_cast<float>(global(0)); }, "fork") &&
        throws<perch::error>([] { perch::vector<float>(1); }, "fork");
    std::fflush(stdout);
    _exit(refused ? 0 : 1);
  }
  int status = 1;
  waitpid(child, &status, 0);
  return status == 0 && global(3) == 3;
}

/// The first segment waits for the others, which only a helper can then take.
bool is_helped_with_segments() {
  std::atomic<int> later{0};
  std::promise<void> taken;
  bool helped = false;
  perch::detail::for_each_segment(
      {0, 4 * perch::detail::segment_bytes}, [&](const auto& /*segment*/, std::size_t offset) {
        if (offset == 0) {
          helped =
              taken.get_future().wait_for(std::chrono::minutes(1)) == std::future_status::ready;
        } else if (++later == 3) {
          taken.set_value();
        }
      });
  return helped;
}

/// Reading a file into host memory takes helpers, but is no first use of a device.
bool forked_after_reading(const char* /*unused*/) {
  const bool helped = is_helped_with_segments();
  const pid_t child = fork();
  if (child == 0) {
    _exit(is_helped_with_segments() ? 0 : 1);
  }
  int status = 1;
  waitpid(child, &status, 0);
  return helped && status == 0;
}
#endif

bool no_driver(const char* /*unused*/) {
  set_environment_variable("OCL_ICD_VENDORS", "/no/such/folder");
  set_environment_variable("OCL_ICD_FILENAMES", nullptr);
  return throws<perch::device_error>([] { perch::devices(); }, "install") &&
         throws<perch::device_error>([] { perch::vector<float>(1); }, "pocl-opencl-icd");
}

bool device_variable(const char* /*unused*/) {
  const auto& all = perch::devices();
  set_environment_variable("PERCH_DEVICE", "abacus");
  const bool refused = throws<perch::device_error>([] { perch::default_device(); },
                                                   "PERCH_DEVICE: no device matches \"abacus\"");
  set_environment_variable("PERCH_DEVICE", "1");
  const bool by_index = perch::vector<float>(1).device() == all.at(1);
  set_environment_variable("PERCH_DEVICE", "0");
  std::string shouted = all[0].name().substr(1);
  for (char& letter : shouted) {
    letter = static_cast<char>(std::toupper(letter));
  }
  return refused && by_index && perch::default_device() == all[1] &&
         perch::detail::select_device(all, shouted) == all[0];
}

/// `check_trace.cmake` reads the file that this leaves.
bool traced(const char* /*unused*/) {
  const auto& link = context_of(perch::devices().front()).link;
  auto can = link.can;
  can.name = R"(a "quoted" \ name)";
  can.host_memory = false;
  const perch::device odd(perch::detail::open_device({link.device(), {}, {}}, can));
  global = perch::iota<float>(4);
  std::thread([&] { global = perch::vector<float>(2 * global, odd); }).join();
  perch::fuse([&] {
    global += global;
    global += global;
  });
  return global(3) == 24;
}

}  // namespace

int main(int argc, char** argv) try {
  test::ask_for_three_devices();
  const std::map<std::string, bool (*)(const char*)> scenarios{
      {"exit", exit_with_work_in_flight},
      {"exit_status", test::exits::ends_with_its_status},
      {"two_units", two_units},
      {"plugin", plugin},
#ifndef _WIN32
      {"fork", forked_child},
      {"fork_after_reading", forked_after_reading},
#endif
      {"no_driver", no_driver},
      {"device_variable", device_variable},
      {"trace", traced}};
  return argc >= 2 && scenarios.at(argv[1])(argv[2]) ? 0 : 1;
} catch (const std::exception& failure) {
  std::puts(failure.what());
  return 1;
}
