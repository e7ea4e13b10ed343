/// \file
/// How an `output_file` opens on Windows.
#pragma once

#include <perch/backend/os/output_file.hpp>
#include <perch/backend/os/windows/handles.ipp>
#include <perch/backend/os/windows/security.ipp>
#include <perch/backend/os/windows/strings.ipp>

#include <cerrno>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

namespace perch::detail {

void output_file::open(use how) {
  using namespace windows;
  std::wstring target = native_path(path_);
  const bool is_link = has_attribute(target, FILE_ATTRIBUTE_REPARSE_POINT_);
  descriptor earlier = open_file(target, GENERIC_WRITE_);
  replaces_ = earlier.is_open();
  check(replaces_ || (errno == ENOENT && !is_link));
  if (replaces_ && !regular_size(earlier)) {
    if (how == use::mapped) {
      refuse_irregular_file(path_);
    }
    file_ = std::move(earlier);
    return;
  }

  if (is_link) {
    target = text_from([&](wchar_t* buffer, DWORD_ room) {
      return GetFinalPathNameByHandleW(handle_of(earlier), buffer, room, 0);
    });
  }
  const std::size_t name_start = target.rfind(L'\\') + 1;
  folder_ = target.substr(0, name_start);
  name_ = narrowed(target.substr(name_start));
  if (name_.empty()) {
    fail_on_file("write", path_, ENOENT);
  }
  open_draft();
  if (replaces_) {
    if (std::vector<std::byte> security = security_of(handle_of(earlier)); !security.empty()) {
      const std::wstring draft_path = folder_ + widened(draft_.name());
      // Only an administrator may give a file away.
      SetFileSecurityW(draft_path.c_str(), owner_part, security.data());
      SetFileSecurityW(draft_path.c_str(), access_list_part, security.data());
    }
  }
}

}  // namespace perch::detail
