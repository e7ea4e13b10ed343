/// \file
/// A file of which only the parts in use are mapped, so that it takes bounded memory.
#pragma once

#include <perch/backend/text.hpp>
#include <perch/error.hpp>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <climits>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <string>
#include <utility>

namespace perch::detail {

class mapped_file {
 public:
  enum class purpose : bool { read, replace };

  /// A file that is to be replaced stays as it is until `commit`.
  mapped_file(std::string path, purpose use) : path_(std::move(path)) {
    struct stat found{};
    const bool exists = stat(path_.c_str(), &found) == 0;
    if (exists && !S_ISREG(found.st_mode)) {
      fail<error>({path_, " is not a regular file"});
    }
    if (use == purpose::read) {
      descriptor_ = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
    } else {
      if (std::array<char, PATH_MAX> resolved{};
          realpath(path_.c_str(), resolved.data()) != nullptr) {
        path_ = resolved.data();
      }
      check(exists && ::access(path_.c_str(), W_OK) != 0 ? errno : 0, "write");
      draft_ =
          join({path_, ".", getpid(), "-", reinterpret_cast<std::uintptr_t>(this), ".partial"});
      descriptor_ = open(draft_.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    }
    check(descriptor_ < 0 ? errno : 0, "open");
    if (exists && use == purpose::replace) {
      fchmod(descriptor_, found.st_mode);
    }
  }

  mapped_file(const mapped_file&) = delete;
  mapped_file& operator=(const mapped_file&) = delete;

  ~mapped_file() {
    close(descriptor_);
    if (!draft_.empty()) {
      unlink(draft_.c_str());
    }
  }

  [[nodiscard]] std::size_t bytes() const {
    struct stat found{};
    check(fstat(descriptor_, &found) != 0 ? errno : 0, "measure");
    return static_cast<std::size_t>(found.st_size);
  }

  /// Touching a page that the disk has no room for, or that the file has lost, would end the
  /// process. So a new file grows first, and an old one is measured again.
  template <class T>
  [[nodiscard]] std::shared_ptr<T> map(std::size_t offset, std::size_t size) const {
    if (!draft_.empty()) {
      check(posix_fallocate(descriptor_, static_cast<off_t>(offset), static_cast<off_t>(size)),
            "grow");
    } else if (offset + size > bytes()) {
      fail<error>({path_, " was cut short while it was being read"});
    }
    const std::size_t lead = offset % static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    void* const pages =
        mmap(nullptr, lead + size, draft_.empty() ? PROT_READ : PROT_READ | PROT_WRITE, MAP_SHARED,
             descriptor_, static_cast<off_t>(offset - lead));
    check(pages == MAP_FAILED ? errno : 0, "map");
    return {reinterpret_cast<T*>(static_cast<std::byte*>(pages) + lead),
            [pages, length = lead + size](T*) { munmap(pages, length); }};
  }

  /// Puts what was written in the place of the old file.
  void commit() {
    check(fdatasync(descriptor_) != 0 ? errno : 0, "write");
    check(std::rename(draft_.c_str(), path_.c_str()) != 0 ? errno : 0, "replace");
    draft_.clear();
  }

 private:
  void check(int code, const char* action) const {
    if (code != 0) {
      fail<error>({"cannot ", action, " ", path_, ": ", std::strerror(code)});
    }
  }

  std::string path_;
  std::string draft_;
  int descriptor_ = -1;
};

}  // namespace perch::detail
