/// \file
/// The one way in which Perch writes a file.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/error.hpp>
#include <perch/backend/os/descriptor.hpp>
#include <perch/backend/os/draft.hpp>
#include <perch/backend/text.hpp>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <string>
#include <string_view>
#include <tuple>

namespace perch::detail {

PERCH_DECL bool is_same_file(const struct stat& a, const struct stat& b);

/// Where a path leads once its symbolic links have been followed. No file need be there yet.
struct folder_entry {
  descriptor folder{AT_FDCWD};
  std::string name;
  bool through_descriptor = false;  ///< One of the links was an open file, such as `/dev/fd/3`.

  /// `folder` is not open if there is no such place.
  PERCH_DECL explicit folder_entry(std::string path);

  [[nodiscard]] PERCH_DECL bool holds(const struct stat& file) const;

 private:
  PERCH_DECL bool step_to(const std::string& path);
};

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
  PERCH_DECL void check(bool succeeded) const;

  PERCH_DECL bool look_up();

  /// Opening a standard stream again would lose its position, and what has been printed to it.
  PERCH_DECL void open_directly();

  /// The draft's name is short whatever the target's, which may be as long as any can be.
  PERCH_DECL void open_draft();

  void write_through(std::string_view bytes) const { check(write_all(file_, bytes)); }

  std::string path_;
  struct stat earlier_{};
  bool replaces_;  ///< Whether `earlier_` is there.
  folder_entry target_;
  draft draft_;
  descriptor file_;
  std::string buffer_;
};

}  // namespace perch::detail
