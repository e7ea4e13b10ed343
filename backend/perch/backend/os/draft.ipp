/// \file
/// The bodies of `draft.hpp`.
#pragma once

#include <perch/backend/os/draft.hpp>
#include <perch/backend/os/this_program.hpp>
#include <perch/backend/text.hpp>

#include <atomic>
#include <cerrno>
#include <string>
#include <string_view>
#include <utility>

namespace perch::detail {

draft::~draft() {
  if (exists()) {
    remove_in(folder_, name_);
  }
}

descriptor draft::create(std::string_view suffix, audience who) {
  static std::atomic<unsigned> drafts{0};
  descriptor file;
  do {
    std::string name = join({".perch-", process_number(), "-", drafts++, suffix});
    file = create_in(folder_, name, who);
    if (file.is_open()) {
      name_ = std::move(name);
    }
  } while (!file.is_open() && errno == EEXIST);
  return file;
}

bool draft::replace(const std::string& name) {
  if (!rename_in(folder_, name_, name)) {
    return false;
  }
  name_.clear();
  return true;
}

}  // namespace perch::detail
