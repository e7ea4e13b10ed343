#include "support.hpp"

#include <array>
#include <iomanip>
#include <list>
#include <span>
#include <sstream>

namespace test {
TEST_SUITE_BEGIN("containers");

TEST_CASE("new containers are zero, even in reused memory") {
  const device place = real_device(1);
  {
    const matrix<float> dirty(perch::scalar_matrix<float>(5, 7, 9), place);
  }
  const matrix<float> a(5, 7, place);
  CHECK(a.size1() == 5);
  CHECK(a.size2() == 7);
  CHECK(a.device() == place);
  CHECK(equals(a, host<float>::Zero(5, 7)));
  CHECK(equals(vector<double>(3), host<double>::Zero(3, 1)));
  CHECK(scalar<float>(place) == 0);
  CHECK(scalar<float>() == 0);
  CHECK(vector<float>(3).device() == perch::default_device());
}

TEST_CASE("flat copies follow the layout and show no padding") {
  const std::array<float, 6> values{1, 2, 3, 4, 5, 6};
  matrix<float> by_rows(2, 3);
  matrix<float, column_major> by_columns(2, 3);
  perch::copy(values, by_rows);
  perch::copy(std::span(values), by_columns);
  CHECK(by_rows(0, 1) == 2);
  CHECK(by_columns(0, 1) == 3);
  std::vector<float> back(6);
  perch::copy(by_columns, std::span(back));
  CHECK(back == std::vector<float>{1, 2, 3, 4, 5, 6});
}

TEST_CASE_TEMPLATE("nested vectors and Eigen types copy both ways", Layout, row_major,
                   column_major) {
  const std::vector<std::vector<double>> rows{{1, 2, 3}, {4, 5, 6}};
  matrix<double, Layout> a;
  perch::copy(rows, a);
  CHECK(a(1, 0) == 4);
  std::vector<std::vector<double>> back(2, std::vector<double>(3));
  perch::copy(a, back);
  CHECK(back == rows);

  Eigen::MatrixXd big = Eigen::MatrixXd::Zero(4, 4);
  perch::copy(a, big.block(1, 0, 2, 3));
  CHECK(big(2, 2) == 6);
  perch::copy(2 * big.block(1, 0, 2, 3), a);
  CHECK(a(1, 2) == 12);

  Eigen::RowVectorXd line(3);
  perch::copy(row(a, 0), line);
  CHECK(line == Eigen::RowVector3d(2, 4, 6));
}

TEST_CASE("a copy of the wrong size is refused, and changes nothing") {
  vector<float> x = vector_of<float>({1, 2, 3});
  matrix<float> a(2, 2);
  std::vector<float> two(2);
  CHECK(throws<perch::shape_error>([&] { perch::copy(two, x); }, {"2", "3"}));
  CHECK(throws<perch::shape_error>([&] { perch::copy(x, two); }, {"2", "3"}));
  CHECK(throws<perch::shape_error>([&] { perch::copy(two, a); }, {"2x2"}));
  CHECK(throws<perch::shape_error>(
      [&] { perch::copy(std::vector<std::vector<float>>{{1, 2}, {3}}, a); }, {"row 1"}));
  CHECK(
      throws<perch::shape_error>([&] { perch::copy(host<float>::Zero(1, 4), a); }, {"1x4", "2x2"}));
  CHECK(values_of(x) == std::vector<float>{1, 2, 3});
}

TEST_CASE("iterators copy parts of a vector") {
  vector<int> x(5);
  const std::list<int> source{7, 8};
  CHECK(perch::copy(source.begin(), source.end(), x.begin() + 2) == x.begin() + 4);
  perch::copy(x.begin() + 2, x.end(), x.begin() + 1);
  std::vector<int> back;
  perch::copy(x.begin(), x.end() - 1, std::back_inserter(back));
  CHECK(back == std::vector{0, 7, 8, 0});
  CHECK(*(x.begin() + 1) == 7);
  CHECK(
      throws<perch::shape_error>([&] { perch::copy(source.begin(), source.end(), x.end() - 1); }));
}

TEST_CASE("elements can be read and written one by one") {
  matrix<double, column_major> a(2, 3, discrete_device(0));
  a(1, 2) = 5;
  a(1, 2) += 1;
  a(0, 0) = a(1, 2);
  a(0, 0) /= 2;
  CHECK(values_of(a) == std::vector<double>{3, 0, 0, 0, 0, 6});
  vector<double> x(2);
  x[1] = 4;
  x /= x(1);
  CHECK(std::as_const(x)[1] == 1);
  CHECK(throws<perch::shape_error>([&] { a(2, 0) = 1; }, {"(2, 0)", "2x3"}));
  CHECK(throws<perch::shape_error>([&] { x[2] = 1; }, {"index 2", "size 2"}));
}

TEST_CASE("printing uses ViennaCL's format") {
  matrix<float, column_major> a;
  perch::copy(std::vector<std::vector<float>>{{1, 2}, {3, 4.5F}}, a);
  std::ostringstream out;
  out << a << ' ' << 2 * row(a, 0) << ' ' << sum(a) << ' ' << a(1, 1) << ' ' << std::setw(2)
      << vector_of<std::int8_t>({65, 1}) << ' ' << vector<float>();
  CHECK(out.str() == "[2,2]((1,2),(3,4.5)) [2](2,4) 10.5 4.5 [2](65, 1) [0]()");
}

TEST_CASE("assignment and copying keep the left side's device") {
  const vector<float> x = vector_of<float>({1, 2}, real_device(1));
  vector<float> y(2, real_device(2));
  y = x + x;
  CHECK(y.device() == real_device(2));
  vector<float> longer(5, real_device(2));
  longer = x;
  CHECK(longer.device() == real_device(2));
  CHECK(values_of(longer) == std::vector<float>{1, 2});

  vector<float> twin = x;
  twin *= 3;
  CHECK(twin.device() == real_device(1));
  CHECK(x(0) == 1);
}

TEST_CASE("moves and swaps take storage, shape and device") {
  static_assert(std::is_nothrow_move_constructible_v<matrix<float>>);
  static_assert(std::is_nothrow_move_assignable_v<vector<double>>);
  vector<float> x = vector_of<float>({1, 2}, real_device(1));
  vector<float> y(3, real_device(2));
  const counter on_first(real_device(1));
  swap(x, y);
  CHECK(y.device() == real_device(1));
  CHECK(x.size() == 3);
  x = std::move(y);
  CHECK(x.device() == real_device(1));
  CHECK(on_first.launches() == 0);

  y = 2 * x;  // NOLINT(bugprone-use-after-move): it is unbound, and binds again.
  CHECK(values_of(y) == std::vector<float>{2, 4});
}

TEST_CASE("an unbound container takes its first shape and the leftmost device") {
  const matrix<float> a(2, 3, real_device(1));
  const matrix<float> b(2, 3, real_device(2));
  const scalar<float> factor(2, real_device(0));
  matrix<float> c = factor * b + a;
  CHECK(c.device() == real_device(2));
  CHECK(throws<perch::shape_error>([&] { c = trans(a); }, {"3x2", "2x3"}));

  matrix<float> placed(real_device(0));
  placed = trans(a);
  CHECK(placed.device() == real_device(0));
  CHECK(placed.size1() == 3);
  CHECK(matrix<float>(a + a, real_device(2)).device() == real_device(2));
  CHECK(matrix<float>(perch::identity_matrix<float>(2)).device() == perch::default_device());

  matrix<float, column_major> other_layout(1, 1, real_device(0));
  other_layout = a;
  CHECK(other_layout.size2() == 3);
}

TEST_CASE("a refused first assignment leaves a container unbound") {
  const vector<float> two(2);
  const vector<float> three(3);
  vector<float> x;
  CHECK(throws<perch::shape_error>([&] { x = two + three; }, {"size 2", "size 3"}));
  x = -three;
  CHECK(x.size() == 3);
}

TEST_CASE("expressions are lazy, cannot dangle, and follow their storage") {
  vector<float> x = vector_of<float>({1, 2});
  const auto twice = [&] { return x + vector_of<float>({10, 20}); }();
  const auto first = project(x, range(0, 1));
  x *= 2;
  vector<float> moved = std::move(x);
  moved.migrate(real_device(1));
  CHECK(values_of(twice) == std::vector<float>{12, 24});
  CHECK(first.device() == real_device(1));
  CHECK(twice.size() == 2);

  const vector<float> longer(3);
  moved = longer;
  moved(0) = 5;
  CHECK(first(0) == 2);
}

TEST_CASE("resize keeps the common corner") {
  matrix<int, column_major> a(real_device(1));
  perch::copy(std::vector<std::vector<int>>{{1, 2}, {3, 4}}, a);
  a.resize(1, 3);
  CHECK(values_of(a) == std::vector{1, 2, 0});
  CHECK(a.device() == real_device(1));
  vector<int> x = vector_of<int>({1, 2});
  x.resize(2, false);
  CHECK(values_of(x) == std::vector{0, 0});
}

TEST_CASE("empty containers take part like any") {
  const matrix<float> none(0, 4, real_device(1));
  matrix<float> copy = none;
  copy = 2 * none;
  copy.migrate(discrete_device(0));
  std::vector<float> nothing;
  perch::copy(copy, nothing);
  perch::copy(nothing, copy);
  CHECK(copy.size2() == 4);
  CHECK(sum(none) == 0);
  CHECK(norm_frobenius(none) == 0);
  CHECK(norm_inf(vector<float>()) == 0);

  matrix<float> square = perch::scalar_matrix<float>(4, 4, not_a_number<float>);
  square = prod(trans(none), none);
  CHECK(equals(square, host<float>::Zero(4, 4)));
  CHECK(equals(prod(vector<float>(0), none), host<float>::Zero(4, 1)));
  CHECK(matrix<float>(prod(none, square)).size1() == 0);
}

TEST_CASE("sizes that overflow or exceed the device are refused") {
  CHECK(throws<perch::shape_error>([] { matrix<double>(size_t{1} << 32, size_t{1} << 32); },
                                   {"overflows"}));
  CHECK(throws<perch::shape_error>([] { vector<float>(static_cast<size_t>(-1)); }, {"overflows"}));
  const auto limit = std::to_string(context_of(real_device(0)).link.can.buffer_bytes);
  CHECK(throws<perch::out_of_memory>([] { vector<float>(size_t{1} << 45, real_device(0)); },
                                     {limit}));
}

TEST_CASE("double is refused on a device without it") {
  const device poor = simulated(real_device(0), [](auto& can) { can.has_double = false; });
  CHECK(throws<perch::device_error>([&] { vector<double>(1, poor); }, {"double", poor.name()}));
  vector<double> rich(1);
  CHECK(throws<perch::device_error>([&] { rich.migrate(poor); }, {"double"}));
  vector<float> x = vector_of<float>({1}, poor);
  CHECK(throws<perch::device_error>([&] { x = perch::element_cast<float>(rich); }, {"double"}));
  CHECK(x(0) == 1);
}

TEST_CASE("scalars work on the device and on the host") {
  scalar<double> s = 3;
  const vector<double> x = vector_of<double>({3, 4});
  const auto norm = norm_2(x);
  s = s * norm - 1;
  s += 1;
  CHECK(s == 15);
  CHECK(s / norm > 2.9);
  CHECK(std::sqrt(s + 1) == 4);

  const counter counted;
  const vector<double> unit = x * (s / norm);
  CHECK(counted.downloaded() == 0);
  CHECK(values_of(unit) == std::vector<double>{9, 12});
}

TEST_SUITE_END();
}  // namespace test
