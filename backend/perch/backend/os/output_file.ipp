/// \file
/// The bodies of `output_file.hpp`.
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
#include <string_view>
#include <tuple>
#include <utility>

namespace perch::detail {

bool is_same_file(const struct stat& a, const struct stat& b) {
  return a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

folder_entry::folder_entry(std::string path) {
  constexpr int most_links = 40;
  struct stat descriptors{};
  stat("/dev/fd", &descriptors);
  for (int links = 0; links <= most_links && step_to(path); ++links) {
    struct stat link{};
    if (fstatat(folder.number(), name.c_str(), &link, AT_SYMLINK_NOFOLLOW) != 0 ||
        !S_ISLNK(link.st_mode)) {
      return;
    }
    through_descriptor = through_descriptor || link.st_dev == descriptors.st_dev;
    path.assign(PATH_MAX, '\0');
    std::ignore = readlinkat(folder.number(), name.c_str(), path.data(), path.size() - 1);
    path.resize(path.find('\0'));
  }
  folder = {};
}

bool folder_entry::holds(const struct stat& file) const {
  struct stat found{};
  return fstatat(folder.number(), name.c_str(), &found, 0) == 0 && is_same_file(found, file);
}

bool folder_entry::step_to(const std::string& path) {
  const std::size_t name_start = path.rfind('/') + 1;
  const std::string parent = name_start == 0 ? "." : path.substr(0, name_start);
  folder = descriptor(openat(folder.number(), parent.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  name = path.substr(name_start);
  return folder.is_open() && !name.empty();
}

output_file::output_file(std::string path, use how)
    : path_(std::move(path)), replaces_(look_up()), target_(path_) {
  const bool has_name = !replaces_ || (S_ISREG(earlier_.st_mode) && target_.holds(earlier_));
  if (how == use::mapped && !has_name) {
    fail<error>({path_, " is not a regular file"});
  }
  if (how == use::mapped || (has_name && !target_.through_descriptor)) {
    open_draft();
  } else {
    open_directly();
  }
}

void output_file::write(std::string_view bytes) {
  constexpr std::size_t buffer_bytes = std::size_t{1} << 16;
  if (buffer_.size() + bytes.size() < buffer_bytes) {
    buffer_ += bytes;
  } else {
    write_through(std::exchange(buffer_, {}));
    write_through(bytes);
  }
}

void output_file::finish() {
  write_through(std::exchange(buffer_, {}));
  // A disk may refuse the data as late as this, and a crash must find one of the two files whole.
  check(!draft_.exists() || !replaces_ || fdatasync(file_.number()) == 0);
  check(close(file_.release()) == 0);
  check(!draft_.exists() || draft_.replace(target_.name));
}

void output_file::check(bool succeeded) const {
  if (!succeeded) {
    fail_on_file("write", path_);
  }
}

bool output_file::look_up() {
  const bool exists = stat(path_.c_str(), &earlier_) == 0;
  check(exists || errno == ENOENT);
  return exists;
}

void output_file::open_directly() {
  for (std::FILE* const stream : {stdout, stderr}) {
    if (struct stat open_file{};
        fstat(fileno(stream), &open_file) == 0 && is_same_file(open_file, earlier_)) {
      std::fflush(stream);
      file_ = descriptor(fcntl(fileno(stream), F_DUPFD_CLOEXEC, 0));
      check(file_.is_open());
      return;
    }
  }
  file_ = descriptor(open(path_.c_str(), O_WRONLY | O_TRUNC | O_NOCTTY | O_CLOEXEC));
  check(file_.is_open());
}

void output_file::open_draft() {
  check(target_.folder.is_open());
  check(!replaces_ || faccessat(AT_FDCWD, path_.c_str(), W_OK, AT_EACCESS) == 0);
  file_ = draft_.create(target_.folder, ".part", replaces_ ? 0600 : 0666);
  if (!file_.is_open()) {
    fail_on_file(replaces_ ? "write a new file beside" : "write", path_);
  }
  if (replaces_) {
    // Only root may give a file away, but a member of its group may keep that.
    std::ignore = fchown(file_.number(), static_cast<uid_t>(-1), earlier_.st_gid);
    std::ignore = fchown(file_.number(), earlier_.st_uid, static_cast<gid_t>(-1));
    fchmod(file_.number(), earlier_.st_mode);
  }
}

}  // namespace perch::detail
