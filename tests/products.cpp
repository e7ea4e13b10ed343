#include "support.hpp"

namespace test {
TEST_SUITE_BEGIN("products");

namespace {

/// `values` as a view of a larger matrix full of NaN, which shows any read outside it.
template <class Layout, class T>
auto embedded(const host<T>& values, device place, size_t margin, size_t stride = 1) {
  const auto rows = static_cast<size_t>(values.rows());
  const auto cols = static_cast<size_t>(values.cols());
  const auto padded = [&](size_t size) { return (size * stride + 2 * margin + 3) / 4 * 4; };
  host<T> all = host<T>::Constant(static_cast<Eigen::Index>(padded(rows)),
                                  static_cast<Eigen::Index>(padded(cols)), T(not_a_number<float>));
  all(Eigen::seqN(margin, rows, stride), Eigen::seqN(margin, cols, stride)) = values;
  return project(to_matrix<Layout>(all, place), slice(margin, stride, rows),
                 slice(margin, stride, cols));
}

template <class T, class Left, class Right, class Result = row_major>
void check_product(device place, size_t m, size_t n, size_t k, size_t margin, size_t stride = 1) {
  INFO(place.name(), ": ", m, "x", n, "x", k, ", margin ", margin, ", stride ", stride);
  const host<T> b = random_host<T>(m, k);
  const host<T> c = random_host<T>(k, n);
  const auto a =
      embedded<Result>(host<T>(host<T>::Constant(b.rows(), c.cols(), T(not_a_number<float>))),
                       place, margin, stride);
  a = prod(embedded<Left>(b, place, margin, stride), embedded<Right>(c, place, margin, stride));
  CHECK(is_product(a, b, c));
}

template <class T>
void check_layouts(device place, size_t m, size_t n, size_t k, size_t margin) {
  check_product<T, row_major, row_major>(place, m, n, k, margin);
  check_product<T, column_major, column_major>(place, m, n, k, margin);
  if (sizeof(T) == 4 || is_thorough()) {
    check_product<T, row_major, column_major>(place, m, n, k, margin);
    check_product<T, column_major, row_major>(place, m, n, k, margin);
  }
}

/// The GPU family again, with the large tiles that a small product gets on a single compute unit.
device large_tiles() {
  static const device place =
      simulated(kernel_devices().back(), [](auto& can) { can.compute_units = 1; });
  return place;
}

}  // namespace

TEST_CASE_TEMPLATE("products of random shapes are right in every layout", T, float, double) {
  for (const device place : {kernel_devices().front(), large_tiles()}) {
    check_layouts<T>(place, 256, 256, 64, 0);
    for (int trial = 0; trial < 4; ++trial) {
      check_layouts<T>(place, between(2, 300), between(2, 300), between(2, 70), 4);
    }
    check_layouts<T>(place, 20, 37, 777, 0);
  }
}

TEST_CASE_TEMPLATE("products take unaligned and strided views, and tiny sizes", T, float, double) {
  for (const device place : {kernel_devices().front(), kernel_devices().back(), large_tiles()}) {
    if (!is_thorough() && (sizeof(T) == 8) != (place == kernel_devices().back())) {
      continue;
    }
    check_product<T, row_major, row_major>(place, 131, 259, 45, 1);
    check_product<T, column_major, column_major, column_major>(place, 259, 131, 45, 3);
    check_product<T, column_major, column_major>(place, 130, 140, 33, 1, 2);
    for (const size_t size : {1U, 2U, 9U}) {
      check_product<T, row_major, row_major>(place, size, size, size, 1);
      check_product<T, row_major, row_major>(place, 9, 9, size, 1);
    }
  }
}

TEST_CASE("CPU products are right over several tiles, for every vector width") {
  for (const size_t bytes : {16U, 32U, 64U}) {
    const device place = simulated(kernel_devices().front(), [&](auto& can) {
      can.vector_bytes = bytes;
      can.compute_units = 3;
    });
    const host<float> b = whole_numbers<float>(1100, 270);
    const host<float> c = whole_numbers<float>(270, 1050);
    CHECK(equals(prod(to_matrix(b, place), to_matrix(c, place)), b * c));
  }
}

TEST_CASE_TEMPLATE("complex products are right in every layout", T, std::complex<float>,
                   std::complex<double>) {
  for (const device place : {kernel_devices().front(), large_tiles()}) {
    check_product<T, row_major, row_major>(place, 130, 70, 21, 0);
    check_product<T, column_major, row_major, column_major>(place, 33, 140, 150, 2);

    const host<T> b = whole_numbers<T>(9, 7);
    const host<T> x = whole_numbers<T>(9);
    host<T> a = whole_numbers<T>(7, 7);
    const matrix<T> B = to_matrix(b, place);
    matrix<T> A = to_matrix(a, place);
    A = T(0, 2) * prod(adjoint(B), B) + A;
    a += T(0, 2) * b.adjoint() * b;
    CHECK(equals(A, a));
    A = prod(A, A);
    CHECK(equals(A, a * a));
    CHECK(equals(prod(adjoint(B), to_vector(x, place)), b.adjoint() * x));
  }
}

TEST_CASE_TEMPLATE("products of small and integer types are exact on whole numbers", T, perch::half,
                   perch::bfloat16, std::int8_t, std::int64_t) {
  for (const device place : kernel_devices()) {
    const host<float> b = whole_numbers<float>(70, 12);
    const host<float> c = whole_numbers<float>(12, 40);
    const matrix<T> B = perch::element_cast<T>(to_matrix(b, place));
    const matrix<T> C = perch::element_cast<T>(to_matrix(c, place));
    const matrix<T> A = prod(B, C);
    CHECK(equals(perch::element_cast<float>(A), b * c));
  }
}

TEST_CASE("a complex product of one element shares no program with a transposed one") {
  using complex = std::complex<float>;
  const device place = simulated(kernel_devices().back(), [](auto&) {});
  const host<complex> a = whole_numbers<complex>(3, 3);
  const matrix<complex> A = to_matrix(a, place);
  const host<complex> column = a.col(0);
  CHECK(equals(prod(project(A, range(0, 1), range(0, 3)), to_matrix(column, place)),
               a.row(0) * column));
  CHECK(equals(prod(A, trans(A)), a * a.transpose()));
}

TEST_CASE("a scaled vector is scaled before it is multiplied") {
  const matrix<float> a = perch::scalar_matrix<float>(2, 2, 0x1p70F);
  const vector<float> x = perch::scalar_vector<float>(2, 0x1p70F);
  CHECK(values_of(prod(a, x / norm_inf(x))) == std::vector{0x1p71F, 0x1p71F});
}

TEST_CASE("half products sum in float") {
  const matrix<perch::half> ones = perch::scalar_matrix<perch::half>(2, 5000, 1);
  const matrix<perch::half> a = prod(ones, trans(ones));
  CHECK(values_of(a)[3] == 5000);
}

TEST_CASE_TEMPLATE("matrix-vector products take every shape and layout", Layout, row_major,
                   column_major) {
  for (const device place : kernel_devices()) {
    for (const auto& [m, n] :
         {std::pair{1U, 1U}, {4U, 5U}, {300U, 77U}, {3U, 70000U}, {70000U, 3U}, {1100U, 4200U}}) {
      INFO(place.name(), ": ", m, "x", n);
      const host<float> a = whole_numbers<float>(m, n);
      const host<float> x = whole_numbers<float>(n);
      const host<float> y = whole_numbers<float>(m);
      const matrix<float, Layout> A = to_matrix<Layout>(a, place);
      CHECK(equals(prod(A, to_vector(x, place)), a * x));
      CHECK(equals(prod(to_vector(y, place), A), a.transpose() * y));
    }
  }
}

TEST_CASE("a scaled, transposed, accumulating product is one launch") {
  for (const device place : kernel_devices()) {
    const host<float> a = whole_numbers<float>(20, 30);
    const host<float> b = whole_numbers<float>(10, 20);
    const host<float> c = whole_numbers<float>(10, 30);
    matrix<float> A = to_matrix(a, place);
    const matrix<float> B = to_matrix(b, place);
    const matrix<float> C = to_matrix(c, place);
    const counter counted(place);
    A = 2.F * prod(trans(B), C) + 3.F * A;
    CHECK(counted.launches() == 1);
    CHECK(counted.in_use() == 0);
    CHECK(equals(A, 2 * b.transpose() * c + 3 * a));
  }
}

TEST_CASE("mismatched factors are refused by name") {
  matrix<float> a = perch::scalar_matrix<float>(2, 3, 7);
  const vector<float> x(3);
  CHECK(throws<perch::shape_error>([&] { a = prod(a, a); },
                                   {"multiply a 2x3 matrix by a 2x3 matrix"}));
  CHECK(throws<perch::shape_error>([&] { vector<float>(prod(x, a)); },
                                   {"vector of size 3 by a 2x3"}));
  CHECK(throws<perch::shape_error>([&] { a = prod(a, trans(a)); }, {"2x2", "2x3"}));
  CHECK(equals(a, host<float>::Constant(2, 3, 7)));
}

TEST_SUITE_END();
}  // namespace test
