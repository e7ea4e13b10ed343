/// \file
/// A file of which only the parts in use are mapped, so that it takes bounded memory.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/os/descriptor.hpp>
#include <perch/backend/os/output_file.hpp>
#include <perch/backend/text.hpp>
#include <perch/error.hpp>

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

  template <class T>
  [[nodiscard]] std::shared_ptr<T> map(std::size_t offset, std::size_t size) const {
    return std::reinterpret_pointer_cast<T>(map_bytes(offset, size));
  }

  /// Puts what was written in the place of the old file.
  PERCH_DECL void commit();

 private:
  [[nodiscard]] const descriptor& file() const { return draft_ ? draft_->handle() : source_; }

  /// Touching a page that the disk has no room for, or that the file has lost, would end the
  /// process. So a new file grows first, and an old one is measured again.
  [[nodiscard]] PERCH_DECL std::shared_ptr<std::byte> map_bytes(std::size_t offset,
                                                                std::size_t size) const;

  PERCH_DECL void check(bool succeeded, const char* action) const;

  std::string path_;
  descriptor source_;
  std::optional<output_file> draft_;
};

}  // namespace perch::detail
