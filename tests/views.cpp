#include "support.hpp"

namespace test {
TEST_SUITE_BEGIN("views");

using Eigen::seqN;

TEST_CASE_TEMPLATE("views nest, and read and write only their elements", Layout, row_major,
                   column_major) {
  for (const device place : kernel_devices()) {
    host<float> expected = whole_numbers<float>(12, 15);
    matrix<float, Layout> a = to_matrix<Layout>(expected, place);
    const auto outer = project(a, slice(1, 2, 5), range(2, 14));
    const auto inner = project(outer, range(1, 4), slice(1, 3, 4));
    auto seen = expected(seqN(3, 3, 2), seqN(3, 4, 3));
    CHECK(equals(inner, seen));
    CHECK(inner(2, 1) == seen(2, 1));

    const host<float> fresh = whole_numbers<float>(3, 4);
    perch::copy(fresh, inner);
    seen = fresh;
    row(inner, 1) *= 2;
    expected(5, seqN(3, 4, 3)) *= 2;
    column(a, 0) = column(a, 14) - 1;
    expected.col(0) = expected.col(14).array() - 1;
    diag(a, 4).clear();
    expected.diagonal(4).setZero();
    CHECK(equals(a, expected));
    CHECK(equals(diag(a, -9), expected.diagonal(-9)));
    CHECK(equals(project(diag(a), slice(1, 5, 3)), expected.diagonal()(seqN(1, 3, 5))));
  }
}

TEST_CASE("large views with gaps are read in parts") {
  constexpr size_t size = 9'000'001;
  const vector<int> x(perch::iota<int>(size), discrete_device(0));
  std::vector<int> expected(size / 3);
  perch::copy(perch::iota<int>(size / 3, 1, 3), expected);
  CHECK(values_of(project(x, slice(1, 3, size / 3))) == expected);
}

TEST_CASE("an outer product in every second column leaves the rest untouched") {
  host<float> expected = random_host<float>(32, 32);
  const host<float> u = whole_numbers<float>(16);
  matrix<float> a = to_matrix(expected);
  project(a, range(0, 16), slice(0, 2, 16)) = outer_prod(to_vector(u), to_vector(u));
  expected(seqN(0, 16), seqN(0, 16, 2)) = u * u.transpose();
  CHECK(equals(a, expected));
}

TEST_CASE("assigning one view to another writes elements") {
  vector<float> x = vector_of<float>({1, 2, 3, 4});
  perch::vector_range<vector<float>> front(x, range(0, 2));
  const perch::vector_slice<const vector<float>> odd(x, slice(1, 2, 2));
  front = odd;
  CHECK(values_of(x) == std::vector<float>{2, 4, 3, 4});
  front = project(x, range(2, 4));
  CHECK(values_of(x) == std::vector<float>{3, 4, 3, 4});
  CHECK(throws<perch::shape_error>([&] { front = x; }, {"size 4", "size 2"}));
}

TEST_CASE("views of const containers are read-only") {
  using constant = decltype(row(std::declval<const matrix<float>&>(), 0));
  static_assert(!perch::writable_operand<constant>);
  static_assert(!perch::writable_operand<decltype(project(std::declval<constant>(), range()))>);
  static_assert(!std::is_constructible_v<perch::vector_view<float>, const vector<float>&>);
  static_assert(!perch::writable_operand<decltype(diag(vector<float>()))>);
  const matrix<float> a(2, 2);
  CHECK(std::is_same_v<decltype(row(a, 0)(0)), float>);
}

TEST_CASE("views out of range are refused") {
  matrix<float> a(4, 6);
  constexpr size_t huge = size_t{1} << 63;
  CHECK(throws<perch::shape_error>([&] { (void)project(a, range(0, 5), range(0, 1)); },
                                   {"5 rows", "4x6"}));
  CHECK(throws<perch::shape_error>([&] { (void)project(a, range(0, 1), slice(1, 5, 2)); },
                                   {"columns"}));
  CHECK(throws<perch::shape_error>([&] { (void)project(a, slice(0, huge, 3), range(0, 1)); }));
  CHECK(throws<perch::shape_error>([&] { (void)row(a, 4); }, {"row 4"}));
  CHECK(throws<perch::shape_error>([&] { (void)column(a, 6); }, {"column 6"}));
  CHECK(throws<perch::shape_error>([&] { (void)diag(a, -4); }, {"diagonal -4"}));
  CHECK(throws<perch::shape_error>([] { range(3, 2); }, {"range(3, 2)"}));
  CHECK(throws<perch::shape_error>([] { slice(0, 0, 2); }, {"stride"}));
  CHECK(project(a, range(4, 4), range(0, 6)).empty());
}

TEST_CASE("the right side is read as it was, however it overlaps the left") {
  for (const device place : kernel_devices()) {
    host<double> a = whole_numbers<double>(37, 37);
    host<double> x = whole_numbers<double>(37);
    matrix<double> A = to_matrix(a, place);
    vector<double> X = to_vector(x, place);

    X = prod(A, X);
    CHECK(equals(X, a * x));
    A = trans(A);
    a.transposeInPlace();
    CHECK(equals(A, a));
    A = prod(A, A);
    a = a * a;
    CHECK(equals(A, a));
    A -= as_rows(row(A, 0));
    a = (a - a.row(0).replicate(37, 1)).eval();
    CHECK(equals(A, a));

    host<double> line = whole_numbers<double>(5000);
    vector<double> L = to_vector(line, place);
    project(L, range(1, 5000)) = project(L, range(0, 4999));
    line.bottomRows(4999) = line.topRows(4999).eval();
    CHECK(equals(L, line));
  }
}

TEST_CASE("views swap their elements, and vectors rotate, on one device or two") {
  for (const device other : {real_device(0), real_device(1)}) {
    matrix<float> a(real_device(0));
    perch::copy(std::vector<std::vector<float>>{{1, 2}, {3, 4}}, a);
    vector<float> y = vector_of<float>({5, 6}, other);
    swap(row(a, 0), row(a, 1));
    swap(row(a, 0), row(a, 0));
    auto top = row(a, 0);
    auto bottom = row(a, 1);
    using std::swap;
    swap(top, bottom);
    swap(top, bottom);
    swap(column(a, 0), y);
    CHECK(values_of(a) == std::vector<float>{5, 4, 6, 2});
    plane_rotation(row(a, 0), y, 2, 3);
    CHECK(values_of(a) == std::vector<float>{19, 11, 6, 2});
    CHECK(values_of(y) == std::vector<float>{-9, -10});
    CHECK(y.device() == other);
    CHECK(throws<perch::shape_error>([&] { swap(row(a, 0), column(a, 0)); }, {"overlap"}));
  }
}

TEST_CASE("a negative size, stride or index is refused, and shown as it was given") {
  constexpr auto minus_one = static_cast<size_t>(-1);
  matrix<float> a(3, 3);
  const auto refused = [](const auto& action, const std::string& shown) {
    return throws<perch::shape_error>(action, {shown});
  };
  CHECK(refused([] { (void)slice(9, minus_one, 10); }, "slice(9, -1, 10)"));
  CHECK(refused([] { (void)slice(minus_one, 1, 2); }, "slice(-1, 1, 2)"));
  CHECK(refused([] { (void)slice(0, 1, minus_one); }, "slice(0, 1, -1)"));
  CHECK(refused([] { (void)range(0, minus_one); }, "range(0, -1) has a negative"));
  CHECK(refused([&] { (void)row(a, minus_one); }, "row -1 "));
  CHECK(refused([&] { a(0, minus_one) = 1; }, "(0, -1)"));
  CHECK(refused([&] { a.resize(minus_one, 2); }, "-1x2"));
}

TEST_CASE("masks combine element by element") {
  for (const device place : kernel_devices()) {
    using values = std::vector<float>;
    const vector<float> x = vector_of<float>({-1, 0, 0.5, 2, not_a_number<float>}, place);
    CHECK(values_of((x > 0 && x < 1) + 2 * (x < 0 || x > 1) + 4 * !x + 8 * (x && 3)) ==
          values{10, 4, 9, 10, 8});
  }
  const vector<std::int8_t> n = vector_of<std::int8_t>({0, 2, -3});
  CHECK(values_of((n && n > 0) + 2 * (!n || n < 0)) == std::vector<std::int8_t>{2, 1, 2});
  using number = std::complex<float>;
  const vector<number> z = vector_of<number>({{0, 0}, {0, 1}, {2, 0}});
  CHECK(values_of((z && z != 2) + 2 * !z + 4 * (z || 0)) == std::vector<number>{2, 5, 4});
}

TEST_SUITE_END();
}  // namespace test
