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
                                              {1, 70001},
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
    check_first<float>(place, 2, 9000, 2200);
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

TEST_CASE("keys of a few low bits take fewer passes") {
  for (const device place : kernel_devices()) {
    std::vector<std::uint64_t> keys(70001);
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
    for (const auto& [lines, length] : shapes{{30, 50}, {11, 333}, {1, 70001}}) {
      check_first<T>(place, lines, length, length);
    }
    check_first<T>(place, 2, 9001, 40);
    check_first<T>(place, 2, 9001, 500);
  }
}

TEST_SUITE_END();
}  // namespace test
