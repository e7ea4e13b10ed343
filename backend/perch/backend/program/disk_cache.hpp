/// \file
/// Programs' binaries on disk, one to a file, for any number of processes at once.
///
/// A file holds a line with the format's version and a checksum, then the whole key, and then the
/// binary. It is named after a hash of the key, and its date is that of its last use. A file with
/// no binary says only that some process has wanted that program.
#pragma once

#include <perch/backend/os/environment.hpp>
#include <perch/backend/os/private_folder.hpp>
#include <perch/backend/text.hpp>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace perch::detail {

/// Empty if the cache is off.
inline std::string disk_cache_path() {
  if (const std::optional<std::string> named = environment_variable("PERCH_CACHE_DIR")) {
    return *named;
  }
  const std::string caches = user_cache_path();
  return caches.empty() ? "" : caches + "/perch";
}

/// Keeps a folder of binaries within a size, by removing those that were used least recently.
class disk_quota {
 public:
  /// Files with other names are not Perch's, and are neither counted nor removed.
  static constexpr std::string_view extension = ".perch-kernels";

  /// What the smallest files count as, which bounds their number too.
  static constexpr std::size_t least_file_bytes = std::size_t{32} << 10;

  explicit disk_quota(std::size_t bytes = std::size_t{256} << 20) : bytes_(bytes) {}

  [[nodiscard]] std::size_t most_file_bytes() const { return bytes_ / 4; }

  /// Accounts for a new file. Listing a folder is slow, so each trim leaves room for several more.
  void charge(const private_folder& folder, std::size_t file_bytes) {
    since_trim_ += std::max(file_bytes, least_file_bytes);
    if (since_trim_ > headroom()) {
      since_trim_ = 0;
      trim(folder);
    }
  }

 private:
  [[nodiscard]] std::size_t headroom() const { return bytes_ / 16; }

  void trim(const private_folder& folder) const {
    std::multimap<std::chrono::system_clock::time_point, const private_folder::listed_file*,
                  std::greater<>>
        newest_first;
    const std::vector<private_folder::listed_file> files = folder.list(extension);
    for (const private_folder::listed_file& file : files) {
      newest_first.emplace(file.touched_at, &file);
    }
    std::size_t total = 0;
    for (const auto& [time, file] : newest_first) {
      total += std::max(file->bytes, least_file_bytes);
      if (total > bytes_ - headroom()) {
        folder.remove(file->name);
      }
    }
  }

  std::size_t bytes_;
  std::atomic<std::size_t> since_trim_{headroom()};  ///< So that the first new file trims.
};

/// The place of one program in the cache. Whatever is wrong there, it only lacks a binary.
class disk_entry {
 public:
  /// \param key Everything that the binary depends on.
  disk_entry(const std::string& path, std::string_view key, disk_quota& quota)
      : folder_(path),
        key_(join({key.size(), "\n", key})),
        name_(join({digest(key_), disk_quota::extension})),
        file_(folder_.open(name_)),
        quota_(quota) {}

  /// The binary, or nothing.
  [[nodiscard]] std::string load() const {
    if (!file_.is_open() || file_.size() > quota_.most_file_bytes()) {
      return {};
    }
    const std::string bytes = file_.read();
    const std::string_view body = std::string_view(bytes).substr(bytes.find('\n') + 1);
    if (!bytes.starts_with(heading(body)) || !body.starts_with(key_)) {
      return {};
    }
    file_.touch();
    return std::string(body.substr(key_.size()));
  }

  [[nodiscard]] bool was_wanted_before(std::chrono::system_clock::time_point time) const {
    return file_.is_open() && file_.touched_at() < time;
  }

  void mark_as_wanted() const {
    if (!file_.is_open()) {
      folder_.remove(name_);  // In case something that is not trusted has the name.
      if (folder_.create_empty(name_)) {
        quota_.charge(folder_, 0);
      }
    }
  }

  /// Whether it is worth getting a binary: it can be saved, and nobody else is about to save it.
  [[nodiscard]] bool claim() const {
    return folder_.is_writable() && (!file_.is_open() || file_.claim());
  }

  void save(std::string_view binary) const {
    const std::string body = join({key_, binary});
    const std::string bytes = heading(body) + body;
    if (bytes.size() <= quota_.most_file_bytes() && folder_.replace(name_, bytes)) {
      quota_.charge(folder_, bytes.size());
    }
  }

 private:
  static constexpr int format_version = 1;

  /// Programs on another standard library may hash differently, and then keep files of their own.
  static std::string digest(std::string_view bytes) {
    return std::to_string(std::hash<std::string_view>()(bytes));
  }

  static std::string heading(std::string_view body) {
    return join({"perch-kernels ", format_version, " ", digest(body), "\n"});
  }

  private_folder folder_;
  std::string key_;  ///< Starts with its length, so that no key is the start of another.
  std::string name_;
  private_file file_;
  disk_quota& quota_;
};

}  // namespace perch::detail
