#pragma once

#include <perch/backend/os/output_file.hpp>
#include <perch/io/file.hpp>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include <string>
#include <string_view>

#include "../scratch_folder.hpp"

namespace test {

#ifdef __linux__
inline constexpr bool scratch_files_have_holes = true;
#else
inline constexpr bool scratch_files_have_holes = false;
#endif

/// A file that has a path for as long as this lives. On Linux it is in memory.
class scratch_file {
 public:
  explicit scratch_file(std::string_view content = {}) {
    perch::detail::output_file file(path());
    file.write(content);
    file.finish();
  }

  [[nodiscard]] const std::string& path() const { return path_; }

  [[nodiscard]] std::string content() const {
    std::string text;
    perch::detail::input_file(path()).read(text, SIZE_MAX);
    return text;
  }

 private:
#ifdef __linux__
  perch::detail::descriptor memory_{memfd_create("perch", 0)};
  std::string path_ = "/dev/fd/" + std::to_string(memory_.number());
#else
  scratch_folder folder_;
  std::string path_ = folder_ / "file";
#endif
};

}  // namespace test
