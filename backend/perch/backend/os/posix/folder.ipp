/// \file
/// The bodies of `os/folder.hpp` on POSIX.
#pragma once

#include <perch/backend/os/folder.hpp>

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>
#include <string>

namespace perch::detail {

descriptor create_in(const folder_handle& folder, const std::string& name, audience who) {
  return descriptor(openat(folder.number(), name.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC,
                           who == audience::owner ? 0600 : 0666));
}

bool rename_in(const folder_handle& folder, const std::string& from, const std::string& to) {
  return renameat(folder.number(), from.c_str(), folder.number(), to.c_str()) == 0;
}

void remove_in(const folder_handle& folder, const std::string& name) {
  unlinkat(folder.number(), name.c_str(), 0);
}

}  // namespace perch::detail
