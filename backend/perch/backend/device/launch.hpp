/// \file
/// A kernel launch as plain data, ready to enqueue.
#pragma once

#include <perch/backend/device/argument.hpp>
#include <perch/backend/memory/block.hpp>
#include <perch/backend/opencl.hpp>

#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

namespace perch::detail {

struct kernel {
  std::string name;
  cl::Kernel handle;
  std::size_t widest_group = SIZE_MAX;  ///< Known only on a device that `limits_kernels`.

  // Under the lock of its device's timeline.
  mutable bool was_launched = false;
  mutable std::vector<set_argument> arguments = {};  ///< As they were last set.
};

struct program;

enum class access : std::uint8_t {
  none,  ///< Takes the buffer as an argument, and leaves it alone.
  read,
  update,     ///< Writes some of the elements.
  overwrite,  ///< Writes them all, and so clears an earlier failure.
};

constexpr bool is_write(access mode) { return mode == access::update || mode == access::overwrite; }

struct use {
  std::shared_ptr<block> memory;
  access mode;
};

/// The same, by a slot of a command list.
struct use_of {
  std::size_t slot;
  access mode;
};

/// It names no buffer, so it can be enqueued again with others.
struct launch {
  std::shared_ptr<program> built;
  const kernel* code = nullptr;         ///< One of its kernels.
  bool is_short = false;                ///< Sure to take tens of microseconds at most.
  bool can_be_cut = false;              ///< Into slices of its groups.
  std::chrono::nanoseconds duration{};  ///< A cautious guess, made only where there is a watchdog.
  cl_uint dimensions = 1;
  std::array<std::size_t, 3> work_items{1, 1, 1};
  std::array<std::size_t, 3> group_size{};  ///< Zeros leave the choice to the driver.
  std::vector<argument> arguments;
  std::vector<use_of> uses;
  std::shared_ptr<const std::string> note;  ///< For the trace.

  [[nodiscard]] std::size_t groups() const { return work_items[0] / group_size[0]; }

  /// Appends arguments that the kernel takes by value.
  template <class... Values>
    requires((std::is_trivially_copyable_v<Values> && sizeof(Values) <= sizeof argument::bytes) &&
             ...)
  void pass(const Values&... values) {
    (pass_bytes(&values, sizeof values), ...);
  }

  void pass_bytes(const void* value, std::size_t size) {
    argument& added = arguments.emplace_back();
    added.size = size;
    std::memcpy(added.bytes.data(), value, size);
  }

  void pass_buffer(std::size_t slot, access mode) {
    arguments.push_back(
        {.size = sizeof(cl_mem), .of_use = static_cast<std::uint32_t>(uses.size())});
    uses.push_back({slot, mode});
  }
};

}  // namespace perch::detail
