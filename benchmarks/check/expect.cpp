#include "expect.hpp"

#include <perch/backend/text.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <random>
#include <string>

namespace checks {
namespace {

bool is_near(double found, double expected, double tolerance) {
  return std::abs(found - expected) <= tolerance;
}

std::string difference(double found, double expected, double tolerance) {
  std::array<char, 128> text{};
  std::snprintf(text.data(), text.size(), "expected %.17g, found %.17g, tolerance %.2g", expected,
                found, tolerance);
  return text.data();
}

}  // namespace

table whole_numbers(std::size_t rows, std::size_t cols, unsigned seed, unsigned most) {
  std::mt19937 engine(seed);  // The standard fixes its numbers, unlike those of a distribution.
  table made(rows, cols);
  for (double& value : made.values) {
    value = static_cast<double>(engine() % (2 * most + 1)) - most;
  }
  return made;
}

table fractions(std::size_t rows, std::size_t cols, unsigned seed) {
  constexpr unsigned steps = 1 << 12;
  table made = whole_numbers(rows, cols, seed, steps);
  for (double& value : made.values) {
    value /= steps;
  }
  return made;
}

table times(const table& a, const table& b) {
  table product(a.rows, b.cols);
  for (std::size_t i = 0; i < a.rows; ++i) {
    for (std::size_t k = 0; k < a.cols; ++k) {
      for (std::size_t j = 0; j < b.cols; ++j) {
        product(i, j) += a(i, k) * b(k, j);
      }
    }
  }
  return product;
}

table transposed(const table& a) {
  return tabulate(a.cols, a.rows, [&](std::size_t i, std::size_t j) { return a(j, i); });
}

double largest_in(const table& a) {
  double largest = 0;
  for (const double value : a.values) {
    largest = std::max(largest, std::abs(value));
  }
  return largest;
}

void expect(std::string_view what, const table& found, const table& expected, double tolerance) {
  if (found.rows != expected.rows || found.cols != expected.cols) {
    perch::detail::fail<wrong_result>({what, ": expected ", expected.rows, " x ", expected.cols,
                                       " elements, found ", found.rows, " x ", found.cols});
  }
  std::size_t wrong = 0;
  std::size_t first = 0;
  for (std::size_t at = 0; at < found.values.size(); ++at) {
    if (!is_near(found.values[at], expected.values[at], tolerance) && wrong++ == 0) {
      first = at;
    }
  }
  if (wrong != 0) {
    perch::detail::fail<wrong_result>(
        {what, ": ", wrong, " of ", found.values.size(), " elements are wrong, first (",
         first / found.cols, ", ", first % found.cols,
         "): ", difference(found.values[first], expected.values[first], tolerance)});
  }
}

void expect(std::string_view what, double found, double expected, double tolerance) {
  if (!is_near(found, expected, tolerance)) {
    perch::detail::fail<wrong_result>({what, ": ", difference(found, expected, tolerance)});
  }
}

}  // namespace checks
