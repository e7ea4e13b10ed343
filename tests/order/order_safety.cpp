// Small runs of every kernel that orders or selects, for Oclgrind to check their bounds and races.
// The lines fill their buffers, so that an overrun finds no padding to hide in.

#include "order_support.hpp"

namespace test {
TEST_SUITE_BEGIN("order_safety");

TEST_CASE("sorts in local memory, in passes and by merging") {
  for (const device place : kernel_devices()) {
    check_first<std::uint8_t>(place, 16, 16, 16);
    check_first<std::uint8_t>(place, 4, 192, 192);
  }
  check_first<std::uint8_t>(kernel_devices().back(), 1, 2304, 2304);
  check_first<std::uint16_t>(kernel_devices().back(), 1, 2304, 2304);
}

TEST_CASE("the first few keys, and the keys of a rank") {
  const device place = kernel_devices().back();
  check_first<std::uint16_t>(place, 1, 2304, 5);
  const vector<std::uint8_t> x(perch::iota<std::uint8_t>(4352), place);
  CHECK(static_cast<double>(median(x)) == 127.5);
}

TEST_CASE("labels and masks") {
  for (const device place : kernel_devices()) {
    const vector<int> x(perch::iota<int>(64), place);
    CHECK(values_of(sum_by_label(x, x / 40, 2)) == std::vector{780, 1236});
    CHECK(values_of(compress(x % 21 == 0, x)) == std::vector{0, 21, 42, 63});
  }
}

TEST_SUITE_END();
}  // namespace test
