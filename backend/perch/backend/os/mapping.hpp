/// \file
/// The calls that map a file into memory. A call that fails leaves its cause in `errno`.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/os/descriptor.hpp>

#include <cstddef>
#include <memory>
#include <string>

namespace perch::detail {

/// Opens a file to read, without waiting if it is a pipe.
PERCH_DECL descriptor open_to_map(const std::string& path);

/// Has the disk set room aside for a part of a file, which grows if it must.
[[nodiscard]] PERCH_DECL bool reserve_on_disk(const descriptor& file, std::size_t offset,
                                              std::size_t size);

enum class page_access : bool { read, write };

/// A part of a file, from any offset. It is null after a failure.
PERCH_DECL std::shared_ptr<std::byte> map_pages(const descriptor& file, std::size_t offset,
                                                std::size_t size, page_access access);

}  // namespace perch::detail
