#include "support.hpp"

#include <perch/backend/memory/storage.hpp>

namespace test {
TEST_SUITE_BEGIN("migration");

namespace {

/// A pair of devices for each route: alias, up, down, through the host, and within a context.
std::vector<std::pair<device, device>> routes() {
  static const std::vector<device> shared =
      perch::open_in_shared_context({fresh_discrete_device(perch::devices().size() - 2),
                                     fresh_discrete_device(perch::devices().size() - 1)});
  const device cpu = perch::devices().back();
  return {{real_device(perch::devices().size() - 2), cpu},
          {cpu, discrete_device(0)},
          {discrete_device(0), cpu},
          {discrete_device(0), discrete_device(1)},
          {shared[0], shared[1]}};
}

}  // namespace

TEST_CASE("an operand migrates once, and again after a write") {
  for (const auto& [from, to] : routes()) {
    const host<float> x = whole_numbers<float>(3'000'001);
    vector<float> X = to_vector(x, from);
    vector<float> y(X.size(), to);
    const counter counted(to);
    CHECK(!X.resident_on(to));
    y = X + X;
    y += X;
    CHECK(X.device() == from);
    CHECK(X.resident_on(to));
    CHECK(counted.migrations() == 1);
    CHECK(counted.migrated() == (can_alias(context_of(from), context_of(to)) ? 0 : 4 * X.size()));

    X = X + X;
    CHECK(!X.resident_on(to));
    y += X;
    CHECK(counted.migrations() == 2);
    CHECK(equals(y, 5 * x));
  }
}

TEST_CASE("a small view of a large matrix moves only what it covers") {
  for (const auto& [from, to] : routes()) {
    const host<float> a = whole_numbers<float>(1500, 2000);
    const matrix<float> A = to_matrix(a, from);
    matrix<float> block(20, 10, to);
    const counter counted(to);
    for (int time = 0; time < 2; ++time) {
      block = trans(project(A, slice(1481, 2, 10), range(1980, 2000)));
    }
    CHECK(counted.migrations() == 1);
    CHECK(counted.migrated() <= sizeof(float) * 200);
    CHECK(equals(block, a(Eigen::seqN(1481, 10, 2), Eigen::seqN(1980, 20)).transpose()));
    CHECK(equals(vector<float>(column(A, 7) + diag(A), to), a.col(7) + a.diagonal()));
    CHECK(equals(vector<float>(project(diag(A), slice(499, 1000, 2)), to),
                 a.diagonal()(Eigen::seqN(499, 2, 1000))));
    CHECK(equals(vector<float>(row(A, 7), to), a.row(7).transpose()));
    CHECK(
        equals(matrix<float>(project(A, range(0, 1500), range(5, 905)), to), a.middleCols(5, 900)));
    CHECK(counted.migrated() <= sizeof(float) * (200 + 3000 + 2 + 2000 + 1500 * 900));
  }
}

TEST_CASE("migrate changes the owner, and frees the old memory") {
  for (const auto& [from, to] : routes()) {
    vector<float> x = vector_of<float>({1, 2, 3}, from);
    x.prefetch(to).wait();
    const auto held = from.stats().bytes_in_use;
    const counter counted(to);
    x.migrate(to);
    x += 1;
    CHECK(x.device() == to);
    CHECK(counted.launches() == 1);
    CHECK(counted.migrated() == (can_alias(context_of(from), context_of(to)) ? 12 : 0));
    CHECK(from.stats().bytes_in_use == held - 12);
    CHECK(values_of(x) == std::vector<float>{2, 3, 4});
  }
}

TEST_CASE("operands on three devices meet on the left side's") {
  const host<double> m = whole_numbers<double>(9, 9);
  const host<double> u = whole_numbers<double>(9);
  const matrix<double> M = to_matrix(m, real_device(0));
  const vector<double> U = to_vector(u, real_device(0));
  const vector<double> V = to_vector(u, real_device(1));
  const vector<double> W = to_vector(u, real_device(2));
  for (size_t number = 0; number < 3; ++number) {
    vector<double> y(9, real_device(number));
    const counter here(real_device(number));
    const counter there(real_device(number + 1));
    y = prod(M, U + V + W);
    CHECK(here.launches() == 1);
    CHECK(there.launches() == 0);
    CHECK(equals(y, 3 * m * u));
  }
}

TEST_CASE("operations with scratch space give equal results on each device in turn") {
  const host<float> a = whole_numbers<float>(300, 300);
  for (size_t number = 0; number < 3; ++number) {
    const matrix<float> A = to_matrix(a, real_device(number));
    CHECK(sum(A) == a.sum());
    CHECK(equals(prod(A, A), a * a));
    CHECK(equals(column_sum(A), a.colwise().sum().transpose()));
  }
}

TEST_CASE("on evaluates elsewhere, and moves only the result") {
  const device far = discrete_device(0);
  const device near = discrete_device(1);
  const host<float> a = whole_numbers<float>(50, 50);
  const matrix<float> A = to_matrix(a, far);
  vector<float> y(50, near);
  const counter on_far(far);
  const counter on_near(near);
  y = on(far, row_sum(A)) + y;
  CHECK(on_far.launches() == 1);
  CHECK(on_near.migrated() == 200);
  CHECK(y.device() == near);
  CHECK(equals(y, a.rowwise().sum()));
}

TEST_CASE("an adopted queue runs statements, in order with the application's own commands") {
  const device original = real_device(0);
  const cl::CommandQueue queue(original.context(), context_of(original).link.device());
  const device adopted = device::adopt(queue);
  CHECK(adopted == device::adopt(queue));
  CHECK(adopted != original);
  CHECK(adopted.queue()() == queue());
  CHECK(device::adopt(original.queue()) == original);

  const vector<float> y(2 * vector_of<float>({1, 2}, original), adopted);
  cl::Event marker;
  queue.enqueueMarkerWithWaitList(nullptr, &marker);
  adopted.finish();
  CHECK(marker.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() == CL_COMPLETE);
  CHECK(values_of(y) == std::vector<float>{2, 4});
  CHECK(throws<perch::device_error>([] { (void)device::adopt(cl::CommandQueue()); },
                                    {"CL_INVALID_COMMAND_QUEUE"}));
}

TEST_SUITE_END();
}  // namespace test
