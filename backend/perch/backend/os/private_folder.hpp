/// \file
/// A folder whose files only the user can have written. A failure here is a result, not an error.
#pragma once

#include <perch/backend/os/descriptor.hpp>
#include <perch/backend/os/draft.hpp>
#include <perch/backend/text.hpp>

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstddef>
#include <cstdlib>
#include <ctime>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace perch::detail {

/// Where the user's programs keep their caches, or empty if there is no such place.
inline std::string user_cache_path() {
  if (const char* const named = std::getenv("XDG_CACHE_HOME"); named != nullptr && *named == '/') {
    return named;
  }
  const char* const home = std::getenv("HOME");
  return home != nullptr && *home == '/' ? join({home, "/.cache"}) : "";
}

inline bool is_private(const struct stat& status) {
  return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

inline std::chrono::system_clock::time_point modified_at(const struct stat& status) {
  using namespace std::chrono;
  // A date beyond the clock's range would overflow it.
  constexpr auto range = duration_cast<seconds>(system_clock::duration::max()).count();
  const nanoseconds since_epoch =
      seconds(status.st_mtim.tv_sec % range) + nanoseconds(status.st_mtim.tv_nsec);
  return system_clock::time_point(duration_cast<system_clock::duration>(since_epoch));
}

/// A regular file that belongs to the user, and that nobody else can write.
class private_file {
 public:
  private_file() = default;

  /// Neither follows a link nor waits for a pipe.
  private_file(const descriptor& folder, const std::string& name)
      : file_(openat(folder.number(), name.c_str(),
                     O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC)) {
    if (fstat(file_.number(), &status_) != 0 || !S_ISREG(status_.st_mode) || !is_private(status_)) {
      file_ = {};
    }
  }

  [[nodiscard]] bool is_open() const { return file_.is_open(); }
  [[nodiscard]] std::size_t size() const { return static_cast<std::size_t>(status_.st_size); }
  [[nodiscard]] auto touched_at() const { return modified_at(status_); }

  /// Empty if it cannot be read whole.
  [[nodiscard]] std::string read() const {
    std::string bytes(size(), '\0');
    const bool is_whole = pread(file_.number(), bytes.data(), size(), 0) == status_.st_size;
    return is_whole ? std::move(bytes) : std::string();
  }

  void touch() const { futimens(file_.number(), nullptr); }

  /// Fails if another opening of the file has claimed it, or if the file has been replaced. The
  /// claim ends when the file is closed. Where the file system has no locks, every claim succeeds.
  [[nodiscard]] bool claim() const {
    const bool is_taken = flock(file_.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    struct stat now{};
    return !is_taken && fstat(file_.number(), &now) == 0 && now.st_nlink > 0;
  }

 private:
  descriptor file_;
  struct stat status_{};
};

class private_folder {
 public:
  struct listed_file {
    std::string name;
    std::size_t bytes;
    std::chrono::system_clock::time_point touched_at;
  };

  /// Creates what is missing of `path`. The folder is not open if someone else owns it or can write
  /// to it. Every later call goes through its descriptor, so the path cannot be swapped meanwhile.
  explicit private_folder(const std::string& path) {
    create_folders(path);
    folder_ = descriptor(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    if (struct stat status{}; fstat(folder_.number(), &status) != 0 || !is_private(status)) {
      folder_ = {};
    }
  }

  [[nodiscard]] bool is_open() const { return folder_.is_open(); }

  [[nodiscard]] bool is_writable() const {
    return faccessat(folder_.number(), ".", W_OK, AT_EACCESS) == 0;
  }

  [[nodiscard]] private_file open(const std::string& name) const { return {folder_, name}; }

  /// Fails if the name is taken.
  [[nodiscard]] bool create_empty(const std::string& name) const {
    constexpr int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
    return descriptor(openat(folder_.number(), name.c_str(), flags, 0600)).is_open();
  }

  /// A reader finds the old file or the new one. The draft has the same extension as `name`.
  [[nodiscard]] bool replace(const std::string& name, std::string_view bytes) const {
    // To write past this limit would raise a signal that ends the process.
    if (rlimit limit{}; getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes.size() > limit.rlim_cur) {
      return false;
    }
    draft next;
    const descriptor file = next.create(folder_, name.substr(name.rfind('.')), 0600);
    return file.is_open() && write_all(file, bytes) && next.replace(name);
  }

  void remove(const std::string& name) const { unlinkat(folder_.number(), name.c_str(), 0); }

  [[nodiscard]] std::vector<listed_file> list(std::string_view extension) const {
    std::vector<listed_file> files;
    descriptor again(openat(folder_.number(), ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC));
    const auto close_listing = [](DIR* opened) { closedir(opened); };
    const std::unique_ptr<DIR, decltype(close_listing)> listing(fdopendir(again.number()));
    if (listing == nullptr) {
      return files;
    }
    again.release();
    while (const dirent* const entry = readdir(listing.get())) {
      const char* const name = static_cast<const char*>(entry->d_name);
      if (struct stat status{};
          std::string_view(name).ends_with(extension) &&
          fstatat(folder_.number(), name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
        files.push_back({name, static_cast<std::size_t>(status.st_size), modified_at(status)});
      }
    }
    return files;
  }

 private:
  /// Creates nothing in another user's folder. Under `sudo`, that would take their cache away.
  static void create_folders(const std::string& path) {
    std::string parent = path.starts_with('/') ? "/" : ".";
    for (std::size_t end = 0; end != std::string::npos && !path.empty();) {
      end = path.find('/', end + 1);
      std::string child = path.substr(0, end);
      if (struct stat status{}; stat(parent.c_str(), &status) == 0 &&
                                (status.st_uid == geteuid() || status.st_uid == 0)) {
        mkdir(child.c_str(), 0700);
      }
      parent = std::move(child);
    }
  }

  descriptor folder_;
};

}  // namespace perch::detail
