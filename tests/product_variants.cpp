#include "support.hpp"

namespace test {
TEST_SUITE_BEGIN("product_variants");

using perch::precision;

namespace {

/// A GPU so small that products of test size are worth its tensor cores, if it has them.
device small_gpu() {
  static const device place =
      simulated(kernel_devices().back(), [](auto& can) { can.compute_units = 2; });
  return place;
}

template <class Target, class X>
bool launches(const char* kernel, const Target& target, const X& source) {
  const auto kernels = explain(target, source).kernels;
  return std::any_of(kernels.begin(), kernels.end(),
                     [&](const auto& each) { return each.name == kernel; });
}

template <class X>
double error_against(const X& x, const host<double>& exact) {
  return (fetch(x).template cast<double>() - exact).norm() / exact.norm();
}

}  // namespace

TEST_CASE_TEMPLATE("a deep product is split, with its formula applied once", T, double,
                   std::complex<float>) {
  const device place =
      simulated(kernel_devices().back(), [](auto& can) { can.compute_units = 64; });
  const host<T> a = whole_numbers<T>(20, 30);
  const host<T> b = whole_numbers<T>(20, 9001);
  const host<T> c = whole_numbers<T>(9001, 30);
  matrix<T> A = to_matrix(a, place);
  const auto update = prod(to_matrix(b, place), to_matrix(c, place)) - A;
  CHECK(launches("merge_splits", A, update));
  A = update;
  CHECK(equals(A, b * c - a));
}

TEST_CASE_TEMPLATE("a widening product keeps sums that its factors' type cannot hold", T,
                   std::int8_t, perch::half) {
  using Wide = std::conditional_t<std::is_integral_v<T>, std::int32_t, float>;
  const host<Wide> b = 41 * whole_numbers<Wide>(130, 300);
  const host<Wide> c = 37 * whole_numbers<Wide>(300, 270);
  for (const device place : {kernel_devices().front(), small_gpu()}) {
    const matrix<T> B = perch::element_cast<T>(to_matrix(b, place));
    const matrix<T> C = perch::element_cast<T>(to_matrix(c, place));
    matrix<Wide> A(place);
    A = widening_prod(B, C) + 1;
    CHECK(!launches("map", A, widening_prod(B, C) + 1));
    CHECK(equals(A, ((b * c).array() + 1).matrix()));
    CHECK(equals(widening_prod(B, column(C, 5)), b * c.col(5)));
    if (is_thorough()) {
      CHECK(equals(trans(widening_prod(-B, C)), -(b * c).transpose()));
      CHECK(equals(widening_prod(row(B, 7), C), (b.row(7) * c).transpose()));
    }
    CHECK_THROWS_AS(A = widening_prod(B, B), perch::shape_error);
  }
}

TEST_CASE("products of every proportion are right") {
  const device place = perch::default_device();
  for (const auto& [m, n, k] : {std::array<size_t, 3>{5000, 20, 300},
                                {20, 5000, 300},
                                {700, 700, 40},
                                {1100, 1000, 100},
                                {2100, 2100, 50}}) {
    const host<float> b = whole_numbers<float>(m, k);
    const host<float> c = whole_numbers<float>(k, n);
    const host<float> expected = b * c;
    CHECK(equals(prod(to_matrix(b, place), to_matrix(c, place)), expected));
    CHECK(equals(prod(to_matrix<row_major, double>(b.cast<double>(), place),
                      to_matrix<row_major, double>(c.cast<double>(), place)),
                 expected.cast<double>()));
  }
}

TEST_CASE_TEMPLATE("a batch is a stack of separate products", Case, std::pair<float, row_major>,
                   std::pair<std::complex<double>, column_major>) {
  using T = typename Case::first_type;
  for (const device place : kernel_devices()) {
    for (const auto& [count, m, n, k] :
         {std::array<Eigen::Index, 4>{7, 33, 18, 21}, {2, 5, 6, 3000}}) {
      const host<T> b = whole_numbers<T>(count * m, k);
      const host<T> c = whole_numbers<T>(count * k, n);
      host<T> expected = whole_numbers<T>(count * m, n);
      auto A = to_matrix<typename Case::second_type>(expected, place);
      A += batched_prod(to_matrix(b, place), to_matrix(c, place), count);
      for (Eigen::Index item = 0; item < count; ++item) {
        expected.middleRows(item * m, m) += b.middleRows(item * m, m) * c.middleRows(item * k, k);
      }
      CHECK(equals(A, expected));
    }
  }
  const matrix<T> six(6, 2);
  CHECK(throws<perch::shape_error>([&] { matrix<T>(batched_prod(six, six, 2)); }, {"stacks of 2"}));
}

TEST_CASE("a rank-k update changes one triangle") {
  using complex = std::complex<double>;
  for (const device place : kernel_devices()) {
    const host<float> a = whole_numbers<float>(300, 270);
    host<float> c = whole_numbers<float>(300, 300);
    matrix<float, column_major> C = to_matrix<column_major>(c, place);
    rank_k_update(C, to_matrix(a, place), -1, 2, perch::lower_tag());
    c.triangularView<Eigen::Lower>() = (2 * c - a * a.transpose()).eval();
    CHECK(equals(C, c));

    host<complex> z = whole_numbers<complex>(150, 160);
    matrix<complex> Z = to_matrix(z, place);
    rank_k_update(project(Z, range(0, 150), range(10, 160)),
                  project(Z, range(0, 150), range(0, 10)), 1, 1, perch::linalg::lower_tag());
    z.rightCols(150).triangularView<Eigen::Lower>() =
        (z.rightCols(150) + z.leftCols(10) * z.leftCols(10).adjoint()).eval();
    CHECK(equals(Z, z));
  }
  host<float> own = whole_numbers<float>(40, 40);
  matrix<float> Own = to_matrix(own);
  rank_k_update(Own, Own, 1, 0, perch::upper_tag());
  own.triangularView<Eigen::Upper>() = (own * own.transpose()).eval();
  CHECK(equals(Own, own));
}

TEST_CASE("each precision keeps to its error, in every layout, with a fused formula") {
  const host<float> b = random_host<float>(500, 1001).cwiseAbs();
  const host<float> c = random_host<float>(1001, 504).cwiseAbs();
  const host<double> exact = b.cast<double>() * c.cast<double>();
  const matrix<float> B = to_matrix(b, small_gpu());
  const matrix<float> C = to_matrix(c, small_gpu());
  const matrix<float, column_major> turned = to_matrix<column_major>(c, small_gpu());
  const bool hopper = context_of(small_gpu()).link.can.nvidia_sm == 90;
  CHECK(launches("product_wgmma", matrix<float>(small_gpu()), prod(B, C, precision::split)) ==
        hopper);

  // Rounding errors of float sums grow as the root of their length. TF32 rounds each factor once.
  const double float_error = std::sqrt(1001.0) * 0x1p-24;
  CHECK(error_against(prod(B, C, precision::ieee), exact) <= float_error);
  CHECK(error_against(prod(B, C, precision::split), exact) <= float_error);
  CHECK(error_against(prod(B, C, precision::tf32), exact) <= 0x1p-10);
  CHECK(error_against(trans(prod(B, turned, precision::split)) + 1,
                      exact.transpose().array() + 1) <= float_error);
  CHECK(!context_of(small_gpu()).wgmma_failed);
}

TEST_CASE("split products treat extreme values as plain ones do") {
  using limits = std::numeric_limits<float>;
  const bool hopper = context_of(small_gpu()).link.can.is_hopper();
  const size_t size = hopper ? 640 : 256;  // Large enough to be split.
  const matrix<float> identity(perch::identity_matrix<float>(size), small_gpu());
  CHECK(launches("pack_factors", identity, prod(identity, identity, precision::split)) == hopper);
  for (const float extreme :
       {limits::infinity(), limits::quiet_NaN(), limits::max(), limits::min() * 1.2345678F, 1.F}) {
    host<float> b = whole_numbers<float>(size, size);
    b(200, 3) = extreme;
    const matrix<float> B = to_matrix(b, small_gpu());
    const host<float> plain = fetch(prod(B, identity));
    const host<float> split = fetch(prod(B, identity, precision::split));
    CHECK(
        (plain.array() == split.array() || (plain.array().isNaN() && split.array().isNaN())).all());
  }
}

TEST_CASE_TEMPLATE("larger products of 16-bit floats are exact on whole numbers", T, perch::half,
                   perch::bfloat16) {
  const host<float> b = whole_numbers<float>(260, 200);
  const host<float> c = whole_numbers<float>(200, 300);
  const matrix<T> B = perch::element_cast<T>(to_matrix(b, small_gpu()));
  const matrix<T> C = perch::element_cast<T>(to_matrix(c, small_gpu()));
  CHECK(equals(perch::element_cast<float>(prod(B, C) / 4096),
               host<float>(b * c / 4096).unaryExpr([](float value) { return float(T(value)); })));
}

TEST_CASE_TEMPLATE("batches of 16-bit floats use the tensor cores", Layout, row_major,
                   column_major) {
  using perch::half;
  const host<float> b = whole_numbers<float>(3 * 130, 70);
  const host<float> c = whole_numbers<float>(3 * 70, 270);
  const matrix<half> B = perch::element_cast<half>(to_matrix(b, small_gpu()));
  const matrix<half> C = perch::element_cast<half>(to_matrix(c, small_gpu()));
  const matrix<half, Layout> A = batched_prod(B, C, 3);
  CHECK(launches("product_tiled", A, batched_prod(B, C, 3)) !=
        context_of(small_gpu()).link.can.has_mma());
  host<float> expected(3 * 130, 270);
  for (Eigen::Index item = 0; item < 3; ++item) {
    expected.middleRows(item * 130, 130) =
        b.middleRows(item * 130, 130) * c.middleRows(item * 70, 70);
  }
  CHECK(fetch(A).template cast<float>() == expected);
}

TEST_CASE("a warm-up builds what the statement needs, and runs nothing") {
  const device place = fresh_device();
  matrix<float> a(9, 9, place);
  const counter warming(place);
  warm_up(a, prod(a, a));
  CHECK(warming.builds() == 2);
  CHECK(warming.launches() == 0);
  a = prod(a, a);
  CHECK(warming.builds() == 2);
}

TEST_SUITE_END();
}  // namespace test
