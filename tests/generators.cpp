#include "support.hpp"

namespace test {
TEST_SUITE_BEGIN("generators");

TEST_CASE("generators have their values, and take no memory") {
  using list = std::vector<float>;
  vector<float> x(3);
  const counter counted;
  x = perch::zero_vector<float>(3) + perch::scalar_vector<float>(3, 10) +
      perch::unit_vector<float>(3, 1) + perch::iota<float>(3, 100, 100);
  CHECK(counted.launches() == 1);
  CHECK(counted.allocations() == 0);
  CHECK(values_of(x) == list{110, 211, 310});
  CHECK(values_of(perch::identity_matrix<float>(2, 3) + perch::zero_matrix<float>(2, 3)) ==
        list{1, 0, 0, 0, 1, 0});
  CHECK(values_of(perch::iota<int>(3)) == std::vector{0, 1, 2});
  CHECK(throws<perch::shape_error>([] { perch::unit_vector<float>(3, 3); }, {"index 3"}));
  CHECK(
      throws<perch::shape_error>([&] { x = perch::zero_vector<float>(4); }, {"size 4", "size 3"}));
}

TEST_CASE("vectors broadcast along rows and columns, and make diagonals") {
  using list = std::vector<float>;
  for (const device place : kernel_devices()) {
    const vector<float> u = vector_of<float>({1, 2}, place);
    const vector<float> v = vector_of<float>({10, 20, 30}, place);
    CHECK(values_of(as_columns(u) + as_rows(v)) == list{11, 21, 31, 12, 22, 32});
    CHECK(values_of(trans(outer_prod(u, v))) == list{10, 20, 20, 40, 30, 60});
    CHECK(values_of(as_rows(u, 2)) == list{1, 2, 1, 2});
    CHECK(values_of(diag(u, 1)) == list{0, 1, 0, 0, 0, 2, 0, 0, 0});
    CHECK(values_of(diag(-u, -1)) == list{0, 0, 0, -1, 0, 0, 0, -2, 0});
    CHECK(throws<perch::shape_error>([&] { (void)sum(as_rows(u)); }, {"Nx2", "repeats"}));
    CHECK(throws<perch::shape_error>([&] { (void)sum(matrix<float>(2, 3) + as_rows(u)); },
                                     {"2x3", "Nx2"}));
  }
}

TEST_CASE("gather and scatter move elements by checked indices") {
  using list = std::vector<float>;
  for (const device place : kernel_devices()) {
    vector<float> x = vector_of<float>({10, 20, 30}, place);
    vector<int> indices = vector_of<int>({2, 0, 1}, place);
    x = gather(x, indices);
    CHECK(values_of(x) == list{30, 10, 20});
    scatter(x + 1, indices, x);
    CHECK(values_of(x) == list{11, 21, 31});

    vector<float> y(3, place);
    const counter counted(place);
    y = 2 * gather(x, indices);
    CHECK(counted.launches() == 1);
    CHECK(values_of(gather(-x, indices / 2)) == list{-21, -11, -11});

    indices(1) = 3;
    CHECK(throws<perch::shape_error>([&] { y = gather(x, indices); }, {"index 3", "size 3"}));
    CHECK(throws<perch::shape_error>([&] { scatter(x, -indices, y); }, {"index -1"}));
    CHECK(throws<perch::shape_error>([&] { scatter(x, project(indices, range(0, 1)), y); },
                                     {"1 indices"}));
    CHECK(values_of(y) == list{62, 22, 42});
  }
}

TEST_CASE("random numbers depend on the seed and the index alone") {
  // The first word of Philox-4x32-10 for a zero key and counter, as its authors publish it.
  CHECK(fetch(perch::random_uniform<float>(1, 0))(0) ==
        static_cast<float>(0x6627e8d5U >> 8) * 0x1p-24F);
  const host<double> stream = fetch(perch::random_uniform<double>(35, 7));
  for (const device place : kernel_devices()) {
    const matrix<double, column_major> a(perch::random_uniform<double>(5, 7, 7), place);
    CHECK(equals(a, stream.reshaped(7, 5).transpose()));
  }
  CHECK(!equals(perch::random_uniform<double>(35, 8), stream));
}

TEST_CASE("random numbers have the moments of their distributions") {
  constexpr size_t size = 1'000'000;
  const float five_errors = 5 / std::sqrt(static_cast<float>(size));
  const vector<float> uniform = perch::random_uniform<float>(size, 1);
  CHECK(min(uniform) >= 0);
  CHECK(max(uniform) < 1);
  CHECK(std::abs(mean(uniform) - 0.5F) < five_errors * std::sqrt(1.F / 12));
  const perch::half largest = max(vector<perch::half>(perch::random_uniform<perch::half>(size, 1)));
  CHECK(largest < 1);

  const vector<float> normal(perch::random_normal<float>(size, 2), kernel_devices().front());
  const vector<float> again(perch::random_normal<float>(size, 2), kernel_devices().back());
  CHECK(std::abs(mean(normal)) < five_errors);
  CHECK(std::abs(mean(element_prod(normal, normal)) - 1) < five_errors * std::sqrt(2.F));
  CHECK(norm_inf(normal - again) <= 16 * 0x1p-23F * norm_inf(normal));
}

TEST_SUITE_END();
}  // namespace test
