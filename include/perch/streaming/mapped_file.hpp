/// \file
/// A file of which only the parts in use are mapped, so that it takes bounded memory.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/os/descriptor.hpp>
#include <perch/backend/os/output_file.hpp>
#include <perch/backend/text.hpp>
#include <perch/error.hpp>

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>

namespace perch::detail {

class mapped_file {
 public:
  enum class purpose : bool { read, replace };

  /// A file that is to be replaced stays as it is until `commit`.
  PERCH_DECL mapped_file(std::string path, purpose use);

  [[nodiscard]] PERCH_DECL std::size_t bytes() const;

  /// Touching a page that the disk has no room for, or that the file has lost, would end the
  /// process. So a new file grows first, and an old one is measured again.
  template <class T>
  [[nodiscard]] std::shared_ptr<T> map(std::size_t offset, std::size_t size) const {
    if (draft_) {
      check(posix_fallocate(number(), static_cast<off_t>(offset), static_cast<off_t>(size)),
            "grow");
    } else if (offset + size > bytes()) {
      fail<error>({path_, " was cut short while it was being read"});
    }
    const std::size_t lead = offset % static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
    void* const pages = mmap(nullptr, lead + size, draft_ ? PROT_READ | PROT_WRITE : PROT_READ,
                             MAP_SHARED, number(), static_cast<off_t>(offset - lead));
    check(pages == MAP_FAILED ? errno : 0, "map");
    return {reinterpret_cast<T*>(static_cast<std::byte*>(pages) + lead),
            [pages, length = lead + size](T*) { munmap(pages, length); }};
  }

  /// Puts what was written in the place of the old file.
  PERCH_DECL void commit();

 private:
  [[nodiscard]] int number() const { return (draft_ ? draft_->handle() : source_).number(); }

  PERCH_DECL void check(int code, const char* action) const;

  std::string path_;
  descriptor source_;
  std::optional<output_file> draft_;
};

}  // namespace perch::detail
