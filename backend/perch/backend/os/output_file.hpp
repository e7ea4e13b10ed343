/// \file
/// The one way in which Perch writes a file.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/os/descriptor.hpp>
#include <perch/backend/os/draft.hpp>
#include <perch/backend/os/folder.hpp>

#include <cstdint>
#include <string>
#include <string_view>

namespace perch::detail {

/// A regular file is written as a draft beside it, which takes its place, its owner and its
/// permissions only once it is whole. Devices, pipes and open descriptors are written directly.
class output_file {
 public:
  /// A file that is to be mapped is always a draft.
  enum class use : std::uint8_t { written, mapped };

  PERCH_DECL explicit output_file(std::string path, use how = use::written);

  [[nodiscard]] const descriptor& handle() const { return file_; }

  PERCH_DECL void write(std::string_view bytes);

  /// Without this, an earlier file stays as it was.
  PERCH_DECL void finish();

 private:
  /// Finds where the path leads, and opens that or a draft. Each system has a body of its own.
  PERCH_DECL void open(use how);

  /// The draft's name is short whatever the target's, which may be as long as any can be.
  PERCH_DECL void open_draft();

  PERCH_DECL void check(bool succeeded) const;

  void write_through(std::string_view bytes) const { check(write_all(file_, bytes)); }

  std::string path_;
  bool replaces_ = false;  ///< Whether the path leads to a file already.
  folder_handle folder_;
  std::string name_;  ///< Of the target in `folder_`, once links have been followed.
  draft draft_{folder_};
  descriptor file_;
  std::string buffer_;
};

[[noreturn]] inline void refuse_irregular_file(const std::string& path) {
  fail<error>({path, " is not a regular file"});
}

}  // namespace perch::detail
