// Programs through the cache on disk. This program defines some of OpenCL's functions itself, to
// count what is compiled from source, and to play other drivers.
#include "scratch.hpp"
#include "support.hpp"

#include <dlfcn.h>

#include <chrono>
#include <string>
#include <thread>
#include <vector>

namespace {

/// How the driver differs from the real one.
struct pretence {
  bool refuses_binaries = false;
  bool has_no_binaries = false;
  bool loses_argument_info = false;
  cl_uint changed_answer = 0;  ///< A property of the device or the platform, which must be a text.
};

pretence pretended;
int compilations = 0;

template <class Function>
Function* real_function(Function* /*own*/, const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

void change_answer(cl_uint name, void* value) {
  if (name == pretended.changed_answer && value != nullptr) {
    *static_cast<char*>(value) = '?';
  }
}

}  // namespace

#define REAL(name) real_function(name, #name)

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" {

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts,
                                     const size_t* lengths, cl_int* status) {
  ++compilations;
  return REAL(clCreateProgramWithSource)(context, count, texts, lengths, status);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id* devices,
                                     const size_t* sizes, const unsigned char** binaries,
                                     cl_int* statuses, cl_int* status) {
  if (pretended.refuses_binaries) {
    *status = CL_INVALID_BINARY;
    return nullptr;
  }
  return REAL(clCreateProgramWithBinary)(context, count, devices, sizes, binaries, statuses,
                                         status);
}

cl_int clGetProgramInfo(cl_program program, cl_program_info name, size_t size, void* value,
                        size_t* returned) {
  return pretended.has_no_binaries && name == CL_PROGRAM_BINARIES
             ? CL_OUT_OF_HOST_MEMORY
             : REAL(clGetProgramInfo)(program, name, size, value, returned);
}

cl_int clGetKernelArgInfo(cl_kernel kernel, cl_uint index, cl_kernel_arg_info name, size_t size,
                          void* value, size_t* returned) {
  return pretended.loses_argument_info
             ? CL_KERNEL_ARG_INFO_NOT_AVAILABLE
             : REAL(clGetKernelArgInfo)(kernel, index, name, size, value, returned);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void* value,
                       size_t* returned) {
  const cl_int status = REAL(clGetDeviceInfo)(device, name, size, value, returned);
  change_answer(name, value);
  return status;
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t size, void* value,
                         size_t* returned) {
  const cl_int status = REAL(clGetPlatformInfo)(platform, name, size, value, returned);
  change_answer(name, value);
  return status;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace test {
namespace {

using perch::detail::program_source;

/// The default device as a new process finds it: with no programs, and with a known ordinal.
device restarted_device(const cl::Context& context = {}, unsigned ordinal = 1000) {
  static auto* const all = new std::vector<perch::detail::device_context*>;
  const auto& link = context_of(perch::default_device()).link;
  all->push_back(
      new perch::detail::device_context({link.device(), context, {}}, link.can, ordinal));
  return device(*all->back());
}

bool is_on_pocl() {
  return perch::detail::is_pocl(context_of(perch::default_device()).link.device());
}

program_source writing(const std::string& value, const std::string& options = "") {
  return {"kernel void answer(global int* x) { *x =\n" + value + "\n; }", options, {"answer"}};
}

struct outcome {
  int answer;
  bool from_source;

  bool operator==(const outcome&) const = default;
};

outcome compiled(int answer) { return {answer, true}; }
outcome loaded(int answer) { return {answer, false}; }

outcome run(const program_source& source, device place = restarted_device()) {
  const int before = compilations;
  const auto built = context_of(place).programs.get({1}, [&] { return source; });
  CHECK(place.stats().programs_built == 1);
  cl::Kernel code = built->kernels.front().handle;
  const cl::Buffer result(place.context(), CL_MEM_READ_WRITE, sizeof(int));
  code.setArg(0, result);
  int answer = 0;
  place.queue().enqueueNDRangeKernel(code, cl::NullRange, cl::NDRange(1));
  place.queue().enqueueReadBuffer(result, CL_TRUE, 0, sizeof answer, &answer);
  return {answer, compilations != before};
}

/// Two runs are enough on any driver.
void warm_up(const program_source& source) {
  run(source);
  run(source);
}

struct own_cache {
  own_cache() = default;
  own_cache(const own_cache&) = delete;
  own_cache& operator=(const own_cache&) = delete;
  ~own_cache() { pretended = {}; }

  scratch_folder folder;
  scoped_variable variable{"PERCH_CACHE_DIR", folder.path.c_str()};
};

TEST_SUITE_BEGIN("cached_programs");

TEST_CASE_FIXTURE(own_cache, "PoCL's binaries are saved by a later run, and others' by the first") {
  const device started_together = restarted_device();
  std::this_thread::sleep_for(std::chrono::milliseconds(20));  // Files have a coarser clock.
  CHECK(run(writing("7")) == compiled(7));
  if (is_on_pocl()) {
    CHECK(run(writing("7"), started_together) == compiled(7));
    CHECK(fs::is_empty(only_file(folder)));
    CHECK(run(writing("7")) == compiled(7));
  }
  CHECK(run(writing("7")) == loaded(7));

  pretended.changed_answer = CL_PLATFORM_NAME;
  CHECK(run(writing("7")) == compiled(7));
  CHECK(run(writing("7")) == loaded(7));
}

TEST_CASE_FIXTURE(own_cache, "another source, option, device, driver or platform is compiled") {
  const program_source source = writing("N", "-DN=1");
  warm_up(source);
  CHECK(run(writing("N + 1", "-DN=1")) == compiled(2));
  CHECK(run(writing("N", "-DN=3")) == compiled(3));
  for (const int property : {CL_DEVICE_NAME, CL_DRIVER_VERSION, CL_PLATFORM_VERSION}) {
    pretended.changed_answer = static_cast<cl_uint>(property);
    CHECK(run(source) == compiled(1));
  }
  pretended = {};
  CHECK(run(source) == loaded(1));
  const scoped_variable flags("POCL_EXTRA_BUILD_FLAGS", "-w");
  CHECK(run(source) == compiled(1));
}

TEST_CASE_FIXTURE(own_cache, "devices of one kind share a binary, unless they are PoCL's") {
  warm_up(writing("7"));
  CHECK(run(writing("7"), restarted_device({}, 1001)) == (is_on_pocl() ? compiled(7) : loaded(7)));

  pretended.changed_answer = CL_PLATFORM_NAME;
  CHECK(run(writing("7")) == compiled(7));
  CHECK(run(writing("7"), restarted_device({}, 1001)) == loaded(7));
}

TEST_CASE_FIXTURE(own_cache, "a context of several devices saves the binary of the one in use") {
  const cl::Device own = context_of(perch::default_device()).link.device();
  std::vector<cl::Device> all;
  cl::Platform(own.getInfo<CL_DEVICE_PLATFORM>()).getDevices(CL_DEVICE_TYPE_ALL, &all);
  const cl::Context context(std::vector(all.rbegin(), all.rend()));
  for (int start = 0; start < 2; ++start) {
    CHECK(run(writing("7"), restarted_device(context)).answer == 7);
  }
  CHECK(run(writing("7"), restarted_device(context)) == loaded(7));
  CHECK(run(writing("7")) == loaded(7));
}

TEST_CASE_FIXTURE(own_cache, "a cache that is off, or is not a folder, changes nothing") {
  overwrite(folder.path + "/file", "");
  perch::devices();  // The drivers choose their own folders now.
  const scoped_variable caches("XDG_CACHE_HOME", folder.path.c_str());
  for (const std::string& path : {std::string(), folder.path + "/file", folder.path + "/file/x"}) {
    const scoped_variable named("PERCH_CACHE_DIR", path.c_str());
    warm_up(writing("7"));
    CHECK(run(writing("7")) == compiled(7));
  }
  CHECK(!fs::exists(folder.path + "/perch"));
  CHECK(fs::is_empty(folder.path + "/file"));
}

TEST_CASE_FIXTURE(own_cache, "PoCL saves nothing while its own cache is off") {
  const bool on_pocl = is_on_pocl();
  const scoped_variable off("POCL_KERNEL_CACHE", "0");
  warm_up(writing("7"));
  CHECK(folder.files().empty() == on_pocl);
}

TEST_CASE_FIXTURE(own_cache, "a binary that is damaged, refused or not given costs a compilation") {
  pretended.has_no_binaries = true;
  warm_up(writing("7"));
  CHECK(run(writing("7")) == compiled(7));
  pretended = {};
  warm_up(writing("7"));

  SUBCASE("damaged") { fs::resize_file(only_file(folder), fs::file_size(only_file(folder)) - 1); }
  SUBCASE("refused") { pretended.refuses_binaries = true; }
  CHECK(run(writing("7")) == compiled(7));
  pretended = {};
  CHECK(run(writing("7")) == loaded(7));
}

TEST_CASE_FIXTURE(own_cache, "a source that does not compile fails alike each time") {
  for (int time = 0; time < 2; ++time) {
    CHECK(throws<perch::build_error>([] { run(writing("no_such_thing")); }, {"no_such_thing"}));
  }
  CHECK(folder.files().empty());
}

TEST_CASE_FIXTURE(own_cache, "a source that includes a file sees each change to it") {
  const scratch_folder headers;
  const std::string header = headers.path + "/value.h";
  const program_source source = writing("#include \"" + header + "\"");
  overwrite(header, "1");
  warm_up(source);
  overwrite(header, "2");
  CHECK(run(source).from_source);
  CHECK(folder.files().empty());

  for (const char* const text :
       {"# \tinclude <a>", "#/* */include <a>", "%:include <a>", "?\?=include <a>",
        "#inc\\\nlude <a>", "#\\ \r\ninclude <a>", "#in?\?/\nclude <a>", "#include_next <a>",
        "#import <a>", "#if __has_include(<a>)", "__TIME__", "__DATE__"}) {
    CAPTURE(text);
    CHECK(!is_self_contained(writing(text)));
  }
  CHECK(!is_self_contained(writing("1", "-include a")));
  CHECK(is_self_contained(writing("1  // It is important to include #1.")));
}

TEST_CASE_FIXTURE(own_cache, "the editor of the day edits a program that was loaded") {
  using perch::detail::connection;
  program_source source = writing("7");
  source.edit_ptx = [](connection& link, const cl::Program& /*built*/) {
    return cl::Program(link.context(), writing("8").text);
  };
  warm_up(source);
  CHECK(run(source).answer == 8);
  source.edit_ptx = nullptr;
  CHECK(run(source) == loaded(7));
}

TEST_CASE_FIXTURE(own_cache, "a kernel that would lose the types of its arguments is compiled") {
  const program_source source = writing("7", "-cl-kernel-arg-info");
  warm_up(source);
  pretended.loses_argument_info = true;
  CHECK(run(source) == compiled(7));
  pretended = {.changed_answer = CL_PLATFORM_NAME};
  warm_up(source);
  CHECK(run(source) == compiled(7));
}

TEST_CASE_FIXTURE(own_cache, "statements and custom kernels behave alike on every start") {
  const perch::custom_kernel scale(
      "scale", "kernel void scale(global float* x, float by) { x[get_global_id(0)] *= by; }");
  std::vector<std::uint64_t> programs;
  for (int start = 0; start < 3; ++start) {
    vector<float> x = vector_of<float>({1, 2, 3}, restarted_device());
    const int before = compilations;
    x = x + x;
    CHECK((start < 2 || compilations == before));
    scale(3, writes(x), 10.F);
    CHECK(values_of(x) == std::vector<float>{20, 40, 60});
    CHECK(throws<perch::device_error>([&] { scale(3, writes(x), 10); }, {"float", "int"}));
    programs.push_back(x.device().stats().programs_built);
  }
  CHECK(programs.front() > 0);
  CHECK(programs.back() == programs.front());
}

TEST_SUITE_END();

}  // namespace
}  // namespace test
