// The snippets of docs/partitions.md and docs/streaming.md.
#include "support.hpp"

namespace test {
TEST_SUITE_BEGIN("multi_device_manual");

TEST_CASE("the manual's partitioned product is right") {
  const device gpu = discrete_device(0);
  const device cpu = discrete_device(1);
  const size_t n = 40;
  const host<float> a = whole_numbers<float>(n, n);
  const std::vector<float> host_a = values_of(to_matrix(a, gpu));
  const matrix<float> B = to_matrix(a, gpu);

  const perch::partition shares({gpu, cpu}, {9, 1});
  perch::partitioned_matrix<float> A(n, n, shares);
  perch::partitioned_matrix<float> C(n, n, shares);
  perch::copy(host_a, A);
  C = prod(A, B);
  const float total = sum(C);

  CHECK(total == (a * a).sum());
}

TEST_CASE("the manual's stream is right") {
  const device gpu = discrete_device(0);
  const host<float> x = whole_numbers<float>(30, 128);
  const host<float> w = whole_numbers<float>(128, 10);
  const std::vector<float> samples = values_of(to_matrix(x, gpu));
  const matrix<float> W = to_matrix(w, gpu);
  std::vector<float> scores(300);

  const auto source = perch::row_source<float>::memory(samples, 128);
  const auto sink = perch::row_sink<float>::memory(scores, 10);
  const auto score = [&](const auto& in, const auto& out) { out = prod(in, W); };
  perch::transform_chunks(source, sink, score, {.devices = {gpu}});

  CHECK(scores == values_of(to_matrix<row_major, float>(x * w, gpu)));
}

TEST_SUITE_END();
}  // namespace test
