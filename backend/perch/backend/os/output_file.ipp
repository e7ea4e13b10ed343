/// \file
/// The bodies of `output_file.hpp` that all systems share.
#pragma once

#include <perch/backend/os/output_file.hpp>

#include <cstddef>
#include <string>
#include <string_view>
#include <utility>

namespace perch::detail {

output_file::output_file(std::string path, use how) : path_(std::move(path)) { open(how); }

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
  check(!draft_.exists() || !replaces_ || flush_to_disk(file_));
  check(file_.close());
  check(!draft_.exists() || draft_.replace(name_));
}

void output_file::open_draft() {
  file_ = draft_.create(".part", replaces_ ? audience::owner : audience::usual);
  if (!file_.is_open()) {
    fail_on_file(replaces_ ? "write a new file beside" : "write", path_);
  }
}

void output_file::check(bool succeeded) const {
  if (!succeeded) {
    fail_on_file("write", path_);
  }
}

}  // namespace perch::detail
