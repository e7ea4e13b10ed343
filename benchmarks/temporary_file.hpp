/// \file
/// A name for a file that a subcommand generates, and the removal of that file.
#pragma once

#include <filesystem>
#include <random>
#include <string>
#include <system_error>

#include "paths.hpp"

namespace bench {

struct temporary_file {
  temporary_file() = default;
  temporary_file(const temporary_file&) = delete;
  temporary_file& operator=(const temporary_file&) = delete;
  ~temporary_file() {
    std::error_code ignored;
    std::filesystem::remove(path_of(path), ignored);
  }

  const std::string path = text_of(std::filesystem::temp_directory_path() /
                                   ("perch-bench-" + std::to_string(std::random_device()())));
};

}  // namespace bench
