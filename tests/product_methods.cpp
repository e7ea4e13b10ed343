#include "support.hpp"

#include <perch/backend/operations/product/residues.hpp>

namespace test {
TEST_SUITE_BEGIN("product_methods");

using perch::each_column;
using perch::each_row;
using perch::element_cast;
using perch::precision;

namespace {

device gpu_of(size_t units) {
  return simulated(kernel_devices().back(), [=](auto& can) { can.compute_units = units; });
}

/// Each new device builds its programs anew.
device three_unit_gpu() {
  static const device place = gpu_of(3);
  return place;
}

template <class Target, class X>
size_t launches_of(const char* kernel, const Target& target, const X& source) {
  const auto kernels = explain(target, source).kernels;
  return static_cast<size_t>(std::count_if(kernels.begin(), kernels.end(),
                                           [&](const auto& each) { return each.name == kernel; }));
}

/// Values in a larger matrix, whose other elements would spoil any sum that took them.
/// \param before Elements of each line that come before them. With none, every line is aligned.
template <class T, class Layout, class Wide>
auto embedded(const host<Wide>& values, size_t before, device place) {
  const auto rows = static_cast<size_t>(values.rows());
  const auto cols = static_cast<size_t>(values.cols());
  const auto padded = [&](size_t size) { return (size + 32) / 16 * 16 + before; };
  const Wide poison = std::is_integral_v<Wide> ? 100 : std::numeric_limits<Wide>::quiet_NaN();
  host<Wide> all = host<Wide>::Constant(padded(rows), padded(cols), poison);
  all.block(before, before, rows, cols) = values;
  matrix<T, Layout> stored = element_cast<T>(to_matrix<Layout>(all, place));
  return project(stored, range(before, before + rows), range(before, before + cols));
}

template <class T, class Left, class Right>
void check_where_they_lie(device place, std::array<size_t, 3> shape, size_t left_before,
                          size_t right_before) {
  using Wide = std::conditional_t<std::is_integral_v<T>, std::int32_t,
                                  std::conditional_t<sizeof(T) == 8, double, float>>;
  const auto [m, n, k] = shape;
  INFO(m, "x", n, "x", k, " from ", left_before, " and ", right_before,
       ", row-major: ", std::is_same_v<Left, row_major>, " and ", std::is_same_v<Right, row_major>);
  const Wide lift = std::is_unsigned_v<T> ? 150 : 0;
  const host<Wide> b = whole_numbers<Wide>(m, k).array() + lift;
  const host<Wide> c = whole_numbers<Wide>(k, n).array() + lift;
  const auto B = embedded<T, Left>(b, left_before, place);
  const auto C = embedded<T, Right>(c, right_before, place);
  if constexpr (sizeof(T) <= 2) {
    CHECK(equals(widening_prod(B, C), host<Wide>(b * c)));
  } else {
    CHECK(equals(prod(B, C, precision::tf32), host<Wide>(b * c)));
  }
}

/// A `product_method` that takes residues at any size, on any GPU.
void by_residues(perch::detail::command_list& out, const perch::detail::product_problem& problem) {
  perch::detail::residue_product residues(out, problem, out.can().is_hopper());
  REQUIRE(residues.fit(8));
  perch::detail::product_problem otherwise = problem;
  otherwise.turn = residues.launch();
  launch_on_gpu(out, otherwise);
}

template <class X, class Y>
auto residue_prod(const X& x, const Y& y) {
  return perch::detail::make_node<typename X::value_type, 2>(
      {&perch::detail::operations::product<by_residues>}, x, y);
}

template <class T>
bool is_same_or_both_nan(const host<T>& a, const host<T>& b) {
  return (a.array() == b.array() || (a.array().isNaN() && b.array().isNaN())).all();
}

}  // namespace

// Without tensor cores these are the usual kernel, whose many forms take long to compile.
TEST_CASE_TEMPLATE("factors are read where they lie, in any layout and from any offset", T, float,
                   double, perch::half, perch::bfloat16, std::int8_t, std::uint8_t) {
  const device place = three_unit_gpu();
  const bool has_tensor_cores = context_of(place).link.can.has_mma();
  check_where_they_lie<T, row_major, column_major>(place, {37, 45, 150}, 3, 0);
  const bool tries_all = has_tensor_cores || (is_thorough() && std::is_same_v<T, float>);
  for (const auto& shape : {std::array<size_t, 3>{9, 700, 515}, {531, 394, 277}, {70, 11, 3001}}) {
    for (const size_t before : tries_all ? std::vector<size_t>{0, 5} : std::vector<size_t>()) {
      check_where_they_lie<T, row_major, row_major>(place, shape, before, before);
      check_where_they_lie<T, column_major, column_major>(place, shape, before, 5 - before);
    }
  }
  CHECK(!context_of(place).mma_failed);
  CHECK(!context_of(place).residues_failed);
  CHECK(!context_of(place).wgmma_failed);
  CHECK(!context_of(place).tensor_maps_failed);
}

TEST_CASE("narrow factors with gaps are copied for the tensor cores") {
  const device place = three_unit_gpu();
  const host<float> b = whole_numbers<float>(80, 600);
  const matrix<perch::half> B = element_cast<perch::half>(to_matrix(b, place));
  const auto thinned = project(B, slice(0, 2, 40), slice(1, 3, 200));
  const host<float> kept = b(Eigen::seqN(0, 40, 2), Eigen::seqN(1, 200, 3));
  CHECK(equals(widening_prod(thinned, trans(thinned)), host<float>(kept * kept.transpose())));
}

TEST_CASE("the tiles that are left over are split, and the others are not") {
  const device place = gpu_of(8);
  const host<float> b = whole_numbers<float>(380, 2000);
  const host<float> c = whole_numbers<float>(2000, 370);
  const host<float> a = whole_numbers<float>(380, 370);
  matrix<float> A = to_matrix(a, place);
  const auto update = prod(to_matrix(b, place), to_matrix(c, place)) - A;
  CHECK(launches_of("merge_splits", A, update) == 1);
  A = update;
  CHECK(equals(A, b * c - a));
}

TEST_CASE_TEMPLATE("a product by residues is rounded about once", T, double, float) {
  using exact = long double;
  const device place = kernel_devices().back();
  host<T> b = random_host<T>(70, 300);
  host<T> c = random_host<T>(300, 45);
  b.row(3) *= std::numeric_limits<T>::max() / 1000;
  b.row(4).setZero();
  c.col(7) *= std::numeric_limits<T>::min() * 1e6F;
  const host<exact> expected = b.template cast<exact>() * c.template cast<exact>();
  const matrix<T> B = to_matrix(b, place);
  const matrix<T> C = to_matrix(c, place);
  const host<exact> error = fetch(residue_prod(B, C)).template cast<exact>() - expected;
  const host<exact> sizes =
      b.template cast<exact>().rowwise().norm() * c.template cast<exact>().colwise().norm();
  const exact rounding = std::numeric_limits<T>::epsilon() / 2;
  // The plain kernel's errors reach several times this.
  CHECK((error.array().abs() <= rounding * (expected.array().abs() + sizes.array() / 8)).all());

  const host<T> whole = 1001 * whole_numbers<T>(300, 45);
  const host<T> other = whole_numbers<T>(70, 300);
  CHECK(equals(residue_prod(to_matrix(other, place), to_matrix(whole, place)),
               host<T>(other * whole)));
}

TEST_CASE("a product by residues leaves to the plain kernel what it would get less right") {
  using limits = std::numeric_limits<double>;
  const device place = kernel_devices().back();
  host<double> c = random_host<double>(300, 45);
  c.row(3).setZero();
  const matrix<double> C = to_matrix(c, place);
  for (const double extreme : {1e30, limits::infinity(), limits::quiet_NaN()}) {
    host<double> b = random_host<double>(70, 300);
    b(69, 3) = extreme;
    const matrix<double> B = to_matrix(b, place);
    const host<double> result = fetch(residue_prod(B, C));
    CHECK(
        is_same_or_both_nan<double>((1e9 * result).array().round(), (1e9 * b * c).array().round()));
  }
}

TEST_CASE("a product by residues goes block by block in a small budget") {
  const device place = gpu_of(2);
  const host<double> b = whole_numbers<double>(150, 256);
  const host<double> c = whole_numbers<double>(256, 130);
  const host<double> a = whole_numbers<double>(150, 130);
  const matrix<double> B = to_matrix(b, place);
  const matrix<double> C = to_matrix(c, place);
  matrix<double> A = to_matrix(a, place);
  place.set_memory_budget(5 << 19);
  CHECK(launches_of("from_residues", A, residue_prod(B, C) + A) > 1);
  A = residue_prod(B, C) + A;
  CHECK(equals(A, b * c + a));
}

TEST_CASE("a complex product can go by residues" * needs_thorough()) {
  using complex = std::complex<double>;
  const device place = kernel_devices().back();
  const host<complex> b = whole_numbers<complex>(33, 140);
  const host<complex> c = whole_numbers<complex>(140, 21);
  CHECK(equals(residue_prod(to_matrix(b, place), to_matrix(c, place)), host<complex>(b * c)));
}

TEST_CASE("a reduction over a product's rows happens in the product's kernel") {
  const host<float> points = whole_numbers<float>(4099, 19);
  const host<float> centres = whole_numbers<float>(277, 19);
  const host<float> squares = centres.rowwise().squaredNorm();
  const host<float> distances =
      (-2 * points * centres.transpose()).rowwise() + squares.transpose().row(0);
  host<std::uint64_t> expected(4099, 1);
  for (Eigen::Index i = 0; i < distances.rows(); ++i) {
    const auto line = distances.row(i);
    expected(i) =
        static_cast<std::uint64_t>(std::min_element(line.begin(), line.end()) - line.begin());
  }
  for (const device hardware : kernel_devices()) {
    // Each core of a CPU has scratch of its own.
    const device place = simulated(hardware, [](auto& can) { can.compute_units = 2; });
    const matrix<float> P = to_matrix(points, place);
    const matrix<float> C = to_matrix(centres, place);
    const vector<float> S = row_sum(element_prod(C, C));
    const auto nearest = index_min(as_rows(S) - 2 * prod(P, trans(C)), each_row);
    place.set_memory_budget(distances.size() * sizeof(float) * 3 / 4);
    CHECK(explain(vector<std::uint64_t>(place), nearest).kernels.size() == 2);
    CHECK(equals(nearest, expected));
    if (is_thorough() || context_of(place).link.can.has_mma()) {
      const host<float> products = points * centres.transpose();
      CHECK(equals(column_sum(prod(P, trans(C))) + S,
                   host<float>(products.colwise().sum().transpose() + squares)));
      CHECK(equals(max(prod(P, trans(C), precision::tf32), each_row),
                   host<float>(products.rowwise().maxCoeff())));
      CHECK(equals(max(element_hypot(prod(P, trans(C)), 0.F), each_row),
                   host<float>(products.cwiseAbs().rowwise().maxCoeff())));
      vector<float> least(place);
      perch::fuse([&] {
        least = min(prod(C, trans(P)), each_column);
        least = least - sum(least);
      });
      const host<float> plain = products.rowwise().minCoeff();
      CHECK(equals(least, host<float>(plain.array() - plain.sum())));
    }
  }
}

TEST_CASE("a reduced product gives the first of equals, or the first NaN" * needs_thorough()) {
  const device gpu = kernel_devices().back();
  for (const size_t count : {33, 130, 260, 700}) {
    INFO(count, " centres");
    host<float> offsets = host<float>::Zero(static_cast<Eigen::Index>(count), 1);
    offsets.bottomRows(count / 2).setOnes();
    const matrix<float> P(perch::scalar_matrix<float>((1 << 20) / count + 7, 19, 1), gpu);
    const matrix<float> C(perch::scalar_matrix<float>(count, 19, 1), gpu);
    const auto best = [&] {
      return fetch(index_max(prod(P, trans(C)) + as_rows(to_vector(offsets, gpu)), each_row));
    };
    CHECK((best().array() == count - count / 2).all());
    offsets(offsets.rows() - 1) = offsets(offsets.rows() - 6) = NAN;
    CHECK((best().array() == count - 6).all());
  }
}

TEST_SUITE_END();
}  // namespace test
