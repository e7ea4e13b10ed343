/// \file
/// Builds a program's kernels: from a binary on disk if there is one, and else from its source.
#pragma once

#include <perch/backend/device/connection.hpp>
#include <perch/backend/device/exit_watch.hpp>
#include <perch/backend/device/launch.hpp>
#include <perch/backend/error.hpp>
#include <perch/backend/opencl.hpp>
#include <perch/backend/program/compiler.hpp>
#include <perch/backend/program/disk_cache.hpp>
#include <perch/backend/program/source.hpp>
#include <perch/backend/text.hpp>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace perch::detail {

/// Any number of threads may build at once.
class program_builder {
 public:
  explicit program_builder(connection& link) : link_(link) {}

  std::vector<kernel> build(const program_source& source) {
    const exit_gate::passage inside = enter_driver();
    const trace_scope traced(link_, "compile", source.kernel_names.front());
    const std::string folder = disk_cache_path();
    std::vector<kernel> kernels = !folder.empty() && can_be_saved(source)
                                      ? build_through_disk(source, folder)
                                      : create_kernels(source, compile(source));
    ++link_.counted.programs_built;
    renew_exit_handler(this_process());  // For an exit from a thread that nothing watches.
    return kernels;
  }

 private:
  /// OpenCL promises the types of arguments only for a program from source. PoCL's binaries have
  /// them too.
  [[nodiscard]] bool can_be_saved(const program_source& source) const {
    const bool suits_driver =
        is_pocl(link_.device()) ? pocl_has_cache() : !source.needs_argument_info();
    return suits_driver && is_self_contained(source);
  }

  std::vector<kernel> build_through_disk(const program_source& source, const std::string& folder) {
    const disk_entry entry(
        folder, join({compiler_identity(link_.device()), options(source), "\n", source.text}),
        quota_);
    if (std::vector<kernel> loaded = try_binary(source, entry.load()); !loaded.empty()) {
      return loaded;
    }
    const cl::Program compiled = compile(source);
    std::vector<kernel> kernels = create_kernels(source, compiled);
    failure_of([&] { remember(compiled, entry); });  // The program is good without the cache.
    return kernels;
  }

  /// The kernels, or none if the driver refuses the binary or has lost something of it.
  std::vector<kernel> try_binary(const program_source& source, std::string_view binary) {
    std::vector<kernel> kernels;
    if (!binary.empty()) {
      failure_of([&] { kernels = create_kernels(source, load(source, binary)); });
    }
    if (source.needs_argument_info() &&
        std::any_of(kernels.begin(), kernels.end(), lacks_argument_info)) {
      return {};
    }
    return kernels;
  }

  static bool lacks_argument_info(const kernel& code) {
    std::size_t size = 0;
    return clGetKernelArgInfo(code.handle(), 0, CL_KERNEL_ARG_TYPE_NAME, 0, nullptr, &size) ==
           CL_KERNEL_ARG_INFO_NOT_AVAILABLE;
  }

  /// Asked for a binary, PoCL first compiles each kernel once more, for work-groups of any size.
  /// That would double a cold start, so it is left for a later run that wants the program again.
  void remember(const cl::Program& compiled, const disk_entry& entry) const {
    if (is_pocl(link_.device()) && !entry.was_wanted_before(opened_at_)) {
      entry.mark_as_wanted();
    } else if (entry.claim()) {
      entry.save(binary_of(compiled));
    }
  }

  /// PoCL before 7.0 can abort when its devices share a binary, so there each gets its own.
  [[nodiscard]] std::string options(const program_source& source) const {
    return join({"-DPERCH_DEVICE=", is_pocl(link_.device()) ? link_.ordinal : 0U, " ",
                 source.options,
                 link_.can.exact_division ? " -cl-fp32-correctly-rounded-divide-sqrt" : ""});
  }

  void build_for_device(const program_source& source, const cl::Program& unbuilt) const {
    const cl_int status =
        clBuildProgram(unbuilt(), 1, &link_.device()(), options(source).c_str(), nullptr, nullptr);
    if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BINARY) {
      throw build_error(
          join({"kernel ", source.kernel_names.front(), " did not compile on ", link_.can.name}),
          unbuilt.getBuildInfo<CL_PROGRAM_BUILD_LOG>(link_.device()));
    }
    link_.check(status, "building a program");
  }

  cl::Program compile(const program_source& source, int retries = 2) {
    const char* text = source.text.c_str();
    cl_int status = CL_SUCCESS;
    cl::Program compiled(clCreateProgramWithSource(link_.context()(), 1, &text, nullptr, &status));
    link_.check(status, "creating a program");
    try {
      build_for_device(source, compiled);
    } catch (const build_error& failure) {
      // PoCL 5 fails without a cause while another process puts the same program in its cache.
      if (retries > 0 && link_.can.is_cpu && failure.log().find("error") == std::string::npos) {
        return compile(source, retries - 1);
      }
      throw;
    }
    return compiled;
  }

  cl::Program load(const program_source& source, std::string_view binary) {
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    const std::size_t size = binary.size();
    cl_int status = CL_SUCCESS;
    cl::Program loaded(clCreateProgramWithBinary(link_.context()(), 1, &link_.device()(), &size,
                                                 &bytes, nullptr, &status));
    link_.check(status, "loading a program");
    build_for_device(source, loaded);
    return loaded;
  }

  /// An application's context may have several devices, of which only this one has a binary.
  [[nodiscard]] std::string binary_of(const cl::Program& built) const {
    const auto ask = [&](cl_program_info name, std::size_t bytes, void* answer) {
      link_.check(clGetProgramInfo(built(), name, bytes, answer, nullptr), "asking for a binary");
    };
    cl_uint devices = 0;
    ask(CL_PROGRAM_NUM_DEVICES, sizeof devices, &devices);
    std::vector<std::size_t> sizes(devices);
    ask(CL_PROGRAM_BINARY_SIZES, devices * sizeof(std::size_t), sizes.data());

    const auto has_binary = [](std::size_t size) { return size != 0; };
    if (std::count_if(sizes.begin(), sizes.end(), has_binary) != 1) {
      return {};
    }
    std::string binary(*std::find_if(sizes.begin(), sizes.end(), has_binary), '\0');
    // Every device gets the same room, since not all drivers accept null for those left out.
    std::vector<char*> places(devices, binary.data());
    ask(CL_PROGRAM_BINARIES, devices * sizeof(char*), static_cast<void*>(places.data()));
    return binary;
  }

  /// The PTX is edited here, after loading as after compiling. So what is on disk does not depend
  /// on the editor, which may change.
  std::vector<kernel> create_kernels(const program_source& source, cl::Program built) {
    if (source.edit_ptx != nullptr) {
      built = source.edit_ptx(link_, built);
      build_for_device(source, built);
    }
    std::vector<kernel> kernels(source.kernel_names.size());
    for (std::size_t index = 0; kernel & created : kernels) {
      cl_int status = CL_SUCCESS;
      created.name = source.kernel_names[index++];
      created.handle() = clCreateKernel(built(), created.name.c_str(), &status);
      if (status != CL_SUCCESS) {
        fail(status, {"cannot create kernel ", created.name, " on ", link_.can.name});
      }
      if (link_.can.limits_kernels) {
        clGetKernelWorkGroupInfo(created.handle(), link_.device()(), CL_KERNEL_WORK_GROUP_SIZE,
                                 sizeof created.widest_group, &created.widest_group, nullptr);
      }
    }
    return kernels;
  }

  connection& link_;
  disk_quota quota_;

  /// Processes that start together, such as MPI's ranks, are one run.
  std::chrono::system_clock::time_point opened_at_ = std::chrono::system_clock::now();
};

}  // namespace perch::detail
