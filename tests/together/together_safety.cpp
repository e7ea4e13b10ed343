// Small cases of every kind of fused kernel, for Oclgrind to look for races and stray accesses.
#include "jobs.hpp"
#include "random_sequence.hpp"

namespace test {
TEST_SUITE_BEGIN("together_safety");

TEST_CASE("kernels that go by rows stay within their rows") {
  const device place = kernel_devices()[1];
  for (const auto& [rows, cols] : {std::pair<size_t, size_t>{37, 3}, {3, 301}, {2, 4500}}) {
    const host<float> a = random_host<float>(rows, cols);
    matrix<float> A = to_matrix(a, place);
    perch::fuse([&] { softmax(A, A); });
    check_softmax(A, a);
  }
}

TEST_CASE("scalars that a kernel both reads and replaces are read first") {
  const device place = kernel_devices()[1];
  perch::compressed_matrix<double> A(place);
  perch::copy(diffusion_on_a_line(1500), A);
  const vector<double> b = to_vector(random_host<double>(1500), place);
  textbook_cg plain(A, b);
  textbook_cg fused(A, b);
  for (int turn = 0; turn < 2; ++turn) {
    plain.iterate();
    perch::fuse([&] { fused.iterate(); });
  }
  CHECK(double{norm_inf(plain.p - fused.p)} < 1e-14);
}

TEST_CASE("random sequences have no races") {
  for (const size_t seed : {size_t{101}, size_t{103}}) {
    check_sequence(seed, kernel_devices()[1], 8);
  }
}

TEST_SUITE_END();
}  // namespace test
