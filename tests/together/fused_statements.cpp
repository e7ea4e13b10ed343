#include "jobs.hpp"

#include <future>
#include <sstream>

namespace test {
TEST_SUITE_BEGIN("fused_statements");

using perch::fuse;

TEST_CASE("a chain of element-wise statements is one kernel, with no memory for its temporaries") {
  for (const device place : kernel_devices()) {
    const host<float> a = whole_numbers<float>(1001);
    vector<float> x = to_vector(a, place);
    vector<float> y(1001, place);
    const auto chain = [&] {
      const vector<float> doubled = 2.f * x;
      y = doubled + 1.f;
      x = element_prod(y, x);
      y -= x;
    };
    CHECK(perch::explain(chain).temporaries.empty());
    const counter counted(place);
    fuse(chain);
    CHECK(counted.launches() == 1);
    const host<float> first = 2 * a.array() + 1;
    CHECK(equals(x, first.cwiseProduct(a)));
    CHECK(equals(y, first - first.cwiseProduct(a)));
  }
}

TEST_CASE("a value that is handed on is rounded as if it had been stored") {
  const vector<std::int8_t> bytes = vector_of<std::int8_t>({100, -100});
  const vector<perch::half> halves = vector_of<perch::half>({perch::half(2048), perch::half(1)});
  vector<std::int8_t> wrapped(2);
  vector<perch::half> rounded(2);
  fuse([&] {
    wrapped = bytes + bytes;
    wrapped = wrapped / 2;
    rounded = halves + 1;
    rounded -= halves;
  });
  CHECK(values_of(wrapped) == std::vector<std::int8_t>{-28, 28});
  CHECK(values_of(perch::element_cast<float>(rounded)) == std::vector<float>{0, 1});
}

TEST_CASE("an update shares a kernel with its reductions and the arithmetic on them") {
  for (const device place : kernel_devices()) {
    for (const size_t size : {size_t{77}, size_t{300'001}}) {
      const host<double> a = whole_numbers<double>(size);
      vector<double> x = to_vector(a, place);
      scalar<double> spread(0, place);
      scalar<double> length(0, place);
      const counter counted(place);
      fuse([&] {
        x = 3.0 * x + 1.0;
        spread = max(x) - min(x) + sum(x);
        length = norm_2(x);
      });
      CHECK(counted.launches() <= (size == 77 ? 1 : 2));
      const host<double> updated = 3 * a.array() + 1;
      CHECK(equals(x, updated));
      CHECK(spread == updated.maxCoeff() - updated.minCoeff() + updated.sum());
      CHECK(double{length} == doctest::Approx(updated.norm()).epsilon(1e-15));
    }
  }
}

TEST_CASE("a fused norm neither overflows nor underflows, and extremes pass NaN on") {
  vector<float> x(2);
  const vector<float> sides = vector_of<float>({3, 4});
  scalar<float> result(0);
  for (const float scale : {0x1p100f, 0x1p-100f, 1.f}) {
    fuse([&] {
      x = scale * sides;
      result = norm_2(x);
    });
    CHECK(result == 5 * scale);
  }
  x(1) = not_a_number<float>;
  fuse([&] {
    x += sides;
    result = max(x);
  });
  CHECK(std::isnan(float{result}));
}

TEST_CASE("an iteration of textbook CG takes few kernels, on a dense or a sparse matrix") {
  for (const device place : kernel_devices()) {
    const auto check = [&](const auto& A) {
      const vector<double> b = to_vector(random_host<double>(60), place);
      textbook_cg method(A, b);
      const counter counted(place);
      for (int iteration = 0; iteration < 30; ++iteration) {
        fuse([&] { method.iterate(); });
      }
      CHECK(counted.launches() <= 30 * 3);
      CHECK(double{norm_2(prod(A, method.x) - b)} < 1e-13);
    };
    perch::compressed_matrix<double> A(place);
    perch::copy(diffusion_on_a_line(60), A);
    check(A);
    check(matrix<double>(prod(A, matrix<double>(perch::identity_matrix<double>(60), place))));
  }
}

TEST_CASE("softmax is one kernel, for rows of any length") {
  for (const device place : kernel_devices()) {
    for (const auto& [rows, cols] : {std::pair<size_t, size_t>{301, 3}, {9, 1000}, {300, 9001}}) {
      const host<float> a = 4 * random_host<float>(rows, cols);
      const matrix<float> A = to_matrix(a, place);
      matrix<float> P(rows, cols, place);
      const counter counted(place);
      fuse([&] { softmax(A, P); });
      CHECK(counted.launches() == 1);
      check_softmax(P, a);
    }
  }
}

TEST_CASE("each fused statement runs on the device of its left side") {
  const device near = fresh_discrete_device(0);
  const device far = fresh_discrete_device(1);
  vector<int> x = vector_of<int>({1, 2}, near);
  vector<int> y = vector_of<int>({0, 0}, far);
  const counter on_near(near);
  const counter on_far(far);
  fuse([&] {
    x += x;
    y = x + x;
    x += y;
  });
  CHECK(on_near.launches() == 2);
  CHECK(on_far.launches() == 1);
  CHECK(y.device() == far);
  CHECK(values_of(x) == std::vector{6, 12});
}

TEST_CASE("whatever needs the host first runs what was gathered") {
  vector<double> x = vector_of<double>({1, 2});
  vector<double> y(2);
  matrix<double> A(2, 2);
  fuse([&] {
    x += x;
    CHECK(x(1) == 4);
    x += x;
    x(0) = 16;
    A = diag(x);
    y = solve(A, x + x);
    x += y;
    perch::copy(std::vector<double>{5, 6}, y);
    x.migrate(real_device(1));
    x += y;
  });
  CHECK(values_of(x) == std::vector<double>{23, 16});
}

TEST_CASE("scopes nest, gather only their own thread, and run what came before a throw") {
  vector<int> x = vector_of<int>({1, 2});
  vector<int> other = vector_of<int>({1, 2});
  const counter counted;
  CHECK(throws<perch::shape_error>([&] {
    fuse([&] {
      x += x;
      fuse([&] { x += x; });
      CHECK(counted.launches() == 0);
      std::async(std::launch::async, [&] { other += other; }).get();
      CHECK(counted.launches() == 1);
      x += perch::one_vector<int>(3);
      x += x;
    });
  }));
  CHECK(counted.launches() == 2);
  CHECK(values_of(x) == std::vector{4, 8});
}

TEST_CASE("containers may be made, swapped, reshaped and destroyed inside a scope") {
  vector<int> x = vector_of<int>({1, 2});
  vector<int> y = vector_of<int>({10, 20});
  vector<int> made;
  fuse([&] {
    x += y;
    swap(x, y);
    {
      vector<int> copied(x);
      copied += y;
      made = std::move(copied);
    }
    y.resize(3);
    y += 1;
  });
  CHECK(values_of(x) == std::vector{10, 20});
  CHECK(values_of(y) == std::vector{12, 23, 1});
  CHECK(values_of(made) == std::vector{21, 42});
}

TEST_CASE("a scope that recurs builds nothing more") {
  const device place = fresh_device();
  vector<std::uint32_t> x(1000, place);
  const auto count_up = [&] {
    for (std::uint32_t turn = 1; turn <= 3; ++turn) {
      const vector<std::uint32_t> next = x + turn;
      x = next + 0U;
    }
  };
  fuse(count_up);
  const counter counted(place);
  for (int turn = 0; turn < 100; ++turn) {
    fuse(count_up);
  }
  CHECK(counted.launches() == 100);
  CHECK(counted.builds() == 0);
  CHECK(x(999) == 606);
}

TEST_CASE("a long loop in one scope runs as it goes") {
  vector<std::uint32_t> x(10);
  vector<std::uint32_t> y(10);
  const counter counted;
  fuse([&] {
    for (int turn = 0; turn < 1000; ++turn) {
      y = reverse(x) + 1U;
      x = reverse(y) + 1U;
    }
    CHECK(counted.launches() > 1000);
  });
  CHECK(x(0) == 2000);
}

TEST_CASE("a remembered plan takes new numbers, and tells containers that overlap from others") {
  vector<int> x = vector_of<int>({1, 2, 3});
  vector<int> y = vector_of<int>({1, 2, 3});
  const auto shift = [](vector<int>& to, const vector<int>& from, int factor) {
    project(to, range(1, 3)) = factor * project(from, range(0, 2));
  };
  for (int factor = 2; factor <= 5; ++factor) {
    shift(y, x, factor);
    CHECK(values_of(y) == std::vector{1, factor, 2 * factor});
    fuse([&] { shift(y, x, -factor); });
    CHECK(values_of(y) == std::vector{1, -factor, -2 * factor});
  }
  shift(x, x, 10);
  CHECK(values_of(x) == std::vector{1, 10, 20});
  fuse([&] { shift(x, x, 10); });
  CHECK(values_of(x) == std::vector{1, 10, 100});
}

TEST_CASE("explain says which statements share a kernel, and why the next does not") {
  vector<float> x(8);
  vector<float> y(8);
  const counter counted;
  const perch::explanation steps = perch::explain([&] {
    x += 1.f;
    x *= 2.f;
    y = reverse(x);
  });
  CHECK(counted.launches() == 0);
  REQUIRE(steps.kernels.size() == 2);
  CHECK(steps.kernels[0].statements == std::vector<size_t>{0, 1});
  CHECK(steps.kernels[1].apart_because == "it reads elements that other work-items write");
  std::ostringstream text;
  text << steps;
  CHECK(text.str().find(steps.kernels[1].apart_because) != std::string::npos);
}

TEST_SUITE_END();
}  // namespace test
