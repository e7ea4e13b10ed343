/// \file
/// A name for a file that a subcommand generates, and the removal of that file.
#pragma once

#include <cstdio>
#include <filesystem>
#include <random>
#include <string>

namespace bench {

struct temporary_file {
  temporary_file() = default;
  temporary_file(const temporary_file&) = delete;
  temporary_file& operator=(const temporary_file&) = delete;
  ~temporary_file() { std::remove(path.c_str()); }

  const std::string path = std::filesystem::temp_directory_path() /
                           ("perch-bench-" + std::to_string(std::random_device()()));
};

}  // namespace bench
