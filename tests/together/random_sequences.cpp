#include "random_sequence.hpp"

namespace test {
TEST_SUITE_BEGIN("random_sequences");

TEST_CASE("random sequences of statements agree when run plainly, fused and replayed") {
  const size_t first = number_in("PERCH_TEST_FIRST_SEQUENCE", 0);
  const size_t sequences = number_in("PERCH_TEST_SEQUENCES", 4);
  for (size_t seed = first; seed < first + sequences; ++seed) {
    check_sequence(seed, kernel_devices()[seed % 4 == 3 || !is_cpu(real_device(0)) ? 1 : 0], 10);
  }
}

TEST_SUITE_END();
}  // namespace test
