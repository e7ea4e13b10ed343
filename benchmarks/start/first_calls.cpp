// A short program that scripts/start-times starts again and again. It does one piece of work on the
// default device, checks the result, and prints the seconds that the work took and its programs.
#include <perch/perch.hpp>

#include <chrono>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <exception>
#include <map>
#include <stdexcept>
#include <string_view>
#include <vector>

namespace {

using matrix = perch::matrix<double>;
using vector = perch::vector<double>;

constexpr std::size_t order = 60;

template <class Work>
double seconds_of(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  perch::default_device().finish();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// The Hilbert matrix plus the identity, which is symmetric and well conditioned.
double element(std::size_t i, std::size_t j) {
  return (i == j ? 1 : 0) + 1 / static_cast<double>(i + j + 1);
}

/// A system whose solution is all ones.
struct dense_system {
  explicit dense_system(std::size_t rows) : a(rows, order), b(rows) {
    std::vector<double> elements;
    std::vector<double> sums(rows);
    for (std::size_t i = 0; i < rows; ++i) {
      for (std::size_t j = 0; j < order; ++j) {
        sums[i] += elements.emplace_back(element(i, j));
      }
    }
    perch::copy(elements, a);
    perch::copy(sums, b);
  }

  matrix a;
  vector b;
};

/// Checks on the host, so as to build no further program.
void require_sum(const vector& x, double expected) {
  std::vector<double> values(x.size());
  perch::copy(x, values);
  double missing = expected;
  for (const double value : values) {
    missing -= value;
  }
  if (!(std::abs(missing) < 1e-9)) {
    throw std::runtime_error("the result is wrong");
  }
}

double short_tool() {
  return seconds_of([] {
    const dense_system square(order);
    const dense_system tall(2 * order);
    double trace = 0;
    for (std::size_t i = 0; i < order; ++i) {
      trace += element(i, i);
    }
    require_sum(vector(solve(square.a, square.b)), order);
    require_sum(vector(least_squares(tall.a, tall.b)), order);
    require_sum(vector(symmetric_eigenvalues(square.a)), trace);
  });
}

double first_solve() {
  const dense_system square(order);
  return seconds_of([&] { require_sum(vector(solve(square.a, square.b)), order); });
}

/// On the 5-point Laplacian.
double first_amg_setup() {
  constexpr unsigned side = 100;
  constexpr unsigned size = side * side;
  std::vector<std::map<unsigned, double>> rows(size);
  for (unsigned i = 0; i < size; ++i) {
    rows[i][i] = 4;
    for (const unsigned step : {1U, side}) {
      if (i / step % side > 0) {
        rows[i][i - step] = rows[i - step][i] = -1;
      }
    }
  }
  perch::compressed_matrix<double> a(size, size);
  perch::copy(rows, a);
  return seconds_of([&] { const perch::amg_precond amg(a); });
}

}  // namespace

int main(int argc, char** argv) try {
  const std::map<std::string_view, double (*)()> works{
      {"tool", short_tool}, {"solve", first_solve}, {"amg", first_amg_setup}};
  if (argc != 2 || !works.contains(argv[1])) {
    throw std::runtime_error("name one of tool, solve and amg");
  }
  const double seconds = works.at(argv[1])();
  const std::size_t programs = perch::default_device().stats().programs_built;
  std::printf("%.3f %zu\n", seconds, programs);
} catch (const std::exception& failure) {
  std::fprintf(stderr, "first-calls: %s\n", failure.what());
  return 1;
}
