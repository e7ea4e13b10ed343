#include <Eigen/SparseCore>

#include <cstdint>
#include <map>
#include <thread>
#include <vector>

#include "sparse_support.hpp"

namespace test {

TEST_SUITE("sparse_matrices") {
  TEST_CASE("triplets in any order are sorted, and repeated ones summed") {
    for (const size_t cols : {1U, 40U, 100000U}) {
      std::vector<triplet<double>> entries;
      std::map<std::pair<size_t, size_t>, double> expected;
      for (int n = 0; n < 900; ++n) {
        entries.push_back({between(0, 3) * between(0, 3), between(0, cols - 1), n - 7.0});
        expected[{entries.back().row, entries.back().column}] += entries.back().value;
      }
      const compressed_matrix<double> a(11, cols, entries);
      REQUIRE(a.nnz() == expected.size());
      auto next = expected.begin();
      for (const auto& [row, column, value] : a.triplets()) {
        REQUIRE((next->first == std::pair(row, column) && next->second == value));
        ++next;
      }
    }
  }

  TEST_CASE("compressed rows are sorted, merged and narrowed") {
    const csr_arrays<double> tidy{2, 4, {0, 2, 3}, {1, 3, 0}, {2, 4, 5}};
    const csr_arrays<double, std::uint64_t> wide{2, 4, {0, 3, 4}, {3, 1, 3, 0}, {1, 2, 3, 5}};
    compressed_matrix<double> a(wide);
    CHECK(rows_of(a) == tidy);
    CHECK(values_of(a.row_starts()) == tidy.row_starts);
    CHECK(values_of(a.column_indices()) == tidy.columns);

    a.clear();
    CHECK((a.nnz() == 0 && a.size1() == 2 && a.size2() == 4));
    a.set(tidy.row_starts.data(), tidy.columns.data(), tidy.values.data(), 2, 4, 3);
    CHECK(rows_of(a) == tidy);

    const std::vector<int> starts{0, 1, 1};
    std::vector<int> columns{2};
    a.set(starts.data(), columns.data(), tidy.values.data(), 2, 4, 1);
    columns[0] = -1;
    CHECK(throws<perch::shape_error>(
        [&] { a.set(starts.data(), columns.data(), tidy.values.data(), 2, 4, 1); }));
    CHECK((a.nnz() == 1 && a(0, 2) == tidy.values[0]));
  }

  TEST_CASE("arrays that describe no matrix are refused, and leave the target alone") {
    const csr_arrays<double> good{2, 2, {0, 1, 2}, {0, 1}, {1, 2}};
    compressed_matrix<double> a(good);
    const auto refused = [&](const csr_arrays<double>& bad, const char* reason) {
      return throws<perch::shape_error>([&] { perch::copy(bad, a); }, {reason});
    };
    CHECK(refused({2, 2, {0, 2}, {0, 1}, {1, 2}}, "3 row starts"));
    CHECK(refused({2, 2, {}, {}, {}}, "3 row starts"));
    CHECK(refused({2, 2, {1, 2, 3}, {0, 1}, {1, 2}}, "from 0"));
    CHECK(refused({2, 2, {0, 1, 2}, {0}, {1, 2}}, "as many columns"));
    CHECK(refused({2, 2, {0, 9, 2}, {0, 1}, {1, 2}}, "row 1 ends before"));
    CHECK(refused({2, 2, {0, 1, 2}, {0, 2}, {1, 2}}, "(1, 2) is out of range"));
    CHECK(rows_of(a) == good);
    CHECK(throws<perch::shape_error>([] { compressed_matrix<double>(2, 2, {{2, 0, 1.0}}); },
                                     {"(2, 0)"}));
    CHECK(throws<perch::shape_error>([] { compressed_matrix<double>(SIZE_MAX, 2); }, {"too many"}));
  }

  TEST_CASE("maps go there and back") {
    const std::vector<std::map<unsigned, double>> rows{{{4, 1.0}, {0, 2.0}}, {}, {{2, 0.0}}};
    compressed_matrix<double> a;
    perch::copy(rows, a);
    CHECK((a.size1() == 3 && a.size2() == 5 && a.nnz() == 3));
    std::vector<std::map<unsigned, double>> back;
    perch::copy(a, back);
    CHECK(back == rows);

    compressed_matrix<double> wider(3, 9);
    perch::copy(rows, wider);
    CHECK(wider.size2() == 9);
    compressed_matrix<double> shorter(2, 9);
    CHECK(throws<perch::shape_error>([&] { perch::copy(rows, shorter); }, {"3x9", "2x9"}));
  }

  TEST_CASE("Eigen's sparse matrices go there and back") {
    const auto rows = random_rows<double>(lengths_up_to(5, 30), 20);
    Eigen::SparseMatrix<double> theirs;
    perch::copy(compressed_matrix<double>(rows), theirs);
    REQUIRE((theirs.rows() == 30 && theirs.cols() == 20));
    perch::detail::for_each_entry(rows, [&](size_t i, size_t j, double value) {
      REQUIRE(theirs.coeff(static_cast<int>(i), static_cast<int>(j)) == value);
    });
    compressed_matrix<double> back;
    perch::copy(theirs, back);
    CHECK(rows_of(back) == rows);
  }

  TEST_CASE("the kinds of matrix convert to each other") {
    for (const auto& rows : {random_rows<double>(lengths_up_to(9, 70), 50),
                             stencil<double>({9, 11}), random_rows<double>({0, 0}, 3)}) {
      const sliced_ell_matrix<double> sliced(rows);
      const coordinate_matrix<double> coordinates = sliced;
      const compressed_matrix<double> compressed = coordinates;
      CHECK(rows_of(compressed) == rows);
      CHECK(rows_of(sliced_ell_matrix<double>(compressed)) == rows);
      CHECK(rows_of(sliced_ell_matrix<double>(sliced)) == rows);

      std::vector<std::uint32_t> entry_rows;
      for (const triplet<double>& entry : compressed.triplets()) {
        entry_rows.push_back(static_cast<std::uint32_t>(entry.row));
      }
      CHECK(values_of(coordinates.row_indices()) == entry_rows);
    }
  }

  TEST_CASE_TEMPLATE("values change without the pattern, and expressions see it", M,
                     compressed_matrix<double>, sliced_ell_matrix<double>) {
    auto rows = stencil<double>({7, 6}, 2);
    M a(rows);
    const host<double> x = whole_numbers<double>(42);
    const auto straight = prod(a, to_vector(x));
    const auto turned = prod(trans(a), to_vector(x));

    for (double& value : rows.values) {
      value = static_cast<double>(between(0, 9));
    }
    const counter since;
    a.set_values(rows.values);
    CHECK(since.uploaded() == rows.nnz() * sizeof(double));
    CHECK(equals(straight, times(rows, x)));
    CHECK(equals(turned, times(transposed(rows), x)));

    rows.values.pop_back();
    CHECK(throws<perch::shape_error>([&] { a.set_values(rows.values); }));

    a(3, 3) = 20;
    a(3, 3) *= 5;
    a(3, 3) /= 2;
    a(0, 41) += 8;
    CHECK((a(3, 3) == 50 && a(0, 41) == 8 && a(41, 0) == 0 && a.nnz() == rows.columns.size() + 1));
    CHECK(throws<perch::shape_error>([&] { a(42, 0) = 1; }, {"(42, 0)", "42x42"}));
    a.resize(4, 50);
    CHECK((a.size1() == 4 && a.size2() == 50 && a(3, 3) == 50));
  }

  TEST_CASE("a sparse matrix owns, replicates and migrates as a dense one does") {
    const device first = discrete_device(0);
    const device second = perch::default_device();
    const auto rows = stencil<double>({20, 10});
    const host<double> values = whole_numbers<double>(200);
    compressed_matrix<double> a(rows, first);
    const vector<double> x = to_vector(values, second);
    vector<double> y(200, second);

    CHECK_FALSE(a.resident_on(second));
    y = prod(a, x);
    CHECK((a.resident_on(second) && a.device() == first));
    const counter since(second);
    y = prod(a, x);
    CHECK(since.migrations() == 0);

    a.set_values(rows.values);
    CHECK_FALSE(a.resident_on(second));
    a.prefetch(second).wait();
    CHECK(since.migrated() == rows.nnz() * sizeof(double));

    compressed_matrix<double> other(second);
    other = a;
    CHECK((other.device() == second && rows_of(other) == rows));
    other(0, 0) = 9;
    CHECK(a(0, 0) == 4);

    const auto product = prod(a, x);
    a.migrate(second);
    CHECK(a.device() == second);
    const compressed_matrix<double> taken = std::move(a);
    CHECK(a.size1() == 0);  // NOLINT(bugprone-use-after-move): it is promised to be unbound.
    CHECK(equals(product, times(rows, values)));
  }

  TEST_CASE("threads share the first transpose of a matrix") {
    const auto rows = random_rows<double>(lengths_up_to(9, 300), 200);
    const compressed_matrix<double> a(rows);
    const host<double> x = whole_numbers<double>(300);
    std::vector<host<double>> results(4);
    std::vector<std::thread> threads;
    threads.reserve(results.size());
    for (host<double>& result : results) {
      threads.emplace_back([&] { result = fetch(prod(trans(a), to_vector(x))); });
    }
    for (size_t n = 0; n < threads.size(); ++n) {
      threads[n].join();
      CHECK(results[n] == times(transposed(rows), x));
    }
  }
}

}  // namespace test
