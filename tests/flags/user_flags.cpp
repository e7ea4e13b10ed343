// Built with -O2 -ffast-math -fno-rtti, so special values are made and recognised by their bits.
#include <perch/perch.hpp>

#include <doctest/doctest.h>

#include <bit>
#include <cstdint>
#include <map>
#include <vector>

namespace {
TEST_SUITE_BEGIN("user_flags");

constexpr std::uint64_t infinity = 0x7ff0000000000000;
constexpr std::uint64_t not_a_number = 0x7ff8000000000000;
constexpr std::size_t size = 20;

double from_bits(std::uint64_t bits) {
  const volatile std::uint64_t hidden = bits;
  return std::bit_cast<double>(static_cast<std::uint64_t>(hidden));
}

perch::compressed_matrix<double> second_differences(double last_entry = 2) {
  std::vector<std::map<unsigned, double>> rows(size);
  for (unsigned i = 0; i + 1 < size; ++i) {
    rows[i][i] = 2;
    rows[i][i + 1] = rows[i + 1][i] = -1;
  }
  rows.back()[size - 1] = last_entry;
  perch::compressed_matrix<double> made(size, size);
  perch::copy(rows, made);
  return made;
}

TEST_CASE("iterative solvers report values that are not finite") {
  for (const std::uint64_t bits : {not_a_number, infinity}) {
    const auto A = second_differences();
    perch::vector<double> b = perch::one_vector<double>(size);
    b(3) = from_bits(bits);
    const auto status_of = [&](const auto& tag) {
      const perch::vector<double> x = solve(A, b, tag);
      return tag.report().status;
    };
    CHECK(status_of(perch::cg_tag()) == perch::solve_status::broke_down);
    CHECK(status_of(perch::gmres_tag()) == perch::solve_status::broke_down);
    CHECK_THROWS_AS(perch::ilu0_precond(second_differences(from_bits(bits)), perch::ilu0_tag()),
                    perch::numerical_error);
  }
}

TEST_CASE("dense solvers refuse them") {
  for (const std::uint64_t bits : {not_a_number, infinity}) {
    perch::matrix<double> A = perch::identity_matrix<double>(size);
    A(5, 5) = from_bits(bits);
    CHECK_THROWS_AS((void)symmetric_eigenvalues(A), perch::numerical_error);
    CHECK_THROWS_AS(perch::vector<double>(solve(A, perch::one_vector<double>(size))),
                    perch::numerical_error);
  }
}

TEST_CASE("partitions refuse them as weights, and pass them on in reductions") {
  const perch::device place = perch::default_device();
  CHECK_THROWS_AS(perch::partition({place, place}, {1, from_bits(not_a_number)}),
                  perch::shape_error);

  std::vector<double> values(size, 1);
  values[15] = from_bits(not_a_number);
  perch::partitioned_vector<double> x(size, perch::partition({place, place}));
  perch::copy(values, x);
  CHECK(index_min(x) == 15);
  CHECK(perch::detail::is_nan(max(x)));
  CHECK(perch::detail::is_nan(norm_2(x)));
}

TEST_CASE("devices keep subnormal numbers although the host flushes them") {
  perch::vector<double> x(1);
  x(0) = from_bits(3);
  x += x;
  CHECK(std::bit_cast<std::uint64_t>(static_cast<double>(x(0))) == 6);
}

TEST_SUITE_END();
}  // namespace
