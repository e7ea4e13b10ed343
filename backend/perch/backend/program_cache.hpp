/// \file
/// A device's compiled programs.
#pragma once

#include <perch/backend/connection.hpp>
#include <perch/backend/launch.hpp>
#include <perch/backend/opencl.hpp>
#include <perch/backend/text.hpp>

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

namespace perch::detail {

/// The 64-bit FNV-1a hash, which stands for a text in a key.
constexpr std::uint64_t fingerprint(std::string_view text,
                                    std::uint64_t hash = 0xcbf29ce484222325) {
  for (const char letter : text) {
    hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001b3;
  }
  return hash;
}

/// Numbers that determine a program's source, and are much cheaper to gather.
using program_key = std::vector<std::uint64_t>;

struct program_source {
  std::string text;
  std::string options;
  std::vector<std::string_view> kernel_names;
};

struct program {
  std::mutex building;
  std::atomic<bool> built{false};
  std::vector<kernel> kernels;  ///< In the order of `program_source::kernel_names`.
  std::uint64_t used_at = 0;
};

class program_cache {
 public:
  static constexpr std::size_t most_programs = 1024;

  explicit program_cache(connection& link) : link_(link) {}

  /// The program for `key`, which `write_source()` is asked for only if it must be built. Only the
  /// threads that want this program wait for the compiler.
  template <class Writer>
  std::shared_ptr<const program> get(const program_key& key, const Writer& write_source) {
    std::shared_ptr<program> found = entry(key);
    if (!found->built) {
      const std::lock_guard lock(found->building);
      if (!found->built) {
        found->kernels = build(write_source());
        found->built = true;
      }
    }
    return found;
  }

 private:
  struct key_hash {
    std::size_t operator()(const program_key& key) const noexcept {
      std::uint64_t hash = 0;
      for (const std::uint64_t word : key) {
        hash = (hash ^ word ^ (hash >> 32)) * 0x9e3779b97f4a7c15;
      }
      return hash;
    }
  };

  std::shared_ptr<program> entry(const program_key& key) {
    std::shared_ptr<program> evicted;  // Released after the lock.
    const std::lock_guard lock(mutex_);
    auto found = programs_.find(key);
    if (found == programs_.end()) {
      evicted = make_room();
      found = programs_.emplace(key, std::make_shared<program>()).first;
    }
    found->second->used_at = ++clock_;
    return found->second;
  }

  [[gnu::cold]] std::shared_ptr<program> make_room() {
    if (programs_.size() < most_programs) {
      return nullptr;
    }
    const auto oldest =
        std::min_element(programs_.begin(), programs_.end(), [](const auto& a, const auto& b) {
          return a.second->used_at < b.second->used_at;
        });
    return std::move(programs_.extract(oldest).mapped());
  }

  [[gnu::cold]] std::vector<kernel> build(const program_source& source) {
    const trace_scope traced(link_, "compile", source.kernel_names.front());
    const char* text = source.text.c_str();
    cl_int status = CL_SUCCESS;
    const cl::Program compiled(
        clCreateProgramWithSource(link_.context()(), 1, &text, nullptr, &status));
    link_.check(status, "creating a program");

    // PoCL before 7.0 can abort when its devices share a binary, so each gets its own.
    const std::string options =
        join({"-DPERCH_DEVICE=", link_.ordinal, " ", source.options,
              link_.can.exact_division ? " -cl-fp32-correctly-rounded-divide-sqrt" : ""});
    status = clBuildProgram(compiled(), 1, &link_.device()(), options.c_str(), nullptr, nullptr);
    if (status == CL_BUILD_PROGRAM_FAILURE) {
      throw build_error(
          join({"kernel ", source.kernel_names.front(), " did not compile on ", link_.can.name}),
          compiled.getBuildInfo<CL_PROGRAM_BUILD_LOG>(link_.device()));
    }
    link_.check(status, "building a program");

    std::vector<kernel> kernels(source.kernel_names.size());
    for (std::size_t index = 0; kernel & created : kernels) {
      created.name = source.kernel_names[index++];
      created.handle() = clCreateKernel(compiled(), created.name.c_str(), &status);
      if (status != CL_SUCCESS) {
        fail(status, {"cannot create kernel ", created.name, " on ", link_.can.name});
      }
    }
    ++link_.counted.programs_built;
    return kernels;
  }

  connection& link_;
  std::mutex mutex_;
  std::unordered_map<program_key, std::shared_ptr<program>, key_hash> programs_;
  std::uint64_t clock_ = 0;
};

}  // namespace perch::detail
