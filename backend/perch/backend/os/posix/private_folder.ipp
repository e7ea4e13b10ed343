/// \file
/// The bodies of `os/private_folder.hpp` on POSIX.
#pragma once

#include <perch/backend/os/private_folder.hpp>

#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstddef>
#include <ctime>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace perch::detail {

inline bool is_private(const struct stat& status) {
  return status.st_uid == geteuid() && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

inline std::chrono::system_clock::time_point modified_at(const struct stat& status) {
  using namespace std::chrono;
#ifdef __APPLE__
  const timespec& time = status.st_mtimespec;
#else
  const timespec& time = status.st_mtim;
#endif
  // A date beyond the range of nanoseconds would overflow them.
  constexpr auto range = duration_cast<seconds>(nanoseconds::max()).count();
  const nanoseconds since_epoch = seconds(time.tv_sec % range) + nanoseconds(time.tv_nsec);
  return system_clock::time_point(duration_cast<system_clock::duration>(since_epoch));
}

/// Creates nothing in another user's folder. Under `sudo`, that would take their cache away.
inline void create_private_folders(const std::string& path) {
  std::string parent = path.starts_with('/') ? "/" : ".";
  for (std::size_t end = 0; end != std::string::npos && !path.empty();) {
    end = path.find('/', end + 1);
    std::string child = path.substr(0, end);
    if (struct stat status{};
        stat(parent.c_str(), &status) == 0 && (status.st_uid == geteuid() || status.st_uid == 0)) {
      mkdir(child.c_str(), 0700);
    }
    parent = std::move(child);
  }
}

private_file::private_file(const folder_handle& folder, const std::string& name) {
  descriptor file(openat(folder.number(), name.c_str(),
                         O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
  if (struct stat status{};
      fstat(file.number(), &status) == 0 && S_ISREG(status.st_mode) && is_private(status)) {
    file_ = std::move(file);
    size_ = static_cast<std::size_t>(status.st_size);
    touched_at_ = modified_at(status);
  }
}

std::string private_file::read() const {
  std::string bytes(size_, '\0');
  const bool is_whole = std::cmp_equal(pread(file_.number(), bytes.data(), size_, 0), size_);
  return is_whole ? std::move(bytes) : std::string();
}

void private_file::touch() const { futimens(file_.number(), nullptr); }

bool private_file::claim() const {
  const bool is_taken = flock(file_.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  struct stat now{};
  return !is_taken && fstat(file_.number(), &now) == 0 && now.st_nlink > 0;
}

private_folder::private_folder(const std::string& path) {
  create_private_folders(path);
  descriptor folder(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (struct stat status{}; fstat(folder.number(), &status) == 0 && is_private(status)) {
    folder_ = std::move(folder);
    is_trusted_ = true;
  }
}

bool private_folder::is_writable() const {
  return faccessat(folder_.number(), ".", W_OK, AT_EACCESS) == 0;
}

std::vector<private_folder::listed_file> private_folder::list(std::string_view extension) const {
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
    if (struct stat status{}; std::string_view(name).ends_with(extension) &&
                              fstatat(folder_.number(), name, &status, AT_SYMLINK_NOFOLLOW) == 0) {
      files.push_back({name, static_cast<std::size_t>(status.st_size), modified_at(status)});
    }
  }
  return files;
}

bool private_folder::allows_file_of(std::size_t bytes) {
  rlimit limit{};
  return getrlimit(RLIMIT_FSIZE, &limit) != 0 || bytes <= limit.rlim_cur;
}

}  // namespace perch::detail
