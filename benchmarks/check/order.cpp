// Cases for sorting and selection.
#include <perch/order.hpp>

#include <algorithm>
#include <functional>
#include <numeric>

#include "cases.hpp"

namespace checks {
namespace {

constexpr unsigned key_range = 1 << 20;

table with_sorted_rows(table a) {
  for (size_t i = 0; i < a.rows; ++i) {
    std::ranges::sort(std::span(a.values).subspan(i * a.cols, a.cols));
  }
  return a;
}

/// The length chooses the kernel.
template <size_t Length>
void sorted_rows(device place, size_t rows) {
  const table a = whole_numbers(rows, Length, 1, key_range);
  expect("sort(A, each_row)", computed(place, sort(matrix_on(place, a), perch::each_row)),
         with_sorted_rows(a));
}

void sorted_with_indices(device place, size_t n) {
  const table a = whole_numbers(n, 1, 2, key_range);
  std::vector<size_t> order(n);
  std::iota(order.begin(), order.end(), size_t{0});
  std::ranges::sort(order, {}, [&](size_t i) { return std::pair(a(i), i); });
  vector<float> values(place);
  vector<std::uint32_t> indices(place);
  sort(vector_on(place, a), values, indices);
  expect("the values", fetched(values),
         tabulate(n, 1, [&](size_t i, size_t) { return a(order[i]); }));
  expect("the indices", fetched(indices),
         tabulate(n, 1, [&](size_t i, size_t) { return order[i]; }));
}

void greatest_few(device place, size_t n) {
  constexpr size_t k = 10;
  const table a = whole_numbers(1, n, 3, key_range);
  const table sorted = with_sorted_rows(a);
  expect("top_k(x, 10)", computed(place, top_k(vector_on(place, a), k)),
         tabulate(k, 1, [&](size_t i, size_t) { return sorted(0, n - 1 - i); }));
}

void middle_element(device place, size_t odd) {
  const table a = whole_numbers(1, odd, 4, key_range);
  const float found = median(vector_on(place, a));
  expect("median(x)", found, with_sorted_rows(a)(0, odd / 2));
}

void masked_elements(device place, size_t n) {
  table a = whole_numbers(n, 1, 5, key_range);
  const vector<float> x = vector_on(place, a);
  a.rows -= std::erase_if(a.values, [](double value) { return value <= 0; });
  expect("compress(x > 0, x)", computed(place, compress(x > 0.F, x)), a);
}

void sums_of_labels(device place, size_t n) {
  constexpr unsigned most = 3;
  const table a = whole_numbers(n, 1, 6);
  table labels = whole_numbers(n, 1, 7, most);
  table sums(2 * most + 1);
  for (size_t i = 0; i < n; ++i) {
    labels(i) += most;
    sums(static_cast<size_t>(labels(i))) += a(i);
  }
  expect("sum_by_label(x, labels)",
         computed(place, sum_by_label(vector_on(place, a), vector_on<std::uint32_t>(place, labels),
                                      sums.rows)),
         sums);
}

}  // namespace

std::vector<check_case> order_cases() {
  return {{"sort", "rows of 50", sorted_rows<50>, 11, 20'001},
          {"sort", "rows of 1000", sorted_rows<1000>, 3, 1001},
          {"sort", "one long row, with indices", sorted_with_indices, 150'001, 2'000'001},
          {"sort", "top 10", greatest_few, 5001, 2'000'001},
          {"sort", "median", middle_element, 1001, 2'000'001},
          {"sort", "mask", masked_elements, 5001, 4'000'001},
          {"sort", "sums by label", sums_of_labels, 1001, 2'000'001}};
}

}  // namespace checks
