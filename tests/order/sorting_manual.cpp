// The examples of docs/sorting.md.

#include "order_support.hpp"

namespace test {
TEST_SUITE_BEGIN("sorting_manual");

TEST_CASE("sorting and its indices" * needs_thorough()) {
  const perch::vector<float> x{3, 1, 2, 1};
  const perch::matrix<float> A{{1, 9, 5}, {8, 2, 4}};

  perch::vector<float> y = sort(x);
  perch::vector<std::uint64_t> order = argsort(x, perch::descending);
  perch::matrix<float> B = 2 * sort(element_abs(A), perch::each_row);
  CHECK(values_of(y) == std::vector<float>{1, 1, 2, 3});
  CHECK(values_of(order) == index_list{0, 2, 1, 3});
  CHECK(values_of(B) == std::vector<float>{2, 10, 18, 4, 8, 16});

  perch::matrix<float> best;
  perch::matrix<int> columns;
  top_k(A, 2, best, columns, perch::each_row);
  CHECK(values_of(best) == std::vector<float>{9, 5, 8, 4});
  CHECK(values_of(columns) == std::vector{1, 2, 0, 2});

  const float middle = median(x);
  perch::vector<float> quartiles = quantile(x, {0.25, 0.5, 0.75});
  B = A - as_columns(median(A, perch::each_row));
  CHECK(middle == 1.5);
  CHECK(values_of(quartiles) == std::vector<float>{1, 1.5, 2.25});
  CHECK(values_of(B) == std::vector<float>{-4, 4, 0, 4, -2, 0});

  B = gather(A, argsort(column(A, 1)));
  CHECK(values_of(B) == std::vector<float>{8, 2, 4, 1, 9, 5});

  perch::vector<float> large = compress(x > 1, x);
  perch::matrix<float> rows = compress(row_sum(A) > 14, A);
  CHECK(values_of(large) == std::vector<float>{3, 2});
  CHECK(values_of(rows) == std::vector<float>{1, 9, 5});
}

TEST_CASE("the means of clusters" * needs_thorough()) {
  const perch::matrix<float> points{{0, 0}, {4, 4}, {2, 0}};
  const perch::vector<int> labels{0, 1, 0};
  const perch::vector<float> sizes = element_cast<float>(bincount(labels, 2));
  perch::matrix<float> means = element_div(sum_by_label(points, labels, 2), as_columns(sizes));
  CHECK(values_of(means) == std::vector<float>{1, 0, 4, 4});
}

TEST_SUITE_END();
}  // namespace test
