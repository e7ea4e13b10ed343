/// \file
/// Numbers on the host, and their comparison with a device's.
#pragma once

#include <cstddef>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace checks {

/// A row-major matrix. A vector is one column.
struct table {
  explicit table(std::size_t height, std::size_t width = 1)
      : rows(height), cols(width), values(height * width) {}

  double& operator()(std::size_t i, std::size_t j = 0) { return values[i * cols + j]; }
  double operator()(std::size_t i, std::size_t j = 0) const { return values[i * cols + j]; }

  std::size_t rows;
  std::size_t cols;
  std::vector<double> values;
};

/// The table of `element(i, j)`.
template <class Element>
table tabulate(std::size_t rows, std::size_t cols, Element element) {
  table made(rows, cols);
  for (std::size_t i = 0; i < rows; ++i) {
    for (std::size_t j = 0; j < cols; ++j) {
      made(i, j) = static_cast<double>(element(i, j));
    }
  }
  return made;
}

/// Random whole numbers from -`most` to `most`, which depend only on the arguments. Their sums and
/// products are exact in any order, so a device's must be too.
table whole_numbers(std::size_t rows, std::size_t cols, unsigned seed, unsigned most = 3);

/// Random numbers from -1 to 1, which a float holds exactly.
table fractions(std::size_t rows, std::size_t cols, unsigned seed);

table times(const table& a, const table& b);
table transposed(const table& a);
double largest_in(const table& a);

class wrong_result : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// \throws wrong_result that names the first element beyond the tolerance, which a NaN always is.
void expect(std::string_view what, const table& found, const table& expected, double tolerance = 0);
void expect(std::string_view what, double found, double expected, double tolerance = 0);

}  // namespace checks
