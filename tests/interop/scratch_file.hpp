#pragma once

#include <perch/backend/os/output_file.hpp>
#include <perch/io/file.hpp>

#include <sys/mman.h>
#include <unistd.h>

#include <string>
#include <string_view>

namespace test {

/// A file in memory, which has a path for as long as this lives.
class scratch_file {
 public:
  explicit scratch_file(std::string_view content = {}) : descriptor_(memfd_create("perch", 0)) {
    perch::detail::output_file file(path());
    file.write(content);
    file.finish();
  }

  scratch_file(const scratch_file&) = delete;
  scratch_file& operator=(const scratch_file&) = delete;
  ~scratch_file() { close(descriptor_); }

  [[nodiscard]] std::string path() const { return "/dev/fd/" + std::to_string(descriptor_); }

  [[nodiscard]] std::string content() const {
    std::string text;
    perch::detail::input_file(path()).read(text, SIZE_MAX);
    return text;
  }

 private:
  int descriptor_;
};

}  // namespace test
