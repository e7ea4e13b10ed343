/// \file
/// Files whose every failure is an exception that names the path.
#pragma once

#include <perch/backend/error.hpp>
#include <perch/backend/text.hpp>

#include <sys/stat.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace perch::detail {

struct file_closer {
  void operator()(std::FILE* stream) const { std::fclose(stream); }
};

using file_handle = std::unique_ptr<std::FILE, file_closer>;

[[noreturn]] inline void fail_on_file(const char* action, const std::string& path) {
  fail<error>({"cannot ", action, " ", path, ": ", std::strerror(errno)});
}

/// A piece of a file that is short and safe enough to show in a message.
[[gnu::cold]] inline std::string excerpt(std::string_view text) {
  constexpr std::size_t longest = 40;
  std::string shown(text.substr(0, longest));
  for (char& letter : shown) {
    letter = letter >= ' ' && letter <= '~' ? letter : '?';
  }
  return join(
      {"\"", shown, text.size() > longest ? "...\"" : "\"",
       text.starts_with(shown) ? "" : " (with ? for each byte that is not printable ASCII)"});
}

class input_file {
 public:
  explicit input_file(const std::string& path)
      : path_(path), stream_(std::fopen(path.c_str(), "rb")) {
    struct stat status{};
    if (!stream_ || fstat(fileno(stream_.get()), &status) != 0) {
      fail_on_file("read", path);
    }
    if (S_ISREG(status.st_mode)) {
      size_ = static_cast<std::size_t>(status.st_size);
    }
  }

  [[nodiscard]] const std::string& path() const { return path_; }

  /// In bytes. A pipe has none.
  [[nodiscard]] std::optional<std::size_t> size() const { return size_; }

  /// Appends up to `bytes` more to `text`, and tells whether there were that many.
  bool read(std::string& text, std::size_t bytes) {
    const std::size_t before = text.size();
    const std::size_t room = size_ && *size_ < bytes ? *size_ + 1 : bytes;
    text.resize(before + room);
    const std::size_t got = std::fread(text.data() + before, 1, room, stream_.get());
    if (std::ferror(stream_.get()) != 0) {
      fail_on_file("read", path_);
    }
    text.resize(before + got);
    return got == bytes;
  }

 private:
  std::string path_;
  file_handle stream_;
  std::optional<std::size_t> size_;
};

/// Is written under another name, and takes the place of an earlier file only once it is whole.
/// Pipes, devices and symbolic links are written directly.
class output_file {
 public:
  explicit output_file(const std::string& path) : path_(path) {
    static std::atomic<unsigned> drafts{0};
    struct stat earlier{};
    const bool exists = lstat(path.c_str(), &earlier) == 0;
    if (!exists || (S_ISREG(earlier.st_mode) && ::access(path.c_str(), W_OK) == 0)) {
      draft_ = join({path, ".", getpid(), "-", drafts++, ".part"});
      std::remove(draft_.c_str());
    }
    stream_.reset(draft_.empty() ? std::fopen(path.c_str(), "wb")
                                 : std::fopen(draft_.c_str(), "wbx"));
    if (!stream_) {
      fail_on_file("write", path);
    }
    if (exists && !draft_.empty()) {
      fchmod(fileno(stream_.get()), earlier.st_mode);
    }
  }

  output_file(const output_file&) = delete;
  output_file& operator=(const output_file&) = delete;

  ~output_file() {
    if (!draft_.empty()) {
      std::remove(draft_.c_str());
    }
  }

  void write(std::string_view bytes) {
    if (!bytes.empty() && std::fwrite(bytes.data(), bytes.size(), 1, stream_.get()) != 1) {
      fail_on_file("write", path_);
    }
  }

  void finish() {
    if (std::fclose(stream_.release()) != 0 ||
        (!draft_.empty() && std::rename(draft_.c_str(), path_.c_str()) != 0)) {
      fail_on_file("write", path_);
    }
    draft_.clear();
  }

 private:
  std::string path_;
  std::string draft_;
  file_handle stream_;
};

}  // namespace perch::detail
