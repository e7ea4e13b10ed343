// Small cases that reach every kernel of the preconditioners' set-up, for Oclgrind.
#include "problems.hpp"

namespace test {
TEST_SUITE_BEGIN("preconditioner_safety");

TEST_CASE("nodes, an unsymmetric matrix with a hub, and sweeps stay in bounds") {
  const test_system<double> system(with_hub(windy({11, 9, 1}, {1, 2, 0}), 50, 0.1));
  const auto gain = [&](const auto& m) {
    return (system.right - times(system.rows, applied(m, system.b))).norm() / system.right.norm();
  };
  perch::amg_tag tag;
  tag.set_coarsening_cutoff(50);
  CHECK(gain(perch::amg_precond(system.a, tag)) < 0.5);
  tag.set_block_size(2);
  CHECK(gain(perch::amg_precond(system.a, tag)) < 0.5);
  CHECK(gain(perch::chow_patel_ilu_precond(system.a)) < 0.5);
}

TEST_SUITE_END();
}  // namespace test
