#include "algebra_support.hpp"

#include <complex>

namespace test {
namespace {

template <class T>
void check_sums(size_t rows, size_t cols, device place) {
  const masked<T> a = random_masked<T>(rows, cols);
  const masked<T> b = random_masked<T>(rows, cols);
  const compressed_matrix<T> left = a.on(place);
  compressed_matrix<T> c = left - 2 * b.on(place);
  CHECK(has_entries(c, {a.values - T(2) * b.values, a.stored + b.stored}));
  c += left;
  CHECK(has_entries(c, {T(2) * (a.values - b.values), a.stored + b.stored}));
  CHECK(has_entries(element_prod(left, b.on(place)),
                    {a.values.cwiseProduct(b.values), a.stored.cwiseProduct(b.stored)}));
}

template <class T>
void check_scaling_and_norms(device place) {
  const masked<T> a = random_masked<T>(70, 90);
  const compressed_matrix<T> sparse = a.on(place);
  const host<T> down = whole_numbers<T>(70);
  const host<double> across = whole_numbers<double>(90);
  CHECK(has_entries(
      scale_columns(scale_rows(sparse, to_vector(down, place)), to_vector(across, place)),
      {down.asDiagonal() * a.values * across.cast<T>().asDiagonal(), a.stored}));
  CHECK(equals(row_sum(sparse), a.values.rowwise().sum()));
  CHECK(equals(column_sum(sparse), a.values.colwise().sum().transpose()));
  CHECK(static_cast<double>(norm_inf(sparse)) ==
        doctest::Approx(a.values.cwiseAbs().rowwise().sum().maxCoeff()).epsilon(1e-13));
  CHECK(fetch(norm_2(sparse, perch::each_row)).isApprox(a.values.rowwise().norm(), 1e-13));
}

}  // namespace

TEST_SUITE("sparse_algebra") {
  TEST_CASE("sums lie on the union of the patterns, and products on the intersection") {
    for (const device place : usual_devices()) {
      check_sums<double>(40, 700, place);
      check_sums<double>(0, 5, place);
      check_sums<double>(5, 0, place);
    }
    const masked<double> a = random_masked(9, 9);
    CHECK(has_entries(a.on() + compressed_matrix<double>(9, 9), a));
  }

  TEST_CASE("a sum takes diagonal matrices") {
    const masked<double> a = random_masked(30, 30);
    const host<double> d = whole_numbers<double>(30);
    const host<double> ones = host<double>::Identity(30, 30);
    CHECK(has_entries(a.on() + diag(to_vector(d)),
                      {a.values + host<double>(d.asDiagonal()), a.stored + ones}));
    CHECK(has_entries(perch::identity_matrix<double>(30) - a.on(),
                      {ones - a.values, a.stored + ones}));
    const csr_arrays<double> below{3, 3, {0, 0, 1, 2}, {0, 1}, {4, 5}};
    CHECK(rows_of(diags(vector_of<double>({4, 5}), -1)) == below);
  }

  TEST_CASE("a repeated sum or product redoes only the values") {
    masked<double> a = random_masked(50, 50);
    const masked<double> b = random_masked(50, 50);
    compressed_matrix<double> left = a.on();
    const compressed_matrix<double> right = b.on();
    compressed_matrix<double> total = left - 2 * right;
    compressed_matrix<double> product = prod(left, right);
    a.values *= 3;
    left.set_values(a.rows().values);

    const counter since;
    total = left - 2 * right;
    CHECK(since.launches() == 1);
    product = prod(left, right);
    CHECK((since.allocations() == 0 && since.downloaded() == 0 && since.in_use() == 0));
    CHECK(has_entries(total, {a.values - 2 * b.values, a.stored + b.stored}));
    CHECK(has_entries(product, {a.values * b.values, a.stored * b.stored}));
  }

  TEST_CASE("a sum is made on the device of its left side, and may read that") {
    const masked<double> a = random_masked(20, 20);
    const device elsewhere = discrete_device(0);
    const compressed_matrix<double> far = a.on(elsewhere);
    compressed_matrix<double> near =
        masked<double>{a.values.transpose(), a.stored.transpose()}.on();
    const counter since(elsewhere);
    near = far + near;
    CHECK((since.launches() == 0 && near.device() == perch::default_device()));
    near -= 2 * trans(near);
    CHECK(has_entries(near, {-a.values - a.values.transpose(), a.stored + a.stored.transpose()}));
  }

  TEST_CASE("rows and columns are scaled and summed") {
    for (const device place : usual_devices()) {
      check_scaling_and_norms<double>(place);
    }
  }

  TEST_CASE("triangles, submatrices and permutations") {
    const masked<double> a = random_masked(40, 40);
    for (const device place : usual_devices()) {
      const compressed_matrix<double> whole = a.on(place);
      CHECK(has_entries(tril(whole), {a.values, a.stored.triangularView<Eigen::Lower>()}));
      CHECK(
          has_entries(triu(whole, 1), {a.values, a.stored.triangularView<Eigen::StrictlyUpper>()}));
      const auto picks = [&](const auto& part, const std::vector<int>& i,
                             const std::vector<int>& j) {
        return has_entries(part, {a.values(i, j), a.stored(i, j)});
      };
      CHECK(picks(project(whole, range(5, 8), slice(1, 7, 4)), {5, 6, 7}, {1, 8, 15, 22}));
      CHECK(picks(project(whole, range(5, 5), range(0, 2)), {}, {0, 1}));
      const std::vector<int> some = random_indices(55, 40);
      const std::vector<int> order = random_indices(40, 40);
      CHECK(picks(project(whole, vector_of(some, place), vector_of(order, place)), some, order));
      CHECK(picks(permute(whole, vector_of(order, place)), order, order));
    }
  }

  TEST_CASE("small entries are dropped, and NaN is not") {
    const compressed_matrix<double> a(
        2, 3, {{0, 0, 0.0}, {0, 2, -2.0}, {1, 0, 0.5}, {1, 1, not_a_number<double>}});
    CHECK(pruned(a).nnz() == 3);
    const csr_arrays<double> kept = rows_of(pruned(a, 0.5));
    CHECK((kept.columns == std::vector<std::uint32_t>{2, 1} && kept.values[0] == -2));
  }

  TEST_CASE("matrices are made of blocks and of Kronecker products") {
    const masked<double> a = random_masked(12, 12);
    const masked<double> b = random_masked(7, 12);
    masked<double> saddle{host<double>::Zero(19, 19), host<double>::Zero(19, 19)};
    masked<double> tiled{host<double>(84, 144), host<double>(84, 144)};
    saddle.values << a.values, b.values.transpose(), b.values, host<double>::Zero(7, 7);
    saddle.stored << a.stored, b.stored.transpose(), b.stored, host<double>::Zero(7, 7);
    for (Eigen::Index k = 0; k < 144; ++k) {
      tiled.values.block(k / 12 * 7, k % 12 * 12, 7, 12) = a.values(k / 12, k % 12) * b.values;
      tiled.stored.block(k / 12 * 7, k % 12 * 12, 7, 12) = a.stored(k / 12, k % 12) * b.stored;
    }
    for (const device place : usual_devices()) {
      const compressed_matrix<double> first = a.on(place);
      const compressed_matrix<double> second = b.on(place);
      CHECK(has_entries(perch::bmat<double>({{first, trans(second)}, {second, {}}}), saddle));
      CHECK(has_entries(kron(first, second), tiled));
    }
  }

  TEST_CASE("sparse and dense matrices are assigned to each other") {
    const masked<double> a = random_masked(21, 34);
    matrix<double> dense = a.on();
    CHECK(equals(dense, a.values));
    compressed_matrix<double> back;
    back = dense;
    CHECK(has_entries(back, {a.values, a.values}));
    CHECK(throws<perch::shape_error>([&] { dense = trans(back); }, {"34x21", "21x34"}));
  }

  TEST_CASE("a real matrix multiplies a complex vector") {
    using complex = std::complex<double>;
    const masked<double> a = random_masked(21, 34);
    const host<complex> x = whole_numbers<complex>(34);
    CHECK(equals(prod(a.on(), to_vector(x)), a.values.cast<complex>() * x));
  }

  TEST_CASE("shapes and indices that do not fit are refused, and leave the target alone") {
    const masked<double> a = random_masked(6, 6);
    compressed_matrix<double> target = a.on();
    const compressed_matrix<double> wide(6, 7);
    const auto refused = [](const auto& action, const char* reason) {
      return throws<perch::shape_error>(action, {reason});
    };
    CHECK(refused([&] { target += wide; }, "6x7"));
    CHECK(refused([&] { target = wide + wide; }, "6x7"));
    CHECK(refused([&] { target = scale_rows(target, vector<double>(5)); }, "6 rows"));
    CHECK(refused([&] { target = project(wide, range(0, 6), range(2, 8)); }, "out of range"));
    CHECK(
        refused([&] { target = permute(target, vector_of<int>({0, 1, 2, 3, 4, 6})); }, "index 6"));
    CHECK(refused([&] { target = permute(target, vector_of<int>({0, 1, 2, 3, 4, -1})); }, "-1"));
    CHECK(refused([&] { target = perch::bmat<double>({{target}, {wide}}); }, "block (1, 0)"));
    CHECK(refused([&] { target = perch::bmat<double>({{target, {}}}); }, "column 1"));
    const compressed_matrix<double> huge(1, 1 << 20);
    CHECK(refused([&] { target = kron(huge, huge); }, "too many"));
    CHECK(has_entries(target, a));
  }

  TEST_CASE("the algebra of complex and single-precision matrices" * needs_thorough()) {
    for (const device place : kernel_devices()) {
      check_sums<std::complex<float>>(40, 700, place);
      check_scaling_and_norms<std::complex<double>>(place);
    }
  }

  TEST_CASE("norms neither overflow nor lose a NaN" * needs_thorough()) {
    const compressed_matrix<double> a(
        3, 2, {{0, 0, 3e300}, {0, 1, -4e300}, {2, 1, not_a_number<double>}});
    const host<double> norms = fetch(norm_2(a, perch::each_row));
    CHECK((norms(0) == doctest::Approx(5e300) && norms(1) == 0 && std::isnan(norms(2))));
    CHECK(std::isnan(fetch(norm_inf(a, perch::each_column))(1)));
    const auto top = project(a, range(0, 2), range(0, 2));
    CHECK(static_cast<double>(norm_frobenius(top)) == doctest::Approx(5e300));
    CHECK((static_cast<double>(norm_1(top)) == 4e300 &&
           static_cast<double>(sum(top)) == 3e300 - 4e300));
  }

  TEST_CASE("products with wide rows, and patterns of many rows" * needs_thorough()) {
    constexpr size_t size = 40000;
    std::vector<size_t> lengths = lengths_up_to(4, size);
    lengths[17] = size;
    lengths[size - 1] = 3000;
    const auto a = random_rows<double>(lengths, size);
    const auto b = random_rows<double>(lengths_up_to(5, size), size);
    std::vector<triplet<double>> both = compressed_matrix<double>(b).triplets();
    perch::detail::for_each_entry(
        a, [&](size_t i, size_t j, double value) { both.push_back({i, j, value}); });
    for (const device place : kernel_devices()) {
      const compressed_matrix<double> left(a, place);
      const compressed_matrix<double> right(b, place);
      CHECK(rows_of(prod(left, right)) == times(a, b));
      CHECK(rows_of(prod(left, left)) == times(a, a));
      const compressed_matrix<double> total = left + right;
      CHECK(rows_of(total) == perch::to_csr(size, size, both));
      const host<double> x = whole_numbers<double>(size);
      CHECK(equals(prod(total, to_vector(x, place)), times(a, x) + times(b, x)));
      CHECK(equals(row_sum(left), times<double>(a, host<double>::Ones(size, 1))));
    }
  }
}

}  // namespace test
