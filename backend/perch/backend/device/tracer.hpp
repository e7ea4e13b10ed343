/// \file
/// The trace that `PERCH_TRACE=file.json` asks for, in Chrome's trace event format.
#pragma once

#include <perch/backend/error.hpp>
#include <perch/backend/os/descriptor.hpp>
#include <perch/backend/text.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace perch::detail {

inline std::uint64_t now_ns() {
  const std::chrono::nanoseconds time = std::chrono::steady_clock::now().time_since_epoch();
  return static_cast<std::uint64_t>(time.count());
}

/// Something that took time on a device, on behalf of a thread.
struct trace_event {
  std::string_view category;
  std::string_view name;
  unsigned device = 0;
  std::thread::id thread;
  std::uint64_t start_ns = 0;
  std::uint64_t end_ns = 0;
  std::uint64_t bytes = 0;
  std::string_view fusion = {};  ///< Which statements a kernel has, and why it has no more.
};

/// Writes events as they end. A device is a process of the trace. Its row 0 is its queue, which
/// holds the kernels, and its other rows are the host's threads.
class tracer {
 public:
  explicit tracer(const std::string& path) : file_(open_stream(path, "wb")) {
    if (file_ == nullptr) {
      fail<error>({"PERCH_TRACE names \"", path, "\", which cannot be opened for writing"});
    }
  }

  void name_device(unsigned device, std::string_view name) {
    const std::lock_guard lock(mutex_);
    write({R"({"ph":"M","name":"process_name","pid":)", device, R"(,"args":{"name":")",
           escaped(name), R"("}})"});
    write({R"({"ph":"M","name":"thread_name","pid":)", device,
           R"(,"tid":0,"args":{"name":"queue"}})"});
  }

  void record(const trace_event& event) {
    const std::lock_guard lock(mutex_);
    const std::size_t thread = number_of(event.thread);
    write({R"({"ph":"X","cat":")", event.category, R"(","name":")", escaped(event.name),
           R"(","pid":)", event.device, R"(,"tid":)", event.category == "kernel" ? 0 : thread,
           R"(,"ts":)", event.start_ns - origin_ns_, R"(e-3,"dur":)", event.end_ns - event.start_ns,
           R"(e-3,"args":{"thread":)", thread, R"(,"bytes":)", event.bytes,
           event.fusion.empty() ? "" : join({R"(,"fusion":")", escaped(event.fusion), "\""}),
           "}}"});
  }

  /// Ends the file. Later events are dropped.
  void close() {
    const std::lock_guard lock(mutex_);
    if (file_ != nullptr) {
      std::fputs(empty_ ? "[]\n" : "\n]\n", file_.get());
      file_.reset();
    }
  }

 private:
  static std::string escaped(std::string_view text) {
    std::string out;
    for (const char letter : text) {
      if (letter == '"' || letter == '\\') {
        out += '\\';
      }
      out += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
    return out;
  }

  std::size_t number_of(std::thread::id thread) {
    const auto index = static_cast<std::size_t>(
        std::find(threads_.begin(), threads_.end(), thread) - threads_.begin());
    if (index == threads_.size()) {
      threads_.push_back(thread);
    }
    return index + 1;
  }

  // Flushed at once, so that a crash loses nothing and a forked child repeats nothing.
  void write(phrases event) {
    if (file_ != nullptr) {
      std::fputs(join({empty_ ? "[\n" : ",\n", join(event)}).c_str(), file_.get());
      std::fflush(file_.get());
      empty_ = false;
    }
  }

  std::mutex mutex_;
  file_handle file_;
  bool empty_ = true;
  std::uint64_t origin_ns_ = now_ns();
  std::vector<std::thread::id> threads_;
};

}  // namespace perch::detail
