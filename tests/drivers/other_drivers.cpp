// How Perch copes with the limits and habits of drivers that the tests' machine does not have.
#include <perch/backend/memory/storage.hpp>
#include <perch/backend/operations/tuning_file.hpp>

#include <map>

#include "simulated_gpu.hpp"

namespace test {
TEST_SUITE_BEGIN("other_drivers");

namespace {

/// The names of PoCL's devices, in the order in which Perch would list them.
std::vector<std::string> usable_names() {
  std::vector<std::string> names;
  for (const cl::Device& each : perch::detail::usable_hardware()) {
    if (each() == pocl_hardware(0)() || each() == pocl_hardware(1)() ||
        each() == pocl_hardware(2)()) {
      names.push_back(each.getInfo<CL_DEVICE_NAME>());
    }
  }
  return names;
}

/// So slow that Perch expects even small statements to take seconds.
void slow_down(perch::detail::capabilities& can) { can.operations_per_second = 1e7; }

}  // namespace

TEST_CASE("discrete GPUs come first, then integrated ones, then the rest") {
  const std::string cpu = pocl_hardware(0).getInfo<CL_DEVICE_NAME>();
  const driver::disguise second(pocl_hardware(1)(), driver::intel);
  const driver::disguise third(pocl_hardware(2)(), driver::radeon);
  CHECK(usable_names() == std::vector<std::string>{driver::radeon.name, driver::intel.name, cpu});
}

TEST_CASE("an unusable device is left out, and listed with the reason") {
  const std::vector<std::pair<driver::profile, std::string>> flawed{
      {{.name = "old", .version = "OpenCL 1.1 Mesa 22.3.6"}, "OpenCL 1.2"},
      {{.name = "busy", .is_available = false}, "not available"},
      {{.name = "bare", .has_compiler = false}, "no compiler"},
      {{.name = "llvmpipe (LLVM 15.0.6, 256 bits)"}, "65,535"}};
  for (const auto& [like, reason] : flawed) {
    const driver::disguise first(pocl_hardware(0)(), like);
    CHECK(usable_names().size() == 2);
    const std::vector<perch::unusable_device> unusable = perch::unusable_devices();
    const auto listed = std::ranges::find(unusable, like.name, &perch::unusable_device::name);
    REQUIRE(listed != unusable.end());
    CHECK(listed->reason.find(reason) != std::string::npos);

    if (perch::devices().size() == 3) {
      const driver::disguise second(pocl_hardware(1)(), like);
      const driver::disguise third(pocl_hardware(2)(), like);
      CHECK(throws<perch::device_error>(usable_names, {"install", like.name, reason}));
    }
  }
}

TEST_CASE("a lost device is an error at the next wait, and nothing unfinished counts as done") {
  for (const driver::profile& like : {driver::intel, driver::radeon}) {
    INFO(std::string(like.name));
    const simulated_gpu gpu(like);
    const vector<float> x = vector_of<float>({1, 2}, gpu.place);
    const vector<float> finished = x + x;
    gpu.reset();
    const vector<float> earlier = x + x;
    const vector<float> awaited = x + x;
    CHECK(throws<perch::device_error>([&] { values_of(awaited); }, {like.name}));
    CHECK(throws<perch::device_error>([&] { values_of(earlier); }, {like.name}));
    CHECK(values_of(finished) == std::vector<float>{2, 4});
    CHECK(throws<perch::device_error>([&] { gpu.place.finish(); }));
  }
}

TEST_CASE("long work is cut into short launches, of which only a few are queued") {
  const host<float> a = whole_numbers<float>(1024, 32);
  const host<float> b = whole_numbers<float>(32, 512);
  const simulated_gpu gpu(driver::radeon, slow_down);
  const matrix<float> A = to_matrix(a, gpu.place);
  const matrix<float> B = to_matrix(b, gpu.place);
  const matrix<float> C = prod(A, B);
  CHECK(gpu.seen().launches >= 17);  // The multiplications alone take 1.7 s.
  CHECK(gpu.seen().most_ahead <= 5);
  CHECK(equals(C, a * b));
  CHECK(static_cast<float>(sum(C)) == (a * b).sum());
}

TEST_CASE("a slice that fails, or is refused after the first, spoils the whole output") {
  const simulated_gpu gpu(driver::radeon, slow_down);
  const vector<float> x = vector_of(std::vector<float>(1 << 15, 1), gpu.place);
  vector<float> y(gpu.place);
  {
    const driver::fault injected(driver::boundary::execution, 0, 1);
    y = x + x;
  }
  REQUIRE(gpu.seen().launches > 2);
  CHECK(throws<perch::device_error>([&] { values_of(y); }));
  y = x + x;
  {
    const driver::fault injected(driver::boundary::launch, 0, 1000);
    CHECK(throws<perch::out_of_memory>([&] { y = x + x; }));
  }
  CHECK(values_of(y) == std::vector<float>(1 << 15, 2));
  {
    const driver::fault injected(driver::boundary::launch, 1, 1000);
    CHECK(throws<perch::out_of_memory>([&] { y = x + x; }));
  }
  CHECK(throws<perch::device_error>([&] { values_of(y); }, {"overwrite"}));
}

TEST_CASE("no launch has more work-items than the driver takes") {
  perch::detail::launch huge;
  huge.can_be_cut = true;
  huge.work_items[0] = size_t{1} << 32;
  huge.group_size[0] = 64;
  const size_t groups = slice_from(0, huge, simulated_gpu(driver::radeon).can()).groups;
  CHECK(groups > 0);
  CHECK(groups * 64 <= driver::radeon.launch_items);

  driver::profile small = driver::radeon;
  small.launch_items = 4096;
  const simulated_gpu gpu(small, [](auto& can) { can.launch_items = 4096; });
  constexpr size_t count = 1001;
  const host<float> a = whole_numbers<float>(2 * count, 2);
  const host<float> b = whole_numbers<float>(2 * count, 2);
  host<float> expected(2 * count, 2);
  for (Eigen::Index top = 0; top < expected.rows(); top += 2) {
    expected.middleRows(top, 2) = a.middleRows(top, 2) * b.middleRows(top, 2);
  }
  CHECK(equals(batched_prod(to_matrix(a, gpu.place), to_matrix(b, gpu.place), count), expected));
  CHECK(gpu.seen().refusals == 0);
}

TEST_CASE("a kernel that allows only small groups gets them, or else a clear error") {
  const host<float> a = whole_numbers<float>(150, 150);
  driver::profile like = driver::mali;
  {
    const simulated_gpu gpu(like);
    const matrix<float> A = to_matrix(a, gpu.place);
    CHECK(equals(prod(A, A), a * a));
    CHECK(gpu.seen().refusals == 0);
  }
  like.kernel_group_size = 16;
  const simulated_gpu gpu(like);
  const matrix<float> A = to_matrix(a, gpu.place);
  CHECK(throws<perch::device_error>([&] { fetch(prod(A, A)); }, {"product_tiled", "only 16"}));
}

TEST_CASE("exhausted memory is trimmed, whichever name the driver has for it") {
  for (driver::profile like : {driver::intel, driver::radeon}) {
    INFO(std::string(like.name));
    like.memory_bytes = 3 * driver::mib;
    const simulated_gpu gpu(like, [](auto& can) { can.memory_bytes = driver::gib; });
    const auto twice = [&](size_t size) {
      const vector<float> x = vector_of(std::vector<float>(size, 1), gpu.place);
      return static_cast<float>(vector<float>(x + x)(size - 1));
    };
    CHECK(twice(300'000) == 2);
    CHECK(twice(200'000) == 2);
    CHECK(gpu.seen().refusals == 1);
  }
}

TEST_CASE("a GeForce after Hopper gets tiles that fit it, and sparse products without new PTX") {
  driver::profile like = driver::geforce;
  like.nvidia_sm = 120;
  const simulated_gpu gpu(like);
  CHECK(tuning_of(context_of(gpu.place)).float_tiles.empty());
  CHECK(tuning_of(context_of(gpu.place)).double_tiles.empty());

  perch::compressed_matrix<float> S(gpu.place);
  perch::copy(std::vector<std::map<unsigned, float>>{{{1, 2.f}}, {{0, 3.f}, {1, 1.f}}}, S);
  const vector<float> x = vector_of<float>({1, 10}, gpu.place);
  CHECK(values_of(prod(S, x)) == std::vector<float>{20, 13});
  CHECK(context_of(gpu.place).streaming_loads_failed);
}

TEST_CASE("groups wait for each other only on a card that nothing else can hold up") {
  driver::profile like = driver::geforce;
  like.nvidia_sm = 80;
  CHECK_FALSE(simulated_gpu(like).can().groups_may_wait);

  like.has_display = false;
  const simulated_gpu gpu(like);
  CHECK(gpu.can().groups_may_wait);
  const auto may_wait = [&](const cl::Context& context) {
    const device adopted = device::adopt(cl::CommandQueue(context, pocl_hardware(0)));
    return context_of(adopted).link.can.groups_may_wait;
  };
  CHECK_FALSE(may_wait(gpu.place.context()));
  const cl::Context own(pocl_hardware(0));
  CHECK(may_wait(own));
  CHECK_FALSE(may_wait(own));

  setenv("PERCH_SPIN_WAITS", "0", 1);
  CHECK_FALSE(perch::detail::describe(pocl_hardware(0)).groups_may_wait);
  unsetenv("PERCH_SPIN_WAITS");
}

TEST_CASE("an integrated GPU leaves the host room, and the host reaches its memory by maps alone") {
  for (const driver::profile& like : {driver::intel, driver::mali}) {
    INFO(std::string(like.name));
    const simulated_gpu gpu(like);
    CHECK(gpu.place.memory_budget() <= perch::detail::installed_host_bytes() / 2);
    {
      const host<float> a = whole_numbers<float>(40, 30);
      matrix<float> A = to_matrix(a, gpu.place);
      A = A + A;
      CHECK(equals(project(A, range(3, 9), range(5, 20)), 2 * a.block(3, 5, 6, 15)));

      const counter since(gpu.place);
      map_write(A)[1] = 100;
      A = A + A;
      CHECK(map_read(A)[1] == 200);
      CHECK(since.uploaded() + since.downloaded() + since.allocations() == 0);
      A(2, 2) = 7;
      CHECK(A(2, 2) == 7);
    }
    gpu.place.trim_memory();
    CHECK(gpu.seen().bytes_copied == 0);
    CHECK(gpu.seen().open_maps == 0);
  }
}

TEST_CASE("an integrated GPU and a CPU read each other's memory in place, and see every write") {
  const simulated_gpu gpu(driver::intel);
  const device cpu = perch::devices().back();
  {
    vector<float> on_gpu = vector_of<float>({1, 2}, gpu.place);
    vector<float> on_cpu(2, cpu);
    const counter into_gpu(gpu.place);
    const counter into_cpu(cpu);
    for (const float expected : {16.f, 256.f, 4096.f, 65536.f}) {
      on_gpu = on_gpu + on_gpu;
      on_cpu = on_gpu + on_gpu;
      on_cpu = on_cpu + on_cpu;
      on_gpu = on_cpu + on_cpu;
      CHECK(values_of(on_gpu) == std::vector<float>{expected, 2 * expected});
    }
    CHECK(into_gpu.migrations() + into_cpu.migrations() == 8);
    CHECK(into_gpu.migrated() + into_cpu.migrated() == 0);
    CHECK(tensor_of(on_cpu).data->home().memory().aliases.size() <= 2);

    on_cpu = on_gpu + on_gpu;  // Leaves it mapped.
  }
  gpu.place.trim_memory();
  CHECK(gpu.seen().open_maps == 0);
}

TEST_CASE("an integrated GPU works on the application's array in place") {
  const simulated_gpu gpu(driver::apple);
  const counter since(gpu.place);
  std::vector<float> own{1, 2};
  {
    auto x = vector<float>::wrap(own, gpu.place);
    x = x + x;
    {
      auto shown = map_write(x);
      CHECK(shown.data() == own.data());
      CHECK(own == std::vector<float>{2, 4});
      own[0] = 5;
    }
    x = x + x;
  }
  CHECK(own == std::vector<float>{10, 8});
  CHECK(since.uploaded() + since.downloaded() + since.allocations() == 0);
}

TEST_SUITE_END();
}  // namespace test
