#include <utility>

#include "order_support.hpp"

namespace test {
TEST_SUITE_BEGIN("sorting");

using shapes = std::initializer_list<std::pair<size_t, size_t>>;

TEST_CASE("a sort is stable at every length, with NaN as the greatest element") {
  for (const device place : kernel_devices()) {
    for (const auto& [lines, length] : shapes{{1, 1},
                                              {300, 2},
                                              {41, 64},
                                              {7, 65},
                                              {5, 128},
                                              {37, 129},
                                              {9, 1000},
                                              {2, 2048},
                                              {1, 2049},
                                              {1, 4096},
                                              {3, 4097},
                                              {1, 9001},
                                              {1, 140001},
                                              {2, 66000}}) {
      check_first<float>(place, lines, length, length);
    }
  }
}

TEST_CASE("top_k and bottom_k give the start of a sort") {
  for (const device place : kernel_devices()) {
    for (const size_t k : {1U, 32U, 33U, 128U}) {
      check_first<float>(place, 3, 5001, k);
    }
    check_first<float>(place, 20, 40, 3);
    check_first<float>(place, 2, 900, 700);
    check_first<float>(place, 1, 140003, 50);
    check_first<float>(place, 1, 9000, 2200);
    check_first<float>(place, 1, 140003, 2200);
  }
}

TEST_CASE("top_k is right where many elements pass its first bound") {
  std::vector<float> periodic(9000);
  std::vector<float> rising(9000);
  for (size_t k = 0; k < periodic.size(); ++k) {
    periodic[k] = static_cast<float>(k % 256);
    rising[k] = static_cast<float>(k);
  }
  for (const device place : kernel_devices()) {
    for (const auto& values : {periodic, rising, std::vector(9000, not_a_number<float>)}) {
      check_first(place, values, 1, 128, true);
      check_first(place, values, 2, 20, false);
    }
  }
}

TEST_CASE("work before and after a sort joins its kernel, along rows and columns of any view") {
  const std::vector<float> values = values_of(to_matrix(whole_numbers<float>(40, 30)));
  for (const device place : kernel_devices()) {
    const matrix<float> A = matrix_of(values, 40, place);
    const auto part = project(A, slice(1, 3, 13), range(2, 27));
    host<float> expected = fetch(part).cwiseAbs();
    for (auto column : expected.colwise()) {
      std::sort(column.begin(), column.end());
    }
    matrix<float> B(13, 25, place);
    const counter counted(place);
    B = 2 * sort(element_abs(part), each_column) - part;
    CHECK(counted.launches() == 1);
    CHECK(equals(B, 2 * expected - fetch(part)));
  }
}

TEST_CASE("a sort reads its operand as it was before the statement") {
  const std::vector<float> values = varied<float>(90 * 90);
  const index_list expected = order_of(values, 90, 90, false);
  for (const device place : kernel_devices()) {
    matrix<float> A = matrix_of(values, 90, place);
    matrix<std::uint64_t> indices(90, 90, place);
    const counter counted(place);
    sort(A, A, indices, each_row);
    CHECK(counted.launches() == 1);
    CHECK((values_of(indices) == expected));
    CHECK(are_at(values_of(A), values, expected, 90));
  }
  matrix<float> A = matrix_of(values, 90, perch::default_device());
  A = trans(sort(A, each_row));
  CHECK(are_at(values_of(trans(A)), values, expected, 90));
}

TEST_CASE("a sort runs on the devices of its left sides" * needs_thorough()) {
  const vector<float> x({3, 1, 2}, discrete_device(0));
  vector<float> values(discrete_device(1));
  vector<std::uint64_t> indices;
  const counter on_source(discrete_device(0));
  values = sort(x);
  CHECK(on_source.launches() == 0);
  sort(x, values, indices, descending);
  CHECK(values.device() == discrete_device(1));
  CHECK(indices.device() == discrete_device(0));
  CHECK(values_of(values) == std::vector<float>{3, 2, 1});
  CHECK(values_of(indices) == index_list{0, 2, 1});

  perch::partitioned_vector<float> divided(3, perch::partition({real_device(0), real_device(1)}));
  divided = x;
  divided = sort(divided);
  CHECK(values_of(vector<float>(divided)) == std::vector<float>{1, 2, 3});
}

TEST_CASE("narrow elements are wrapped before they are compared") {
  const vector<std::int8_t> x{100, -100, 27, 28};
  CHECK(values_of(sort(x + 100)) == std::vector<std::int8_t>{-128, -56, 0, 127});
}

TEST_CASE("a sort of nothing is empty, and what cannot be done changes nothing") {
  CHECK(vector<float>(sort(vector<float>(0))).empty());
  CHECK(matrix<std::uint64_t>(argsort(matrix<float>(3, 0), each_row)).size1() == 3);
  CHECK(matrix<float>(top_k(matrix<float>(3, 4), 0, each_row)).size2() == 0);

  const vector<float> x(300);
  vector<float> values;
  vector<std::uint64_t> too_few(299);
  vector<std::uint8_t> too_narrow;
  using perch::shape_error;
  CHECK(throws<shape_error>([&] { values = top_k(x, 301); }, {"301 of 300"}));
  CHECK(throws<shape_error>([&] { values = bottom_k(x, size_t(-1)); }, {"-1 of 300"}));
  CHECK(throws<shape_error>([&] { sort(x, values, too_few); }, {"300", "299"}));
  CHECK(throws<shape_error>([&] { sort(x, values, too_narrow); }, {"u8", "300"}));
  CHECK(throws<shape_error>([&] { matrix<float>(sort(as_rows(x), each_row)); }, {"incomplete"}));
  CHECK(values.empty());
}

TEST_CASE("groups of any size sort" * needs_thorough()) {
  for (const size_t group : {16U, 32U, 128U}) {
    const device place =
        simulated(kernel_devices().back(), [&](auto& can) { can.group_size = group; });
    for (const auto& [lines, length] : shapes{{30, 20}, {11, 130}, {2, 2500}, {2, 70001}}) {
      check_first<float>(place, lines, length, length);
    }
    check_first<float>(place, 2, 9001, 10);
    check_first<float>(place, 2, 70001, 500);
  }
}

TEST_CASE("keys of a few low bits take fewer passes" * needs_thorough()) {
  for (const device place : kernel_devices()) {
    std::vector<std::uint64_t> keys(140001);
    std::ranges::generate(keys, [] { return between(0, 4000) << 21; });
    const auto sorted_by = [&](size_t bits) {
      const counter counted(place);
      const auto sorted = perch::detail::sort_keys(tensor_of(vector_of(keys, place)), bits);
      const index_list expected = order_of(keys, keys.size(), keys.size(), false);
      CHECK(std::ranges::equal(values_of(perch::vector_view<std::uint32_t>(sorted.positions)),
                               expected));
      CHECK(are_at(values_of(perch::vector_view<std::uint64_t>(sorted.keys)), keys, expected));
      return counted.launches();
    };
    CHECK(8 * sorted_by(33) == 5 * sorted_by(64));
  }
}

TEST_CASE_TEMPLATE("every real and integer type is sorted" * needs_thorough(), T, double,
                   perch::half, perch::bfloat16, std::int8_t, std::uint8_t, std::int16_t,
                   std::uint16_t, std::int32_t, std::uint32_t, std::int64_t, std::uint64_t) {
  for (const device place : kernel_devices()) {
    for (const auto& [lines, length] : shapes{{30, 50}, {11, 333}, {1, 9001}, {1, 140001}}) {
      check_first<T>(place, lines, length, length);
    }
    check_first<T>(place, 2, 9001, 40);
    check_first<T>(place, 2, 140001, 500);
  }
}

TEST_SUITE_END();
}  // namespace test
