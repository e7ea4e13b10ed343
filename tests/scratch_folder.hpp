// A folder that lasts as long as a test case, and the files in it.
#pragma once

#include <filesystem>
#include <fstream>
#include <random>
#include <sstream>
#include <string>
#include <vector>

namespace test {

namespace fs = std::filesystem;

/// Its name has letters that no one code page of Windows holds.
struct scratch_folder {
  scratch_folder() {
    fs::create_directory(path);
    fs::permissions(path, fs::perms::owner_all);
  }
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder() { fs::remove_all(path); }

  std::string operator/(const std::string& name) const { return path + "/" + name; }

  [[nodiscard]] std::vector<fs::path> files() const {
    return {fs::directory_iterator(path), fs::directory_iterator()};
  }

  std::string path =
      (fs::temp_directory_path() / ("perch é Ж 行 " + std::to_string(std::random_device()())))
          .string();
};

inline std::string contents_of(const fs::path& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

inline void overwrite(const fs::path& path, const std::string& bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

}  // namespace test
