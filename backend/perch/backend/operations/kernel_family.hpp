/// \file
/// The files from which a family of programs is made, and the kernels that they define.
#pragma once

#include <perch/backend/error.hpp>
#include <perch/backend/fingerprint.hpp>
#include <perch/backend/program/source.hpp>
#include <perch/backend/text.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace perch::detail {

struct kernel_family {
  std::string_view name;  ///< Tells it from other families whose kernels have the same names.
  std::array<std::string_view, 10> kernels;

  /// Pointers rather than views, whose lengths the compiler would count letter by letter. They are
  /// joined in order, and null ones are skipped.
  std::array<const char*, 10> files;

  bool has_prelude = true;  ///< Otherwise the files are the whole program.
  std::string_view options = {};
  ptx_editor edit_ptx = nullptr;

  /// Stands for the files in a program's key. Keys live only as long as the process, so the names
  /// will do, and no user's compiler has to hash the files.
  std::uint64_t id = fingerprint_of_names();

  /// The place of a kernel in `kernels`, which is 0 for an empty name.
  [[nodiscard]] std::size_t index_of(std::string_view kernel) const {
    for (std::size_t index = 0; index < kernels.size(); ++index) {
      if (kernel.empty() || kernels[index] == kernel) {
        return index;
      }
    }
    fail<error>({"the family ", name, " has no kernel named ", kernel});
  }

 private:
  [[nodiscard]] constexpr std::uint64_t fingerprint_of_names() const {
    std::uint64_t hash = fingerprint(name);
    for (const std::string_view kernel : kernels) {
      hash = fingerprint(kernel, hash);
    }
    return hash;
  }
};

}  // namespace perch::detail
