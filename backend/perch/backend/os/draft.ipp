/// \file
/// The bodies of `draft.hpp`.
#pragma once

#include <perch/backend/os/draft.hpp>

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

bool write_all(const descriptor& file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(file.number(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) {
      return false;
    }
    bytes.remove_prefix(written > 0 ? static_cast<std::size_t>(written) : 0);
  }
  return true;
}

draft::~draft() {
  if (exists()) {
    unlinkat(folder_, name_.c_str(), 0);
  }
}

descriptor draft::create(const descriptor& folder, std::string_view suffix, mode_t permissions) {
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

bool draft::replace(const std::string& name) {
  if (renameat(folder_, name_.c_str(), folder_, name.c_str()) != 0) {
    return false;
  }
  name_.clear();
  return true;
}

}  // namespace perch::detail
