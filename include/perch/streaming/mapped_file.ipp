/// \file
/// The bodies of `mapped_file.hpp`.
#pragma once

#include <perch/streaming/mapped_file.hpp>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <string>
#include <utility>

namespace perch::detail {

mapped_file::mapped_file(std::string path, purpose use) : path_(std::move(path)) {
  if (use == purpose::replace) {
    draft_.emplace(path_, output_file::use::mapped);
    return;
  }
  if (struct stat found{}; stat(path_.c_str(), &found) == 0 && !S_ISREG(found.st_mode)) {
    fail<error>({path_, " is not a regular file"});
  }
  source_ = descriptor(open(path_.c_str(), O_RDONLY | O_CLOEXEC));
  check(source_.is_open() ? 0 : errno, "open");
}

std::size_t mapped_file::bytes() const {
  struct stat found{};
  check(fstat(number(), &found) != 0 ? errno : 0, "measure");
  return static_cast<std::size_t>(found.st_size);
}

void mapped_file::commit() {
  if (draft_) {
    draft_->finish();
  }
}

void mapped_file::check(int code, const char* action) const {
  if (code != 0) {
    fail_on_file(action, path_, code);
  }
}

}  // namespace perch::detail
