#include <perch/lend.hpp>

#include "support.hpp"

#include <clblast.h>

namespace test {

TEST_SUITE("beside_clblast") {
  TEST_CASE("CLBlast works on lent buffers between two statements") {
    constexpr size_t n = 1 << 20;
    vector<float> x = perch::scalar_vector<float>(n, 1);
    vector<float> y(n);
    x *= 2;
    {
      const perch::lent_buffer in = lend_read(x);
      const perch::lent_buffer out = lend_write(y);
      cl_command_queue queue = out.queue()();
      clblast::Axpy(n, 3.F, in.buffer()(), 0, 1, out.buffer()(), 0, 1, &queue);
    }
    y *= 2;
    CHECK(values_of(y) == std::vector<float>(n, 12));
  }
}

}  // namespace test
