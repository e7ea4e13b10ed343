#include "support.hpp"

#include <perch/backend/operations/tuning_file.hpp>

namespace test {
TEST_SUITE_BEGIN("long_sums");

/// Equal terms are the worst case, since their rounding errors do not cancel.
template <class X>
double epsilons_from(const X& results, double exact) {
  if constexpr (X::rank == 0) {
    return std::abs(static_cast<float>(results) / exact - 1) / 0x1p-23;
  } else {
    return (fetch(results).template cast<double>().array() / exact - 1).abs().maxCoeff() / 0x1p-23;
  }
}

TEST_CASE("a sum is as accurate in every layout and direction") {
  // A chain of 32 equal terms can lose 8 epsilon, and the steps around it about 2.
  constexpr double bound = 10;
  for (const device place : kernel_devices()) {
    for (const auto& [rows, cols] :
         {std::pair<size_t, size_t>{20'000'000, 2}, {300'001, 37}, {5000, 3000}}) {
      const float term = cols == 2 ? 283.7F : 2 + random_host<float>(1)(0);
      INFO(place.name(), ": ", rows, "x", cols, " of ", term);
      const matrix<float> a(perch::scalar_matrix<float>(rows, cols, term), place);
      const auto height = static_cast<double>(rows);
      const auto width = static_cast<double>(cols);
      CHECK(epsilons_from(mean(a, perch::each_column), term) <= bound);
      CHECK(epsilons_from(row_sum(a), term * width) <= bound);
      CHECK(epsilons_from(prod(trans(a), column(a, 0)), height * term * term) <= bound);
      CHECK(epsilons_from(norm_2(a, perch::each_column), std::sqrt(height) * term) <= bound);
      CHECK(epsilons_from(sum(a), term * height * width) <= bound);
      CHECK(epsilons_from(sum(project(a, range(0, rows), range(1, cols))),
                          term * height * (width - 1)) <= bound);
    }
  }
}

TEST_CASE("a long sparse row is summed as accurately in every format") {
  // A chain of 128 equal terms can lose 32 epsilon, and one of 32 such runs 8 more.
  constexpr double bound = 40;
  for (const device place : kernel_devices()) {
    for (const size_t length : {size_t{4000}, size_t{300'001}}) {
      const float term = 2 + random_host<float>(1)(0);
      INFO(place.name(), ": ", length, " of ", term);
      std::vector<perch::triplet<float>> entries;
      entries.reserve(length);
      for (size_t j = 0; j < length; ++j) {
        entries.push_back({0, j, term});
      }
      const perch::compressed_matrix<float> rows(1, length, entries, place);
      const perch::sliced_ell_matrix<float> slices(1, length, entries, place);
      matrix<float> ones(perch::scalar_matrix<float>(length, 2, 1), place);
      const double exact = static_cast<double>(length) * term;
      CHECK(epsilons_from(prod(rows, column(ones, 0)), exact) <= bound);
      CHECK(epsilons_from(prod(slices, column(ones, 0)), exact) <= bound);
      CHECK(epsilons_from(prod(rows, ones), exact) <= bound);

      ones(7, 0) = INFINITY;
      CHECK(fetch(prod(rows, column(ones, 0)))(0) == INFINITY);
      CHECK(fetch(prod(slices, column(ones, 0)))(0) == INFINITY);
      CHECK(fetch(prod(rows, ones))(0, 0) == INFINITY);
    }
  }
}

TEST_CASE("on a CPU, a deep product of matrices is as accurate as one block of its depth") {
  const device place = kernel_devices().front();
  // A chain of n equal terms can lose n / 4 epsilon.
  const size_t bound = perch::detail::tuning_of(context_of(place)).packed.depth / 4 + 2;
  for (const auto& [depth, cols] : {std::pair<size_t, size_t>{20'000'000, 2}, {200'001, 70}}) {
    matrix<float> a(perch::scalar_matrix<float>(depth, cols, 283.7F), place);
    const double exact = static_cast<double>(depth) * 283.7F * 283.7F;
    CHECK(epsilons_from(prod(trans(a), a), exact) <= static_cast<double>(bound));
    a(7, 0) = INFINITY;
    CHECK(fetch(prod(trans(a), a))(0, 1) == INFINITY);
  }
  const host<float> left = whole_numbers<float>(70, 100'003);
  const host<float> right = whole_numbers<float>(100'003, 2);
  CHECK(equals(prod(to_matrix(left, place), to_matrix(right, place)), host<float>(left * right)));
}

TEST_CASE("a sum with an infinite term is infinite") {
  for (const device place : kernel_devices()) {
    matrix<float> a(perch::scalar_matrix<float>(100'000, 2, 0.1F), place);
    a(7, 0) = -INFINITY;
    CHECK(sum(a) == -INFINITY);
    const std::vector<float> means = values_of(mean(a, perch::each_column));
    CHECK(means[0] == -INFINITY);
    CHECK(std::abs(means[1] / 0.1F - 1) <= 10 * 0x1p-23F);
  }
}

TEST_SUITE_END();
}  // namespace test
