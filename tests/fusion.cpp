#include "support.hpp"

#include <perch/evaluation/overlap.hpp>

#include <sstream>

namespace test {
TEST_SUITE_BEGIN("fusion");

namespace {

/// The kernels and temporaries of `target = source`, in one word each.
template <class Target, class X>
std::string steps(const Target& target, const X& source) {
  const perch::explanation told = explain(target, source);
  std::string words;
  for (const auto& kernel : told.kernels) {
    words +=
        kernel.name == "merge_partials" ? "" : kernel.name.substr(0, kernel.name.find('_')) + " ";
  }
  return words + std::to_string(told.temporaries.size());
}

/// A sum of 2^Depth operands, each a vector of its own, so that no two share a term.
template <int Depth, class Operand>
auto doubled(const Operand& operand) {
  if constexpr (Depth == 0) {
    return operand();
  } else {
    return doubled<Depth - 1>(operand) + doubled<Depth - 1>(operand);
  }
}

}  // namespace

TEST_CASE("element-wise work joins the kernel beside it") {
  matrix<float> A(40, 40);
  const matrix<float> B(40, 40);
  const vector<float> x(40);
  const vector<float> y(40);
  CHECK(steps(A, 2 * A + element_prod(B, trans(B)) - element_exp(B) + outer_prod(x, y)) == "map 0");
  CHECK(steps(A, element_tanh(prod(B, B) + as_rows(x))) == "product 0");
  CHECK(steps(A, trans(prod(-trans(2 * B), B / 3)) - A) == "product 0");
  CHECK(steps(y, y - prod(A + B, x + x)) == "reduce 0");
  CHECK(steps(y, element_sqrt(row_sum(element_prod(A, B)))) == "reduce 0");
}

TEST_CASE("temporaries are for overlap, nested products and repeated costly work") {
  matrix<float> A(40, 40);
  const matrix<float> B(40, 40);
  const vector<float> x(40);
  const vector<float> y(40);
  CHECK(steps(A, prod(A, B)) == "product map 1");
  CHECK(steps(A, prod(B + B, B)) == "map product 1");
  CHECK(steps(A, prod(B, B) + prod(B, trans(B))) == "product product 1");
  CHECK(steps(A, prod(B, B) + prod(B, B)) == "product 0");
  CHECK(steps(y, prod(A, element_exp(x))) == "map reduce 1");

  const range top(0, 10);
  const range rest(10, 40);
  CHECK(steps(project(A, rest, rest),
              project(A, rest, rest) - prod(project(A, rest, top), project(A, top, rest))) ==
        "product 0");
  CHECK(steps(project(x, slice(0, 2, 20)), project(x, slice(1, 2, 20))) == "map 0");
}

TEST_CASE("a chain of products takes the cheaper order") {
  const host<float> a = whole_numbers<float>(30, 30);
  const host<float> x = whole_numbers<float>(30);
  const matrix<float> A = to_matrix(a);
  const vector<float> X = to_vector(x);
  const vector<float> y(30);
  CHECK(steps(y, prod(prod(A, A), X)) == "reduce reduce 1");
  CHECK(steps(y, prod(X, 2 * prod(A, prod(A, A)))) == "reduce reduce reduce 2");
  CHECK(
      equals(prod(X, 2 * prod(A, prod(trans(A), A))), 2 * (a * a.transpose() * a).transpose() * x));
  const matrix<float> thin(30, 2);
  CHECK(explain(thin, prod(prod(A, A), thin)).temporaries ==
        std::vector<size_t>{sizeof(float) * 30 * 2});
}

TEST_CASE("launches and allocations are as few as explained") {
  for (const device place : kernel_devices()) {
    const host<float> b = whole_numbers<float>(20, 20) / 8;
    const host<float> bias = whole_numbers<float>(20) / 8;
    const matrix<float> B = to_matrix(b, place);
    const vector<float> Bias = to_vector(bias, place);
    matrix<float> A(20, 20, place);
    const auto statements = [&] {
      A = 2 * B + element_prod(B, B) - element_exp(B);
      (void)norm_frobenius(A - B);
      A = element_tanh(prod(B, B) + as_rows(Bias));
    };
    statements();
    const counter counted(place);
    statements();
    CHECK(counted.launches() == 3);
    CHECK(counted.allocations() == 0);
    CHECK(counted.builds() == 0);
    const host<float> expected = (b * b + bias.transpose().replicate(20, 1)).array().tanh();
    CHECK(fetch(A).isApprox(expected, 16 * 0x1p-23F));
  }
}

TEST_CASE("sizes and scalars are arguments, not part of a program") {
  const device place = fresh_device();
  vector<float> x(10, place);
  vector<float> y(1000, place);
  x = 2 * x + 1;
  const counter counted(place);
  y = 3 * y + 4;
  CHECK(counted.builds() == 0);
  CHECK(y(999) == 4);
}

TEST_CASE("an expression with more operands than a kernel takes is split") {
  const device place = simulated(real_device(0), [](auto& can) { can.parameter_bytes = 1024; });
  const vector<float> x = vector_of<float>({1, 2}, place);
  const auto copy_of_x = [&] { return vector<float>(x); };
  const auto rows_of_x = [&] { return as_rows(copy_of_x()); };
  CHECK(steps(x, doubled<4>(copy_of_x)) == "map 0");
  CHECK(steps(x, doubled<6>(copy_of_x)) != "map 0");
  CHECK(values_of(doubled<6>(copy_of_x)) == std::vector<float>{64, 128});
  CHECK(values_of(doubled<5>(rows_of_x) + matrix<float>(2, 2, place)) ==
        std::vector<float>{32, 64, 32, 64});
}

TEST_CASE("explain reports migrations and source, and does nothing") {
  const device place = fresh_discrete_device(0);
  const vector<float> x(100, real_device(1));
  const vector<float> y(100, place);
  const counter counted(place);
  const perch::explanation told = explain(y, element_exp(x) + x + on(real_device(1), -y));
  CHECK(told.device == place);
  REQUIRE(told.migrations.size() == 3);
  CHECK(told.migrations[0].from == place);
  CHECK(told.migrations[2].bytes == 400);
  REQUIRE(told.kernels.size() == 2);
  CHECK(told.kernels[0].device == real_device(1));
  CHECK(told.kernels[1].source.find("exp(a)") != std::string::npos);
  CHECK(counted.launches() + counted.builds() + counted.migrations() + counted.allocations() == 0);

  std::ostringstream out;
  out << told;
  CHECK(out.str().find("migrate 400 bytes") != std::string::npos);
  CHECK(throws<perch::shape_error>([&] { (void)explain(y, -vector<float>(3)); }));
}

TEST_CASE("the overlap test never misses a shared element") {
  const auto random_window = [] {
    const size_t pitch = between(6, 7);
    const perch::detail::window at{between(0, 20), between(1, 3), between(1, 3),
                                   pitch * between(1, 2), between(1, 2)};
    return between(0, 1) == 0 ? at : at.transposed();
  };
  const auto footprint = [](const perch::detail::window& at) {
    std::uint64_t bits = 0;
    for (size_t n = 0; n < at.size(); ++n) {
      bits |= std::uint64_t{1} << (at.offset + n / at.cols * at.down + n % at.cols * at.across);
    }
    return bits;
  };
  size_t missed = 0;
  for (int trial = 0; trial < 100000; ++trial) {
    const auto a = random_window();
    const auto b = random_window();
    missed += (footprint(a) & footprint(b)) != 0 && !may_overlap(a, b) ? 1U : 0U;
  }
  CHECK(missed == 0);
}

TEST_SUITE_END();
}  // namespace test
