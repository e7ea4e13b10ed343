/// \file
/// How an `output_file` opens on POSIX.
#pragma once

#include <perch/backend/os/output_file.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstddef>
#include <cstdio>
#include <string>
#include <tuple>
#include <utility>

namespace perch::detail {

inline bool is_same_file(const struct stat& a, const struct stat& b) {
  return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

/// Where a path leads once its symbolic links have been followed. No file need be there yet.
struct folder_entry {
  descriptor folder{AT_FDCWD};
  std::string name;
  bool through_descriptor = false;  ///< The way led through an open file, such as `/dev/fd/3`.

  /// `folder` is not open if there is no such place.
  explicit folder_entry(std::string path) {
    constexpr int most_links = 40;
    struct stat descriptors{};
    stat("/dev/fd", &descriptors);
    for (int links = 0; links <= most_links && step_to(path); ++links) {
      struct stat link{};
      if (fstatat(folder.number(), name.c_str(), &link, AT_SYMLINK_NOFOLLOW) != 0) {
        return;
      }
      if (!S_ISLNK(link.st_mode)) {
        // On macOS the entries of `/dev/fd` are no links.
        through_descriptor = through_descriptor || is_at(".", descriptors);
        return;
      }
      through_descriptor = through_descriptor || link.st_dev == descriptors.st_dev;
      path.assign(PATH_MAX, '\0');
      std::ignore = readlinkat(folder.number(), name.c_str(), path.data(), path.size() - 1);
      path.resize(path.find('\0'));
    }
    folder = {};
  }

  [[nodiscard]] bool holds(const struct stat& file) const { return is_at(name.c_str(), file); }

 private:
  /// Opens a folder that need not be readable, where the system can.
#ifdef O_PATH
  static constexpr int to_search = O_PATH;
#elif defined(O_SEARCH)
  static constexpr int to_search = O_SEARCH;
#else
  static constexpr int to_search = O_RDONLY;
#endif

  bool is_at(const char* place, const struct stat& file) const {
    struct stat found{};
    return fstatat(folder.number(), place, &found, 0) == 0 && is_same_file(found, file);
  }

  bool step_to(const std::string& path) {
    const std::size_t name_start = path.rfind('/') + 1;
    const std::string parent = name_start == 0 ? "." : path.substr(0, name_start);
    folder =
        descriptor(openat(folder.number(), parent.c_str(), to_search | O_DIRECTORY | O_CLOEXEC));
    name = path.substr(name_start);
    return folder.is_open() && !name.empty();
  }
};

/// Opening a standard stream again would lose its position, and what has been printed to it.
inline descriptor open_directly(const std::string& path, const struct stat& file) {
  for (std::FILE* const stream : {stdout, stderr}) {
    if (struct stat open_file{};
        fstat(fileno(stream), &open_file) == 0 && is_same_file(open_file, file)) {
      std::fflush(stream);
      return descriptor(fcntl(fileno(stream), F_DUPFD_CLOEXEC, 0));
    }
  }
  return descriptor(open(path.c_str(), O_WRONLY | O_TRUNC | O_NOCTTY | O_CLOEXEC));
}

void output_file::open(use how) {
  struct stat earlier{};
  replaces_ = stat(path_.c_str(), &earlier) == 0;
  check(replaces_ || errno == ENOENT);
  folder_entry target(path_);
  const bool has_name = !replaces_ || (S_ISREG(earlier.st_mode) && target.holds(earlier));
  if (how == use::mapped && !has_name) {
    refuse_irregular_file(path_);
  }
  if (how == use::written && (!has_name || target.through_descriptor)) {
    file_ = open_directly(path_, earlier);
    check(file_.is_open());
    return;
  }

  check(target.folder.is_open());
  check(!replaces_ || faccessat(AT_FDCWD, path_.c_str(), W_OK, AT_EACCESS) == 0);
  folder_ = std::move(target.folder);
  name_ = std::move(target.name);
  open_draft();
  if (replaces_) {
    // Only root may give a file away, but a member of its group may keep that.
    std::ignore = fchown(file_.number(), static_cast<uid_t>(-1), earlier.st_gid);
    std::ignore = fchown(file_.number(), earlier.st_uid, static_cast<gid_t>(-1));
    fchmod(file_.number(), earlier.st_mode);
  }
}

}  // namespace perch::detail
