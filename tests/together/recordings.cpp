#include "jobs.hpp"

#include <future>

namespace test {
TEST_SUITE_BEGIN("recordings");

using perch::record;

TEST_CASE("a recording runs nothing until it is called, and then builds and allocates nothing") {
  const device place = fresh_device();
  perch::compressed_matrix<double> A(place);
  perch::copy(diffusion_on_a_line(50'000), A);
  const vector<double> b = to_vector(random_host<double>(50'000), place);
  textbook_cg method(A, b);

  const counter while_recording(place);
  const auto step = record([&] { method.iterate(); });
  CHECK(while_recording.launches() == 0);

  place.finish();
  place.trim_memory();
  const counter counted(place);
  for (int i = 0; i < 30; ++i) {
    step();
  }
  CHECK(counted.builds() == 0);
  CHECK(counted.allocations() == 0);
  CHECK(counted.launches() == 30 * perch::explain(step).kernels.size());
  CHECK(double{norm_2(prod(A, method.x) - b)} < 1e-12);
}

TEST_CASE("the manual's recording solves a system") {
  perch::compressed_matrix<double> A;
  perch::copy(diffusion_on_a_line(50'000), A);
  const vector<double> b = to_vector(random_host<double>(50'000));
  textbook_cg method(A, b);
  vector<double>& x = method.x;
  vector<double>& r = method.r;
  vector<double>& p = method.p;
  vector<double>& q = method.q;
  scalar<double>& rho = method.rho;
  scalar<double> alpha;
  scalar<double> next_rho;
  const auto step = perch::record([&] {
    q = prod(A, p);
    alpha = rho / inner_prod(p, q);
    x += alpha * p;
    r -= alpha * q;
    next_rho = inner_prod(r, r);
    p = r + (next_rho / rho) * p;
    rho = next_rho;
  });
  for (int i = 0; i < 30; ++i) {
    step();
  }
  CHECK(double{norm_2(prod(A, x) - b)} < 1e-12);
  CHECK(std::ranges::count_if(perch::explain(step).kernels, [](const auto& kernel) {
          return !kernel.name.starts_with("finish_");
        }) == 3);
}

TEST_CASE("a recording keeps host numbers, and reads containers and scalars afresh") {
  vector<int> x = vector_of<int>({1, 2});
  scalar<int> factor(2);
  int addend = 1;
  const auto step = record([&] { x = factor * x + addend; });
  step();
  addend = 100;
  factor = 10;
  x(1) = 7;
  step();
  CHECK(values_of(x) == std::vector{31, 71});
  perch::recording()();
  CHECK(perch::explain(perch::recording()).kernels.empty());
}

TEST_CASE("a recording follows its containers through migration, eviction, moves and their end") {
  const device near = fresh_discrete_device(0);
  const device far = fresh_discrete_device(1);
  vector<int> x = vector_of<int>({1, 2}, near);
  auto addend = std::make_unique<vector<int>>(vector_of<int>({10, 20}, far));
  const auto step = record([&] { x += *addend; });
  step();
  near.trim_memory();
  step();
  x.migrate(far);
  const counter counted(far);
  step();
  CHECK(counted.launches() == 1);
  addend = nullptr;
  const vector<int> moved = std::move(x);
  step();
  CHECK(values_of(moved) == std::vector{41, 82});
}

TEST_CASE("a container that takes other elements is read afresh, and a reshaped one is an error") {
  vector<int> x = vector_of<int>({1, 2});
  vector<int> y(2);
  const auto step = record([&] { y += x; });
  x = vector_of<int>({3, 4});
  step();
  const vector<int> other = vector_of<int>({30, 40});
  x = other;
  step();
  CHECK(values_of(y) == std::vector{33, 44});
  x.resize(3);
  CHECK(throws<perch::shape_error>(step, {"reshaped"}));
  CHECK(values_of(y) == std::vector{33, 44});
}

TEST_CASE("what waits for the host is an error in a recording, and then nothing has changed") {
  vector<double> x = vector_of<double>({1, 2});
  const matrix<double> A(perch::identity_matrix<double>(2));
  const std::vector<std::function<void()>> refused{
      [&] { (void)double{x(0)}; },
      [&] { x(0) = 5; },
      [&] { (void)double{sum(x)}; },
      [&] { x = solve(A, x); },
      [&] { perch::copy(std::vector<double>{5, 6}, x); },
      [&] { x.resize(3); },
      [&] { x.device().finish(); }};
  for (const auto& statement : refused) {
    vector<double> unbound;
    CHECK(throws<perch::error>(
        [&] {
          (void)record([&] {
            x += x;
            unbound = x + x;
            statement();
          });
        },
        {"cannot record"}));
    CHECK(values_of(x) == std::vector<double>{1, 2});
    CHECK(unbound.size() == 0);
  }
}

TEST_CASE("a swap in a recording is repeated, and a new container keeps its shape") {
  vector<int> older = vector_of<int>({0, 2});
  vector<int> newer = vector_of<int>({1, 1});
  vector<int> doubled;
  const auto step = record([&] {
    older += newer;
    swap(older, newer);
    doubled = 2 * newer;
  });
  CHECK(values_of(doubled) == std::vector{0, 0});
  for (int turn = 0; turn < 5; ++turn) {
    step();
  }
  CHECK(values_of(older) == std::vector{5, 11});
  CHECK(values_of(doubled) == std::vector{16, 36});
}

TEST_CASE("a large container that is new in a recording gets its zeros without an upload") {
  constexpr size_t size = 100'003;
  const device place = fresh_device();
  const vector<std::int8_t> ones(perch::scalar_vector<std::int8_t>(size, 1), place);
  CHECK(values_of(vector<std::int8_t>(ones + ones)).back() == 2);  // Leaves twos in the pool.

  vector<std::int8_t> twos;
  const counter while_recording(place);
  const auto step = record([&] { twos = ones + ones; });
  CHECK(while_recording.uploaded() == 0);
  CHECK(values_of(twos) == std::vector<std::int8_t>(size, 0));
  step();
  CHECK(values_of(twos) == std::vector<std::int8_t>(size, 2));
}

TEST_CASE("recordings nest in each other and in fuse") {
  vector<int> x = vector_of<int>({1, 2});
  const auto triple = record([&] {
    const vector<int> twice = x + x;
    x += twice;
  });
  const auto ninefold = record([&] {
    triple();
    perch::fuse(triple);
  });
  const counter counted;
  perch::fuse([&] {
    ninefold();
    x += 1;
    triple();
  });
  CHECK(counted.launches() == 1);
  ninefold();
  CHECK(values_of(x) == std::vector{270, 513});
}

TEST_CASE("a recording may have a user's kernel, a gather and a scatter, whose indices it checks") {
  const perch::custom_kernel add_index("add_index", R"(
    kernel void add_index(global int* x) { x[get_global_id(0)] += get_global_id(0); })");
  vector<int> x = vector_of<int>({10, 20, 30});
  vector<int> y(3);
  vector<int> order = vector_of<int>({2, 0, 1});
  const auto step = record([&] {
    y = gather(x, order);
    add_index(y.size(), writes(y));
    scatter(y + 100, order, x);
  });
  step();
  step();
  CHECK(values_of(x) == std::vector{212, 224, 230});
  order(0) = 3;
  CHECK(throws<perch::shape_error>(step));
  CHECK(values_of(x) == std::vector{212, 224, 230});
}

TEST_CASE("a recording may span partitions") {
  const perch::partition shares({real_device(0), fresh_discrete_device(1)}, {2, 1});
  const perch::partitioned_compressed_matrix<double> A(diffusion_on_a_line(90), shares);
  const perch::partitioned_vector<double> b(to_vector(random_host<double>(90)) * 1.0, shares);
  textbook_cg method(A, b);
  const auto step = record([&] { method.iterate(); });
  for (int turn = 0; turn < 15; ++turn) {
    step();
    perch::fuse([&] { method.iterate(); });
  }
  CHECK(double{norm_2(prod(A, method.x) - b)} < 1e-13);
}

TEST_CASE("different recordings of the same statements replay from different threads") {
  const vector<std::uint32_t> ones(perch::one_vector<std::uint32_t>(100));
  const auto count_in_steps_of = [&](std::uint32_t step_size) {
    vector<std::uint32_t> x(100);
    scalar<std::uint32_t> total(0);
    const auto step = record([&] {
      x += step_size * ones;
      total += sum(x);
    });
    for (int turn = 0; turn < 1000; ++turn) {
      step();
    }
    return std::uint32_t{total};
  };
  std::vector<std::future<std::uint32_t>> threads;
  for (const std::uint32_t step_size : {1U, 2U, 3U, 4U}) {
    threads.push_back(std::async(std::launch::async, count_in_steps_of, step_size));
  }
  for (std::uint32_t step_size = 1; auto& thread : threads) {
    CHECK(thread.get() == step_size++ * 100 * 500'500);
  }
}

TEST_SUITE_END();
}  // namespace test
