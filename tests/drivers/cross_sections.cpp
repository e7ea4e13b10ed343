// A cross-section of every module on each simulated GPU: the small cases of `perch-bench check`.
#include "check/check.hpp"
#include "simulated_gpu.hpp"

namespace test {
TEST_SUITE_BEGIN("cross_sections");

namespace {

void check_every_family(const simulated_gpu& gpu) {
  for (const checks::outcome& result :
       checks::run(gpu.place, checks::all_cases(), {.quick = true})) {
    INFO(checks::text_of(result));
    CHECK(result.found == (result.cause == "the device has no double" && !gpu.can().has_double
                               ? checks::verdict::skipped
                               : checks::verdict::right));
  }
  CHECK(gpu.seen().refusals == 0);
}

}  // namespace

TEST_CASE("every module is right on a Mali, with its launches cut into slices") {
  check_every_family(
      simulated_gpu(driver::mali, [](auto& can) { can.operations_per_second = 1e6; }));
}

TEST_CASE("every module is right on an Apple GPU" * needs_thorough()) {
  check_every_family(simulated_gpu(driver::apple));
}

TEST_CASE("every module is right on a GeForce" * needs_thorough()) {
  check_every_family(simulated_gpu(driver::geforce));
}

TEST_CASE("every module is right on an Intel GPU" * needs_thorough()) {
  check_every_family(simulated_gpu(driver::intel));
}

TEST_CASE("every module is right on a Radeon" * needs_thorough()) {
  check_every_family(simulated_gpu(driver::radeon));
}

TEST_SUITE_END();
}  // namespace test
