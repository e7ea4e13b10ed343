/// \file
/// The bodies of `mapped_file.hpp`.
#pragma once

#include <perch/backend/os/mapping.hpp>
#include <perch/streaming/mapped_file.hpp>

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <utility>

namespace perch::detail {

mapped_file::mapped_file(std::string path, purpose use) : path_(std::move(path)) {
  if (use == purpose::replace) {
    draft_.emplace(path_, output_file::use::mapped);
    return;
  }
  source_ = open_to_map(path_);
  check(source_.is_open(), "open");
  if (!regular_size(source_)) {
    refuse_irregular_file(path_);
  }
}

std::size_t mapped_file::bytes() const {
  const std::optional<std::size_t> size = regular_size(file());
  if (!size) {
    fail_on_file("measure", path_);
  }
  return *size;
}

std::shared_ptr<std::byte> mapped_file::map_bytes(std::size_t offset, std::size_t size) const {
  if (draft_) {
    check(reserve_on_disk(file(), offset, size), "grow");
  } else if (offset + size > bytes()) {
    fail<error>({path_, " was cut short while it was being read"});
  }
  std::shared_ptr<std::byte> pages =
      map_pages(file(), offset, size, draft_ ? page_access::write : page_access::read);
  check(pages != nullptr, "map");
  return pages;
}

void mapped_file::commit() {
  if (draft_) {
    draft_->finish();
  }
}

void mapped_file::check(bool succeeded, const char* action) const {
  if (!succeeded) {
    fail_on_file(action, path_);
  }
}

}  // namespace perch::detail
