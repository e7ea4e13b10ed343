// Small runs of every sparse kernel, for Oclgrind to check their bounds and races.

#include <vector>

#include "sparse_support.hpp"

namespace test {

TEST_SUITE("sparse_safety") {
  TEST_CASE("products with dense factors") {
    std::vector<size_t> lengths = lengths_up_to(3, 150);
    lengths[1] = 40;
    lengths[70] = 520;
    lengths[149] = 4100;
    for (const device place : usual_devices()) {
      for (const auto& rows : {random_rows<double>(lengths, 4100), stencil<double>({40, 3})}) {
        const compressed_matrix<double> a(rows, place);
        const host<double> x = whole_numbers<double>(rows.cols, 3);
        const vector<double> first = to_vector<double>(x.col(0), place);
        const vector<double> zeros(rows.rows, place);
        const host<double> y = times(rows, x);
        CHECK(equals(zeros - prod(a, first), -y.col(0)));
        CHECK(equals(zeros - perch::detail::precise_prod(a, first), -y.col(0)));
        CHECK(equals(zeros - prod(sliced_ell_matrix<double>(a), first), -y.col(0)));
        CHECK(equals(prod(a, to_matrix(x, place)), y));
      }
    }
  }

  TEST_CASE("transposes, sparse products and triangles") {
    const auto rows = random_rows<double>({3, 0, 60, 1}, 300);
    const auto other = random_rows<double>(lengths_up_to(5, 300), 100);
    const auto square = stencil<double>({7, 5});
    for (const device place : usual_devices()) {
      const compressed_matrix<double> a(rows, place);
      CHECK(rows_of(trans(a)) == transposed(rows));
      CHECK(rows_of(prod(a, compressed_matrix<double>(other, place))) == times(rows, other));
      const vector<double> x =
          solve(compressed_matrix<double>(square, place),
                to_vector<double>(host<double>::Ones(35, 1), place), perch::unit_lower_tag());
      CHECK(x(8) == 5);
    }
  }

  TEST_CASE("sums, parts, assembly and blocks") {
    const auto rows = random_rows<double>({3, 0, 90, 1, 2, 5}, 90);
    const host<double> x = whole_numbers<double>(90);
    for (const device place : usual_devices()) {
      const compressed_matrix<double> a(rows, place);
      const compressed_matrix<double> upper = triu(a, 1);
      CHECK(rows_of(upper + compressed_matrix<double>(tril(a))) == rows);
      CHECK(rows_of(kron(project(a, range(0, 6), range(0, 90)),
                         perch::sparse_identity<double>(1))) == rows);
      CHECK(equals(row_sum(a), times<double>(rows, host<double>::Ones(90, 1))));
      const perch::block_compressed_matrix<double, 3> blocks = a;
      CHECK(equals(prod(blocks, to_vector(x, place)), times(rows, x)));
      CHECK(times(rows_of(blocks), x) == times(rows, x));
    }
  }

  TEST_CASE("updates with sums, and aggregation") {
    for (const device place : usual_devices()) {
      const test_system<double> system(stencil<double>({12, 11}), place);
      perch::amg_tag small;
      small.set_coarsening_cutoff(30);
      const perch::cg_tag tag(1e-2);
      CHECK(system.is_solved(solve(system.a, system.b, tag, perch::amg_precond(system.a, small)),
                             tag));
    }
  }
}

}  // namespace test
