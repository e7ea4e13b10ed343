// A folder that lasts as long as a test case, and the files in it.
#pragma once

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <string>
#include <vector>

#include "../benchmarks/paths.hpp"

namespace test {

namespace fs = std::filesystem;

// Perch's paths are in UTF-8, which on Windows is not how an `fs::path` reads a `std::string`.
using bench::path_of;
using bench::text_of;

/// Its name has letters that no one code page of Windows holds.
struct scratch_folder {
  scratch_folder() {
    fs::create_directory(path_of(path));
    fs::permissions(path_of(path), fs::perms::owner_all);
  }
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder() { fs::remove_all(path_of(path)); }

  std::string operator/(const std::string& name) const { return path + "/" + name; }

  [[nodiscard]] std::vector<fs::path> files() const {
    return {fs::directory_iterator(path_of(path)), fs::directory_iterator()};
  }

  std::string path = text_of(fs::temp_directory_path() /
                             path_of("perch é Ж 行 " + std::to_string(std::random_device()())));
};

inline std::string contents_of(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

inline void overwrite(const fs::path& path, const std::string& bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

inline std::string contents_of(const std::string& path) { return contents_of(path_of(path)); }

inline void overwrite(const std::string& path, const std::string& bytes) {
  overwrite(path_of(path), bytes);
}

}  // namespace test
