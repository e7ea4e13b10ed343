// That `perch-bench check` reports what goes wrong. These cases stand in for its own.
#include <perch/backend/device/lifetime.hpp>

#include <doctest/doctest.h>

#include <array>
#include <cmath>

#include "check/check.hpp"
#include "check/expect.hpp"

namespace checks {
TEST_SUITE_BEGIN("check_reports");

namespace {

void wrong_if_large(perch::device /*place*/, std::size_t n) {
  const table expected = tabulate(n, 3, [](std::size_t i, std::size_t j) { return i + j; });
  table found = expected;
  if (n > 5) {
    found(4, 1) = 7;
    found(5, 0) = std::nan("");
  }
  expect("the sums", found, expected, 0.5);
}

void does_not_build(perch::device /*place*/, std::size_t /*n*/) {
  throw perch::build_error("no program", "first line\nsecond line");
}

constexpr std::array<check_case, 3> mock_cases{{{"one", "broken", does_not_build, 1, 0},
                                                {"two", "sums", wrong_if_large, 2, 10},
                                                {"two", "wide", wrong_if_large, 3, 0, true}}};

perch::device without_double() {
  const auto& link = context_of(perch::default_device()).link;
  auto can = link.can;
  can.has_double = false;
  return perch::device(perch::detail::open_device({link.device(), {}, {}}, can));
}

}  // namespace

TEST_CASE("the check goes on after failures, and its report names them") {
  const perch::device place = without_double();
  const std::vector<outcome> found = run(place, mock_cases, {});
  REQUIRE(found.size() == 4);
  CHECK(found[0].found == verdict::failed);
  CHECK(found[1].found == verdict::right);
  CHECK(found[2].found == verdict::skipped);
  CHECK(found[3].found == verdict::wrong);

  const std::string report = report_of(place, "9.8.7", found);
  CHECK(report.starts_with("perch-check 1\nperch: 9.8.7\ndevice: " + place.name()));
  const char* const wrong_sums =
      "two/sums, size 10\n    the sums: 2 of 30 elements are wrong, first (4, 1): expected 5, "
      "found 7";
  for (const char* const part : {"\ndouble: no\n", "\nfailures: 2\n",
                                 "\n    first line\n    second line\n", "\nWRONG ", wrong_sums}) {
    CHECK_MESSAGE(report.find(part) != std::string::npos, part, " is not in ", report);
  }
}

TEST_CASE("a case counts as a failure until it has ended") {
  std::vector<std::size_t> failures;
  run(perch::default_device(), mock_cases, {.quick = true, .only = {"two/s"}},
      [&](std::span<const outcome> so_far) { failures.push_back(count_failures(so_far)); });
  CHECK(failures == std::vector<std::size_t>{1, 0});
}

TEST_CASE("a name that selects nothing is an error, and so is a result of another shape") {
  CHECK_THROWS_WITH(run(perch::default_device(), mock_cases, {.only = {"two", "three"}}),
                    "no case has \"three\" in its name");
  CHECK_THROWS_WITH(expect("x", table(2, 3), table(3, 2)),
                    "x: expected 3 x 2 elements, found 2 x 3");
}

TEST_SUITE_END();
}  // namespace checks
