/// \file
/// A folder whose files only the user can have written. A failure here is a result, not an error.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/os/descriptor.hpp>
#include <perch/backend/os/draft.hpp>
#include <perch/backend/os/folder.hpp>

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace perch::detail {

/// A regular file that belongs to the user, and that nobody else can write.
class private_file {
 public:
  private_file() = default;

  /// Neither follows a link nor waits for a pipe.
  PERCH_DECL private_file(const folder_handle& folder, const std::string& name);

  [[nodiscard]] bool is_open() const { return file_.is_open(); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::chrono::system_clock::time_point touched_at() const { return touched_at_; }

  /// Empty if it cannot be read whole.
  [[nodiscard]] PERCH_DECL std::string read() const;

  PERCH_DECL void touch() const;

  /// Fails if another opening of the file has claimed it, or if the file has been replaced. The
  /// claim ends when the file is closed. Where the file system has no locks, every claim succeeds.
  [[nodiscard]] PERCH_DECL bool claim() const;

 private:
  descriptor file_;
  std::size_t size_ = 0;
  std::chrono::system_clock::time_point touched_at_;
};

class private_folder {
 public:
  struct listed_file {
    std::string name;
    std::size_t bytes;
    std::chrono::system_clock::time_point touched_at;
  };

  /// Creates what is missing of `path`. If someone else owns the folder or can write to it, it
  /// counts as empty and read-only.
  PERCH_DECL explicit private_folder(const std::string& path);

  [[nodiscard]] PERCH_DECL bool is_writable() const;

  [[nodiscard]] private_file open(const std::string& name) const {
    return is_trusted_ ? private_file(folder_, name) : private_file();
  }

  /// Fails if the name is taken.
  [[nodiscard]] bool create_empty(const std::string& name) const {
    return is_trusted_ && create_in(folder_, name, audience::owner).is_open();
  }

  /// A reader finds a whole file or none. The draft has the same extension as `name`.
  [[nodiscard]] bool replace(const std::string& name, std::string_view bytes) const {
    if (!is_trusted_ || !allows_file_of(bytes.size())) {
      return false;
    }
    draft next(folder_);
    descriptor file = next.create(name.substr(name.rfind('.')), audience::owner);
    return file.is_open() && write_all(file, bytes) && file.close() && next.replace(name);
  }

  void remove(const std::string& name) const {
    if (is_trusted_) {
      remove_in(folder_, name);
    }
  }

  [[nodiscard]] PERCH_DECL std::vector<listed_file> list(std::string_view extension) const;

 private:
  /// Whether the process may write so long a file. To try might raise a signal that ends it.
  PERCH_DECL static bool allows_file_of(std::size_t bytes);

  folder_handle folder_;
  bool is_trusted_ = false;
};

}  // namespace perch::detail
