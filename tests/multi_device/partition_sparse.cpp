#include "multi_device/grid.hpp"
#include "support.hpp"

namespace test {
TEST_SUITE_BEGIN("partition_sparse");

namespace {

using split_sparse = perch::partitioned_compressed_matrix<double>;
using split_doubles = perch::partitioned_vector<double>;

perch::partition with_a_gap() {
  return {{discrete_device(0), discrete_device(0), discrete_device(1)}, {2, 0, 3}};
}

}  // namespace

TEST_CASE("a partitioned sparse product exchanges only what neighbours need") {
  const perch::csr_arrays<double> rows = grid_rows(20, 0, 400);
  const vector<double> x = to_vector(whole_numbers<double>(400), discrete_device(0));
  const host<double> expected = fetch(prod(perch::compressed_matrix<double>(rows, x.device()), x));
  const split_sparse A(rows, with_a_gap());
  split_doubles X(x, with_a_gap());
  const counter first(discrete_device(0));
  const counter second(discrete_device(1));
  X = prod(A, X);
  CHECK(first.migrated() == 20 * sizeof(double));
  CHECK(second.migrated() == 20 * sizeof(double));
  CHECK(equals(X, expected));

  CHECK(equals(prod(A, x), expected));
  CHECK(equals(split_doubles(prod(A, x), {discrete_device(1), discrete_device(0)}), expected));
  CHECK(values_of(diag(A))[398] == 6);
  CHECK(throws<perch::shape_error>([&] { X = prod(A, split_doubles(3, with_a_gap())); },
                                   {"400x400", "size 3"}));
}

TEST_CASE("a partitioned sparse matrix may be rectangular, and must be valid") {
  perch::csr_arrays<double> rows = grid_rows(5, 7, 11);
  const vector<double> x = to_vector(whole_numbers<double>(25), discrete_device(0));
  const perch::compressed_matrix<double> whole(rows, x.device());
  const split_sparse A(whole, with_a_gap());
  CHECK(equals(prod(A, x), fetch(prod(whole, x))));
  CHECK(throws<perch::shape_error>([&] { (void)diag(A); }, {"square"}));
  rows.columns.back() = 25;
  CHECK(throws<perch::shape_error>([&] { split_sparse(rows, with_a_gap()); }));
}

TEST_CASE("CG runs on partitions, and its iterations allocate nothing") {
  const host<double> b = random_host<double>(400);
  const split_sparse A(grid_rows(20, 0, 400), with_a_gap());
  const split_doubles B(to_vector(b, discrete_device(0)), with_a_gap());
  const perch::cg_tag tag(1e-10, 200);
  const split_doubles X = solve(A, B, tag);
  CHECK(grid_residual(20, 0, fetch(X), b) <= 1e-10);

  const auto lazy = [&] {
    const split_sparse short_lived(grid_rows(20, 0, 400), with_a_gap());
    return solve(short_lived, to_vector(b, discrete_device(0)), tag);
  }();
  if (is_thorough()) {
    CHECK(grid_residual(20, 0, fetch(lazy), b) <= 1e-10);
  }

  split_doubles Y(400, with_a_gap());
  std::optional<counter> later;
  const perch::solve_report report =
      iterative_solve(A, B, Y, tag, perch::no_precond(), [&](size_t done, double) {
        if (done == 10) {
          later.emplace(discrete_device(1));
        }
        CHECK((!later || later->allocations() == 0));
      });
  CHECK(report.iterations > 20);
  CHECK(equals(Y, fetch(X)));
}

TEST_SUITE_END();
}  // namespace test
