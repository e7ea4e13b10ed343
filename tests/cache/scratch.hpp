// A folder and environment variables that last as long as a test case.
#pragma once

#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

namespace test {

namespace fs = std::filesystem;

class scoped_variable {
 public:
  /// A null value unsets it.
  scoped_variable(const char* name, const char* value) : name_(name) {
    if (const char* const earlier = std::getenv(name)) {
      earlier_ = earlier;
    }
    set(value);
  }
  scoped_variable(const scoped_variable&) = delete;
  scoped_variable& operator=(const scoped_variable&) = delete;
  ~scoped_variable() { set(earlier_ ? earlier_->c_str() : nullptr); }

 private:
  void set(const char* value) const {
    if (value != nullptr) {
      setenv(name_, value, 1);
    } else {
      unsetenv(name_);
    }
  }

  const char* name_;
  std::optional<std::string> earlier_;
};

struct scratch_folder {
  scratch_folder() { REQUIRE(mkdtemp(path.data()) != nullptr); }
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder() { fs::remove_all(path); }

  [[nodiscard]] std::vector<fs::path> files() const {
    return {fs::directory_iterator(path), fs::directory_iterator()};
  }

  [[nodiscard]] fs::path only_file() const {
    REQUIRE(files().size() == 1);
    return files().front();
  }

  std::string path = fs::temp_directory_path() / "perch-cache-XXXXXX";
};

inline std::string contents_of(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

inline void overwrite(const fs::path& path, const std::string& bytes) {
  std::ofstream(path, std::ios::binary) << bytes;
}

}  // namespace test
