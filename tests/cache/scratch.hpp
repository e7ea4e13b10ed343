// Environment variables that last as long as a test case, and a look into a cache.
#pragma once

#include <perch/backend/os/environment.hpp>
#include <perch/backend/os/tools.hpp>

#include <doctest/doctest.h>

#include <optional>
#include <string>

#include "scratch_folder.hpp"

namespace test {

class scoped_variable {
 public:
  /// A null value unsets it.
  scoped_variable(const char* name, const char* value)
      : name_(name), earlier_(perch::detail::environment_variable(name)) {
    set(value);
  }
  scoped_variable(const scoped_variable&) = delete;
  scoped_variable& operator=(const scoped_variable&) = delete;
  ~scoped_variable() { set(earlier_ ? earlier_->c_str() : nullptr); }

 private:
  void set(const char* value) const { perch::detail::set_environment_variable(name_, value); }

  const char* name_;
  std::optional<std::string> earlier_;
};

inline fs::path only_file(const scratch_folder& folder) {
  REQUIRE(folder.files().size() == 1);
  return folder.files().front();
}

}  // namespace test
