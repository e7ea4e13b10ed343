#include <perch/solvers/preconditioners/kept_matrix.hpp>

#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <vector>

#include "sparse_support.hpp"

namespace test {
namespace {

/// Patterns that reach every kind of tile and slice.
template <class T>
std::vector<csr_arrays<T>> awkward_patterns() {
  std::vector<size_t> uneven = lengths_up_to(3, 700);
  uneven[0] = 4097;
  uneven[130] = 512;
  uneven[131] = 513;
  uneven[300] = 33;
  uneven[400] = 300;
  uneven[500] = 4096;
  uneven[699] = 20000;
  std::vector<size_t> mostly_empty(1000);
  mostly_empty[777] = 1;
  return {random_rows<T>({2, 0, 5, 1}, 5),
          random_rows<T>({1}, 1),
          random_rows<T>(uneven, 20011),
          random_rows<T>(mostly_empty, 9),
          random_rows<T>(lengths_up_to(70, 333), 400),
          random_rows<T>(std::vector<size_t>(129, 16), 64),
          stencil<T>({70, 21, 13}, T(2))};
}

template <class M>
void check_residuals(device place) {
  using T = typename M::value_type;
  for (const csr_arrays<T>& rows : awkward_patterns<T>()) {
    CAPTURE(rows.rows);
    const host<T> x = whole_numbers<T>(rows.cols);
    const host<T> b = whole_numbers<T>(rows.rows);
    vector<T> r = to_vector<T>(b * not_a_number<perch::detail::real_of<T>>, place);
    r = to_vector(b, place) - prod(M(rows, place), to_vector(x, place));
    CHECK(equals(r, b - times(rows, x)));
  }
}

template <class T>
vector<T> precise(const csr_arrays<T>& a, const host<T>& x, device place) {
  return {perch::detail::precise_prod(compressed_matrix<T>(a, place), to_vector(x, place)), place};
}

/// Each entry becomes a pair of terms, 1 - (1 - small) (1 + small) times its own. In the working
/// precision, every such pair is zero.
template <class T>
void check_precise_products(device place) {
  using real = perch::detail::real_of<T>;
  const real small = std::ldexp(real(1), -std::numeric_limits<real>::digits / 2 - 2);
  for (const csr_arrays<T>& pattern : awkward_patterns<T>()) {
    CAPTURE(pattern.rows);
    const host<T> factors = whole_numbers<T>(pattern.cols);
    const host<T> expected = times(pattern, factors);
    CHECK(equals(precise(pattern, factors, place), expected));

    std::vector<triplet<T>> pairs;
    perch::detail::for_each_entry(pattern, [&](size_t i, size_t j, T value) {
      pairs.push_back({i, 2 * j, value});
      pairs.push_back({i, 2 * j + 1, -value * (1 - small)});
    });
    const host<T> x =
        (host<real>{{1}, {1 + small}}.template cast<T>() * factors.transpose()).reshaped();
    CHECK(equals(precise(perch::to_csr(pattern.rows, 2 * pattern.cols, pairs), x, place),
                 expected * small * small));
  }
}

template <class T>
void check_sparse_products(device place) {
  std::vector<size_t> uneven = lengths_up_to(4, 90);
  uneven[5] = 40;
  uneven[60] = 600;
  for (const auto& [a, b] :
       {std::pair(random_rows<T>(uneven, 700), random_rows<T>(lengths_up_to(14, 700), 5000)),
        std::pair(stencil<T>({9, 8, 7}, T(2)), stencil<T>({9, 8, 7})),
        std::pair(random_rows<T>({0, 0}, 3), random_rows<T>({1, 2, 0}, 4))}) {
    const compressed_matrix<T> c =
        prod(compressed_matrix<T>(a, place), compressed_matrix<T>(b, place));
    CHECK(c.device() == place);
    CHECK(rows_of(c) == times(a, b));
  }
}

template <class T, class Tag>
void check_triangle(const csr_arrays<T>& whole, Tag part, device place) {
  std::vector<triplet<T>> inside;
  perch::detail::for_each_entry(whole, [&](size_t i, size_t j, T value) {
    if (i == j || (j < i) == perch::detail::is_lower<Tag>) {
      inside.push_back({i, j, i == j && perch::detail::has_unit_diagonal<Tag> ? T(1) : value});
    }
  });
  const host<T> x = whole_numbers<T>(whole.rows);
  vector<T> b = to_vector(times(perch::to_csr(whole.rows, whole.cols, inside), x), place);
  inplace_solve(compressed_matrix<T>(whole, place), b, part);
  CHECK(equals(b, x));
}

}  // namespace

TEST_SUITE("sparse_products") {
  TEST_CASE("a residual is exact for every pattern, and ignores the left side") {
    for (const device place : kernel_devices()) {
      check_residuals<compressed_matrix<double>>(place);
      check_residuals<sliced_ell_matrix<double>>(place);
    }
    for (const device place : usual_devices()) {
      check_residuals<compressed_matrix<std::complex<double>>>(place);
      if (is_thorough()) {
        check_residuals<compressed_matrix<float>>(place);
        check_residuals<sliced_ell_matrix<float>>(place);
        check_residuals<sliced_ell_matrix<std::complex<double>>>(place);
      }
    }
  }

  TEST_CASE("the solvers' precise product keeps what is left when terms cancel") {
    for (const device place : kernel_devices()) {
      check_precise_products<double>(place);
      check_precise_products<std::complex<float>>(place);
      const double huge = std::numeric_limits<double>::max();
      const host<double> x{{huge}, {1}, {not_a_number<double>}};
      const host<double> y = fetch(precise(diagonal_rows<double>({-2, 3, 1}), x, place));
      CHECK(y(0) == -std::numeric_limits<double>::infinity());
      CHECK(y(1) == 3);
      CHECK(std::isnan(y(2)));
    }
  }

  TEST_CASE("a plan that is kept without its lists also multiplies the rows that were listed" *
            needs_thorough()) {
    const device gpu = kernel_devices().back();
    const auto arrays_of = [&](const csr_arrays<double>& rows) {
      return perch::detail::iterative::kept_matrix(compressed_matrix<double>(rows, gpu), gpu)
          .arrays();
    };
    // Four rows have 40,000 terms each, and the list has room for one of them.
    const auto left = random_rows<double>({200, 200, 3, 200, 200}, 200);
    const auto right = random_rows<double>(std::vector<size_t>(200, 200), 900);
    const auto a = arrays_of(left);
    const auto b = arrays_of(right);
    const auto listing = plan_product(a, b, gpu);
    REQUIRE(listing->first.positions.at.size() == 40'000);
    const auto kept = without_lists(listing);
    const auto outline = outline_of(*listing);
    REQUIRE((kept && outline));
    CHECK(kept->first.positions.at.empty());
    for (const auto& plan : {listing, kept, filled_in(*outline, a, b)}) {
      const auto product = perch::detail::multiply<double>(a, b, plan);
      CHECK(perch::detail::download_rows(product.expression()) == times(left, right));
    }
  }

  TEST_CASE("a residual is one kernel with no temporary") {
    const compressed_matrix<double> a(stencil<double>({50, 50}));
    const vector<double> x(2500);
    vector<double> r(2500);
    const counter since;
    r = r - prod(a, x);
    CHECK(since.launches() == 1);
    CHECK(explain(r, x - prod(a, x)).temporaries.empty());
  }

  TEST_CASE("a product may overwrite its factor, and work on views") {
    const auto rows = stencil<double>({30, 30}, 1);
    const compressed_matrix<double> a(rows);
    const host<double> values = whole_numbers<double>(900, 3);
    vector<double> x = to_vector<double>(values.col(0));
    x = prod(a, prod(a, x));
    CHECK(equals(x, times(rows, times<double>(rows, values.col(0)))));

    matrix<double> m = to_matrix(values);
    column(m, 2) = prod(a, column(m, 1));
    host<double> expected = values;
    expected.col(2) = times<double>(rows, values.col(1));
    CHECK(equals(m, expected));
  }

  TEST_CASE("padding never meets an infinity") {
    for (const auto& rows :
         {stencil<double>({10, 10}), random_rows<double>(lengths_up_to(5, 100), 100)}) {
      host<double> x = whole_numbers<double>(100);
      x(0) = x(10) = std::numeric_limits<double>::infinity();
      const host<double> y =
          fetch(vector<double>(100) - prod(sliced_ell_matrix<double>(rows), to_vector(x)));
      CHECK((y.array().isFinite() == times(rows, x).array().isFinite()).all());
    }
  }

  TEST_CASE("matrices without entries, rows or columns give zeros") {
    for (const auto& [rows, cols] : {std::pair<size_t, size_t>{3, 4}, {0, 4}, {3, 0}, {0, 0}}) {
      const compressed_matrix<double> a(rows, cols);
      CHECK(values_of(prod(a, vector<double>(cols))) == std::vector<double>(rows));
      CHECK(values_of(prod(trans(a), vector<double>(rows))) == std::vector<double>(cols));
      CHECK(values_of(diag(a)) == std::vector<double>(std::min(rows, cols)));
      CHECK(compressed_matrix<double>(prod(a, trans(a))).size2() == rows);
    }
    CHECK(values_of(prod(trans(compressed_matrix<double>()), vector<double>())).empty());
  }

  TEST_CASE("shapes that do not fit are named") {
    const compressed_matrix<double> a(4, 5);
    vector<double> y(4);
    compressed_matrix<double> c(3, 3);
    CHECK(throws<perch::shape_error>([&] { y = prod(a, y); }, {"4x5", "size 4"}));
    CHECK(throws<perch::shape_error>([&] { c = prod(a, a); }, {"4x5"}));
    CHECK(throws<perch::shape_error>([&] { c = trans(a); }, {"5x4", "3x3"}));
    CHECK(throws<perch::shape_error>([&] { y = solve(a, y, perch::lower_tag()); }));
  }

  TEST_CASE("transposes are exact for every pattern") {
    for (const device place : usual_devices()) {
      for (const auto& rows : awkward_patterns<double>()) {
        const compressed_matrix<double> a(rows, place);
        const host<double> x = whole_numbers<double>(rows.rows);
        CHECK(equals(prod(to_vector(x, place), a), times(transposed(rows), x)));
        CHECK(rows_of(compressed_matrix<double>(trans(a))) == transposed(rows));
      }
    }
    const auto very_wide = random_rows<double>(lengths_up_to(900, 300), 70000);
    CHECK(rows_of(trans(compressed_matrix<double>(very_wide))) == transposed(very_wide));
  }

  TEST_CASE("a GPU transposes millions of entries by its general sort") {
    const auto rows = stencil<double>({500, 460});
    REQUIRE(rows.values.size() > 1 << 20);
    const compressed_matrix<double> a(rows, kernel_devices().back());
    const compressed_matrix<double> lopsided = a + triu(a, 1);
    CHECK(rows_of(trans(lopsided)) == transposed(rows_of(lopsided)));
  }

  TEST_CASE("an adjoint conjugates, and a factor scales") {
    using complex = std::complex<double>;
    const auto rows = random_rows<complex>(lengths_up_to(4, 20), 9);
    auto expected = transposed(rows);
    for (complex& value : expected.values) {
      value = 2.0 * std::conj(value);
    }
    CHECK(rows_of(-(-4 * adjoint(compressed_matrix<complex>(rows))) / 2) == expected);
  }

  TEST_CASE("the diagonal has zeros where nothing is stored") {
    const compressed_matrix<double> a(3, 4, {{0, 0, 5.0}, {1, 0, 6.0}, {1, 3, 7.0}, {2, 2, 8.0}});
    CHECK(values_of(diag(a)) == std::vector<double>{5, 0, 8});
  }

  TEST_CASE("indices of 64 bits give the same product") {
    const auto rows = awkward_patterns<double>()[2];
    const csr_arrays<double, std::uint64_t> wide{rows.rows,
                                                 rows.cols,
                                                 {rows.row_starts.begin(), rows.row_starts.end()},
                                                 {rows.columns.begin(), rows.columns.end()},
                                                 rows.values};
    const host<double> x = whole_numbers<double>(rows.cols);
    for (const device place : usual_devices()) {
      const auto a = perch::detail::upload_rows(wide, place).expression();
      CHECK(equals(prod(a, to_vector(x, place)), times(rows, x)));
      CHECK(throws<perch::shape_error>([&] { return trans(a); }, {"32 bits"}));
    }
    const compressed_matrix<double> huge(2, size_t{1} << 40, {{1, size_t{1} << 39, 7.0}});
    CHECK(huge(1, size_t{1} << 39) == 7);
  }

  TEST_CASE("sparse times dense, and dense times sparse") {
    for (const device place : usual_devices()) {
      for (const auto& rows : awkward_patterns<double>()) {
        for (const size_t cols : {size_t{3}, rows.rows < 1000 ? size_t{37} : size_t{2}}) {
          const host<double> b = whole_numbers<double>(rows.cols, cols);
          CHECK(equals(prod(compressed_matrix<double>(rows, place), to_matrix(b, place)),
                       times(rows, b)));
        }
      }
    }
    const auto rows = random_rows<double>(lengths_up_to(9, 50), 40);
    const host<double> b = whole_numbers<double>(19, 50);
    const host<double> c = whole_numbers<double>(19, 40);
    for (const device place : usual_devices()) {
      CHECK(equals(
          prod(to_matrix(b, place), compressed_matrix<double>(rows, place)) + to_matrix(c, place),
          times<double>(transposed(rows), b.transpose()).transpose() + c));
    }
  }

  TEST_CASE("sparse times sparse is exact, with sorted rows") {
    for (const device place : usual_devices()) {
      check_sparse_products<double>(place);
      if (is_thorough()) {
        check_sparse_products<std::complex<double>>(place);
      }
    }
    const auto rows = random_rows<double>(lengths_up_to(4, 30), 30);
    compressed_matrix<double> a(rows);
    const host<double> x = whole_numbers<double>(30);
    CHECK(equals(prod(prod(a, a), to_vector(x)), times(rows, times(rows, x))));
    a = prod(trans(a), prod(a, a));
    CHECK(rows_of(a) == times(transposed(rows), times(rows, rows)));
  }

  TEST_CASE("each triangle is solved, with narrow levels and wide ones") {
    for (const device place : usual_devices()) {
      // The second has two levels, each of half the rows.
      auto pairs = stencil<double>({2, 17000});
      for (size_t i = 0; i < pairs.rows; ++i) {
        for (size_t k = pairs.row_starts[i]; k < pairs.row_starts[i + 1]; ++k) {
          pairs.columns[k] =
              pairs.columns[k] / 2 == i / 2 ? pairs.columns[k] : static_cast<std::uint32_t>(i ^ 1);
        }
      }
      for (const auto& rows : {stencil<double>({13, 9}, 2), pairs}) {
        check_triangle(rows, perch::lower_tag(), place);
        check_triangle(rows, perch::upper_tag(), place);
        check_triangle(rows, perch::unit_lower_tag(), place);
        check_triangle(rows, perch::unit_upper_tag(), place);
      }
    }
  }

  TEST_CASE("a triangle at either end of the range has the same solution") {
    for (const double scale : {1.0, 0x1p-1074, 0x1p1021}) {
      CAPTURE(scale);
      const compressed_matrix<double> a(2, 2,
                                        {{0, 0, 4 * scale}, {1, 0, -scale}, {1, 1, 4 * scale}});
      const vector<double> b = vector_of<double>({7 * scale, 7 * scale});
      CHECK(values_of(solve(a, b, perch::lower_tag())) == std::vector{1.75, 2.1875});
    }
  }

  TEST_CASE("a singular triangle is refused, and a solver is reused") {
    const compressed_matrix<double> a(3, 3, {{0, 0, 2.0}, {1, 0, 1.0}, {2, 2, 4.0}});
    vector<double> b = vector_of<double>({2, 3, 4});
    CHECK(throws<perch::numerical_error>([&] { inplace_solve(a, b, perch::lower_tag()); },
                                         {"row 1"}));
    const perch::triangular_solver solver(a, perch::unit_lower_tag());
    solver.apply(b);
    solver.apply(b);
    CHECK(values_of(b) == std::vector<double>{2, -1, 4});
  }
}

}  // namespace test
