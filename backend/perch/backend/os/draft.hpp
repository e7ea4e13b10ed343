/// \file
/// A file that is written under a passing name, so that no reader ever finds a part of it.
#pragma once

#include <perch/backend/os/descriptor.hpp>
#include <perch/backend/text.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <string>
#include <string_view>
#include <utility>

namespace perch::detail {

/// \return Whether it succeeded. If not, `errno` says why.
[[nodiscard]] inline bool write_all(const descriptor& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file.number(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) {
      return false;
    }
    bytes.remove_prefix(written > 0 ? static_cast<std::size_t>(written) : 0);
  }
  return true;
}

/// Owns the passing name, and removes the file unless it has been given its final one.
class draft {
 public:
  draft() = default;
  draft(const draft&) = delete;
  draft& operator=(const draft&) = delete;

  ~draft() {
    if (exists()) {
      unlinkat(folder_, name_.c_str(), 0);
    }
  }

  [[nodiscard]] bool exists() const { return !name_.empty(); }

  /// `folder` must outlive the draft. If the result is not open, `errno` says why.
  [[nodiscard]] descriptor create(const descriptor& folder, std::string_view suffix,
                                  mode_t permissions) {
    static std::atomic<unsigned> drafts{0};
    folder_ = folder.number();
    descriptor file;
    do {
      std::string name = join({".perch-", getpid(), "-", drafts++, suffix});
      file = descriptor(
          openat(folder_, name.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, permissions));
      if (file.is_open()) {
        name_ = std::move(name);
      }
    } while (!file.is_open() && errno == EEXIST);
    return file;
  }

  /// Takes the place of whatever has this name in the same folder.
  bool replace(const std::string& name) {
    if (renameat(folder_, name_.c_str(), folder_, name.c_str()) != 0) {
      return false;
    }
    name_.clear();
    return true;
  }

 private:
  int folder_ = -1;
  std::string name_;
};

}  // namespace perch::detail
