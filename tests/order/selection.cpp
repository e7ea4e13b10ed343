#include <climits>
#include <complex>

#include "order_support.hpp"

namespace test {
TEST_SUITE_BEGIN("selection");

std::vector<int> numbers_below(size_t bound, size_t size) {
  std::vector<int> numbers(size);
  std::ranges::generate(numbers, [&] { return static_cast<int>(between(0, bound - 1)); });
  return numbers;
}

TEST_CASE("whole rows are gathered and scattered, within the kernel beside them") {
  const host<float> a = whole_numbers<float>(50, 37);
  const std::vector<int> rows = numbers_below(50, 70);
  const std::vector<int> distinct{7, 0, 49};
  for (const device place : kernel_devices()) {
    matrix<float> A = to_matrix(a, place);
    const vector<int> indices = vector_of(rows, place);
    matrix<float, column_major> B = gather(A, indices);
    CHECK(equals(B, a(rows, Eigen::all)));

    host<float> expected = a;
    expected(distinct, Eigen::all) = 2 * fetch(B).topRows(3);
    const vector<int> targets = vector_of(distinct, place);
    scatter(2 * project(B, range(0, 3), range(0, 37)), targets, A);
    CHECK(equals(A, expected));

    const counter counted(place);
    B = gather(A, indices);
    scatter(2 * project(B, range(0, 3), range(0, 37)), targets, A);
    CHECK(counted.launches() == 2);
  }
}

TEST_CASE("rows are read before they are overwritten, also on another device" * needs_thorough()) {
  matrix<int> A({{1, 2}, {3, 4}, {5, 6}}, discrete_device(0));
  const vector<int> order({2, 0, 1}, discrete_device(0));
  A = gather(A, order);
  CHECK(values_of(A) == std::vector{5, 6, 1, 2, 3, 4});
  scatter(A, order, A);
  CHECK(values_of(A) == std::vector{1, 2, 3, 4, 5, 6});
  const matrix<int> right(reverse(gather(project(A, range(0, 3), range(1, 2)), order)),
                          discrete_device(1));
  CHECK(values_of(right) == std::vector{4, 2, 6});
}

TEST_CASE("the indices of a sort gather along rows, with no check to wait for") {
  const matrix<float> keys{{3, 1, 2}, {0, 5, 4}};
  const matrix<float> A{{10, 20, 30}, {40, 50, 60}};
  const counter counted;
  const matrix<float> B = gather(A, argsort(keys, each_row), each_row);
  CHECK(counted.launches() == 2);
  CHECK(values_of(B) == std::vector<float>{20, 30, 10, 40, 60, 50});
}

TEST_CASE("rows that do not fit are refused") {
  using perch::shape_error;
  matrix<float> A(3, 2);
  matrix<float> B;
  const vector<int> rows{0, 3};
  CHECK(throws<shape_error>([&] { B = gather(A, rows); }, {"index 3", "matrix"}));
  CHECK(throws<shape_error>([&] { scatter(matrix<float>(2, 2), rows, A); }, {"index 3"}));
  CHECK(throws<shape_error>([&] { scatter(matrix<float>(2, 3), rows, A); }, {"2x3", "3x2"}));
  CHECK(throws<shape_error>([&] { B = gather(A, matrix<int>(2, 2), each_row); }, {"3", "2"}));
  CHECK(throws<shape_error>([&] { B = gather(A, argsort(vector<float>(4))); }, {"index 3"}));
}

TEST_CASE("rows are summed by label, however the labels are spread") {
  for (const device place : kernel_devices()) {
    for (const int count : {1, 7, 3000}) {
      const host<float> a = whole_numbers<float>(4500, 19);
      std::vector<int> labels = numbers_below(count, 4500);
      std::fill_n(labels.begin() + 100, 2100, count / 2);
      host<float> expected = host<float>::Zero(count + 1, 19);
      for (Eigen::Index i = 0; i < a.rows(); ++i) {
        expected.row(labels[i]) -= a.row(i);
      }
      CHECK(equals(sum_by_label(-to_matrix(a, place), vector_of(labels, place), count + 1),
                   expected));
    }
  }
}

TEST_CASE("labels are counted and checked") {
  using perch::shape_error;
  const vector<int> labels{2, 0, 2, 2};
  const vector<float> x(4);
  vector<float> sums;
  CHECK(values_of(bincount(labels, 4)) == index_list{1, 0, 3, 0});
  CHECK(values_of(bincount(vector<int>(0), 2)) == index_list{0, 0});
  CHECK(throws<shape_error>([&] { sums = sum_by_label(x, labels, 2); }, {"index 2", "count is 2"}));
  CHECK(throws<shape_error>([&] { sums = sum_by_label(x, vector<int>{0, -1, 0, 0}, 2); }, {"-1"}));
  CHECK(throws<shape_error>([&] { sums = sum_by_label(x, vector<int>(3), 2); }, {"4", "3 labels"}));
}

TEST_CASE("sums by label are accurate, and the same on every device" * needs_thorough()) {
  using complex = std::complex<float>;
  const host<complex> x = random_host<complex>(2000000).array() + complex(1, 1);
  const std::vector<int> labels = numbers_below(2, x.size());
  host<std::complex<double>> exact = host<std::complex<double>>::Zero(2, 1);
  for (Eigen::Index i = 0; i < x.size(); ++i) {
    exact(labels[i]) += x(i);
  }
  const auto sums_on = [&](device place) {
    return fetch(sum_by_label(to_vector(x, place), vector_of(labels, place), 2));
  };
  const host<complex> sums = sums_on(kernel_devices().front());
  CHECK(sums == sums_on(kernel_devices().back()));
  CHECK((sums.cast<std::complex<double>>() - exact).norm() < 8 * 0x1p-23 * exact.norm());
}

TEST_CASE("a mask selects elements and rows, within the kernel beside it") {
  for (const device place : kernel_devices()) {
    const host<float> a = whole_numbers<float>(9001, 5);
    const matrix<float> A = to_matrix(a, place);
    std::vector<Eigen::Index> rows;
    for (Eigen::Index i = 0; i < a.rows(); ++i) {
      if (a(i, 0) > 0) {
        rows.push_back(i);
      }
    }
    const auto chosen = compress(column(A, 0) > 0, 2 * A);
    matrix<float> B(rows.size(), 5, place);
    const counter counted(place);
    B = chosen + 1;
    CHECK(counted.launches() == 1);
    CHECK(equals(B, (2 * a(rows, Eigen::all).array() + 1).matrix()));
    if (!is_thorough()) {
      continue;
    }
    CHECK(equals(matrix<float, column_major>(chosen), 2 * a(rows, Eigen::all)));

    const auto part = project(A, range(0, 9001), range(1, 5));
    std::vector<float> elements = values_of(part);
    std::erase(elements, 0);
    CHECK((values_of(compress(part, part)) == elements));
  }
}

TEST_CASE("a mask is read when it is given, and must fit") {
  vector<float> x{0, not_a_number<float>, 0, 5};
  const auto indices = nonzero(x);
  x.clear();
  CHECK(values_of(indices) == index_list{1, 3});
  CHECK(vector<float>(compress(x, x)).empty());
  CHECK(vector<std::uint64_t>(nonzero(vector<float>(0))).empty());
  CHECK(matrix<float>(compress(x, matrix<float>(4, 2))).size2() == 2);
  CHECK(throws<perch::shape_error>([&] { (void)compress(x, matrix<float>(3, 4)); },
                                   {"3x4", "size 4"}));
}

TEST_CASE("a recording sorts and selects what the containers hold at each call" *
          needs_thorough()) {
  for (const device place : kernel_devices()) {
    vector<float> x({3, 1, 2, 5}, place);
    vector<float> best(2, place);
    vector<float> sums(2, place);
    vector<int> indices(2, place);
    vector<int> labels({0, 1, 1, 0}, place);
    const auto statements = [&] {
      x = median(x) - x;
      top_k(x, 2, best, indices);
      best += gather(x, indices);
      sums = sum_by_label(sort(x), labels, 2);
    };
    const auto step = perch::record(statements);
    step();
    CHECK(values_of(indices) == std::vector{1, 2});
    CHECK(values_of(best) == std::vector<float>{3, 1});
    CHECK(values_of(sums) == std::vector<float>{-1, 0});
    step();
    CHECK(values_of(indices) == std::vector{3, 0});
    CHECK(values_of(best) == std::vector<float>{5, 1});
    CHECK(values_of(sums) == std::vector<float>{1, 0});
    perch::fuse(statements);
    CHECK(values_of(best) == std::vector<float>{3, 1});
    CHECK(values_of(sums) == std::vector<float>{-1, 0});

    CHECK(throws<perch::error>([&] { (void)perch::record([&] { best = compress(x > 0, x); }); },
                               {"record"}));
    perch::fuse([&] {
      x = -x;
      best = compress(x > 0, x);
    });
    CHECK(values_of(best) == std::vector<float>{0.5, 2.5});
    labels(1) = 2;
    CHECK(throws<perch::shape_error>([&] { step(); }, {"index 2"}));
  }
}

TEST_CASE("masks of different types combine") {
  const vector<float> x{1, 0, 0.5, 0};
  const vector<std::int64_t> n{std::int64_t{1} << 40, 1, 0, 0};
  CHECK(values_of(2 * (x && n) + (x || n)) == std::vector<float>{3, 1, 1, 0});
}

TEST_CASE("remainders take the sign of the dividend or of the divisor, and never trap") {
  vector<int> a{7, -7, 7, -7, 6, 5, INT_MIN, INT_MIN};
  const vector<int> b{3, 3, -3, -3, -3, 0, -1, INT_MAX};
  CHECK(values_of(element_mod(a, b)) == std::vector{1, 2, -2, -1, 0, 0, 0, INT_MAX - 1});
  a %= b;
  CHECK(values_of(a) == std::vector{1, -1, 1, -1, 0, 0, 0, -1});
  CHECK(values_of(vector<std::uint64_t>{UINT64_MAX, 5} % UINT64_MAX) == index_list{0, 5});
  CHECK(values_of(element_mod(vector<float>{-0.5, 4.5}, 2)) == std::vector<float>{1.5, 0.5});
}

TEST_CASE("numbers in braces are elements") {
  CHECK(values_of(vector<float>{1, 2.5, -3}) == std::vector<float>{1, 2.5, -3});
  CHECK(values_of(vector<float>{2.0}) == std::vector<float>{2});
  using complex = std::complex<double>;
  CHECK(values_of(vector<complex>{1, complex(2, 3)}) == std::vector<complex>{1, {2, 3}});
  CHECK(values_of(matrix<int>{{1, 2, 3}, {4, 5, 6}}) == std::vector{1, 2, 3, 4, 5, 6});
  CHECK(values_of(matrix<int, column_major>{{1, 2}, {3, 4}}) == std::vector{1, 3, 2, 4});
  CHECK(matrix<perch::half>{{1}, {2.5}, {3}}.size1() == 3);
  CHECK(throws<perch::shape_error>([] { matrix<int>{{1, 2}, {3}}; }, {"row 1", "row 0 has 2"}));
  CHECK(throws<perch::error>([] { vector<std::uint8_t>{1, -1}; }, {"-1", "out of range"}));

  vector<int> x(discrete_device(1));
  matrix<int> A(2, 1, discrete_device(1));
  x = {5};
  A = {{1}, {2}};
  CHECK(values_of(x) == std::vector{5});
  CHECK(values_of(A) == std::vector{1, 2});
  CHECK(x.device() == discrete_device(1));
  CHECK(A.device() == discrete_device(1));
}

TEST_CASE("sizes in braces stay sizes") {
  const size_t n = 1000;
  CHECK(vector<float>{n}.size() == n);
  CHECK(vector<std::int8_t>{n}.size() == n);
  CHECK(values_of(vector<size_t>{2}) == std::vector<size_t>{0, 0});
  CHECK(vector<int>{3, discrete_device(0)}.size() == 3);
  CHECK(matrix<size_t>{n, 2}.size1() == n);
  CHECK(matrix<int>{3, 2, discrete_device(0)}.size2() == 2);

  vector<float> x(3, discrete_device(0));
  matrix<float> A;
  x = {};
  A = {4, 5};
  CHECK(x.device() == perch::default_device());
  CHECK(A.size() == 20);
}

TEST_SUITE_END();
}  // namespace test
