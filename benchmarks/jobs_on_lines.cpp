// The jobs that memory limits: work on the rows of a matrix of floats, for rows of any length and
// in either layout. Each is timed beside a triad that moves as many bytes.
#include <perch/perch.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <string>
#include <vector>

#include "jobs.hpp"
#include "peers/raw.hpp"

namespace bench {
namespace {

/// One job's operand, and the race that gives its share of the triad's bandwidth.
template <class Layout>
class line_job {
 public:
  using matrix = perch::matrix<float, Layout>;
  using reference = std::function<double(const std::vector<float>& row)>;

  line_job(const setting& bench, std::size_t length)
      : A(perch::random_normal<float>(
              std::max<std::size_t>(bench.bytes(256) / sizeof(float) / length, 1), length,
              bench.chosen.seed),
          bench.device),
        bench_(bench) {}

  matrix A;

  /// \param result Its last column is checked in some rows, against what `expected` makes of them.
  /// \param bytes That are read and written, each counted once.
  template <perch::array_operand Result>
  double race(const std::string& work, const Result& result, std::size_t bytes,
              const std::function<void()>& job, const reference& expected) const {
    const auto error = [&] {
      double worst = 0;
      for (const std::size_t i : {std::size_t{0}, A.size1() / 3, A.size1() - 1}) {
        std::vector<float> line(A.size2());
        perch::copy(perch::vector<float>(row(A, i)), line);
        const double wanted = expected(line);
        const double difference = std::abs(last_of(result, i) - wanted);
        const double allowed =
            1e-5 * (std::abs(wanted) + std::sqrt(static_cast<double>(line.size())));
        worst = difference / allowed <= worst ? worst : difference / allowed;
      }
      return worst;
    };
    return race_triad(work, bytes, job, error);
  }

  double race_triad(const std::string& work, std::size_t bytes, const std::function<void()>& job,
                    const std::function<double()>& error) const {
    const std::vector<float> ones(bytes / 3 / sizeof(float), 1);
    const char* const layout = std::same_as<Layout, perch::row_major> ? "" : ", column-major";
    const comparison timed =
        race_job(bench_, job_name(work + layout, {A.size1(), A.size2()}), job, error,
                 {raw_triad(bench_.raw, ones.size() * sizeof(float), ones.data())});
    return median_of(timed.contenders[1]) / median_of(timed.contenders[0]);
  }

  [[nodiscard]] std::size_t bytes() const { return A.size() * sizeof(float); }

 private:
  template <perch::array_operand Result>
  static double last_of(const Result& result, std::size_t i) {
    using number = typename Result::value_type;
    if constexpr (perch::matrix_operand<Result>) {
      return static_cast<double>(number(result(i, result.size2() - 1)));
    } else {
      return static_cast<double>(number(result(i)));
    }
  }

  const setting& bench_;
};

double total_of(const std::vector<float>& line, int power) {
  double total = 0;
  for (const double value : line) {
    total += power == 1 ? value : value * value;
  }
  return total;
}

const auto minus_a_row = []<class Layout>(const line_job<Layout>& on) {
  auto B = on.A;
  const perch::vector<float> centre = row(on.A, 0);
  const double last = float{centre(centre.size() - 1)};
  return on.race(
      "minus a row", B, 2 * on.bytes() + centre.size() * sizeof(float),
      [&] { B = on.A - as_rows(centre); },
      [&](const std::vector<float>& line) { return line.back() - last; });
};

const auto row_norms = []<class Layout>(const line_job<Layout>& on) {
  perch::vector<float> norms(on.A.size1(), on.A.device());
  return on.race(
      "row norms", norms, on.bytes() + norms.size() * sizeof(float),
      [&] { norms = norm_2(on.A, perch::each_row); },
      [](const std::vector<float>& line) { return std::sqrt(total_of(line, 2)); });
};

const auto greatest_of_rows = []<class Layout>(const line_job<Layout>& on) {
  perch::vector<std::uint64_t> places(on.A.size1(), on.A.device());
  return on.race(
      "index_max of rows", places, on.bytes() + places.size() * sizeof(std::uint64_t),
      [&] { places = index_max(on.A, perch::each_row); },
      [](const std::vector<float>& line) {
        return static_cast<double>(std::max_element(line.begin(), line.end()) - line.begin());
      });
};

const auto row_scans = []<class Layout>(const line_job<Layout>& on) {
  auto sums = on.A;
  return on.race(
      "scans of rows", sums, 2 * on.bytes(), [&] { inclusive_scan(on.A, sums, perch::each_row); },
      [](const std::vector<float>& line) { return total_of(line, 1); });
};

const auto turned_points = []<class Layout>(const line_job<Layout>& on) {
  auto B = on.A;
  const std::size_t axes = B.size2();
  const perch::matrix<float> turn(perch::scalar_matrix<float>(axes, axes, 1), B.device());
  return on.race(
      "times a square", B, 2 * on.bytes(), [&] { B = prod(on.A, turn); },
      [](const std::vector<float>& line) { return total_of(line, 1); });
};

/// Points of 3 coordinates, and then a length from each range up to `longest`.
std::vector<std::size_t> line_lengths(const setting& bench, drawn_sizes& sizes,
                                      std::size_t longest) {
  constexpr std::array<std::size_t, 7> bounds{1, 8, 16, 64, 1024, 100'000, 10'000'000};
  if (!bench.chosen.sizes.empty()) {
    std::vector<std::size_t> given = bench.chosen.sizes;
    std::erase_if(given, [&](std::size_t length) { return length > longest; });
    return given;
  }
  std::vector<std::size_t> lengths{3};
  for (std::size_t n = 1; n < bounds.size() && bounds[n] <= longest; ++n) {
    lengths.push_back(
        std::min(sizes.between(bounds[n - 1], bounds[n]), bench.bytes(256) / sizeof(float)));
  }
  return lengths;
}

template <const auto& Job, std::size_t Longest = SIZE_MAX>
void race_on_lines(const setting& bench, drawn_sizes& sizes) {
  std::vector<double> shares;
  for (const std::size_t length : line_lengths(bench, sizes, Longest)) {
    shares.push_back(Job(line_job<perch::row_major>(bench, length)));
    shares.push_back(Job(line_job<perch::column_major>(bench, length)));
  }
  if (!shares.empty()) {
    std::printf("\nThe worst of these shapes has %.2f of the triad's bandwidth.\n",
                quantile(shares, 0));
  }
}

void race_normal_numbers(const setting& bench, drawn_sizes& sizes) {
  line_job<perch::row_major> on(bench, sizes.between(16, 16384));
  const auto error = [&] {
    const double variance = float{mean(element_prod(on.A, on.A))};
    return std::abs(variance - 1) * std::sqrt(static_cast<double>(on.A.size())) / 10;
  };
  on.race_triad(
      "normal numbers", on.bytes(),
      [&] { on.A = perch::random_normal<float>(on.A.size1(), on.A.size2(), 2); }, error);
}

const job_kind broadcast_kind("broadcasts", race_on_lines<minus_a_row>);
const job_kind norm_kind("norms", race_on_lines<row_norms>);
const job_kind index_kind("indices", race_on_lines<greatest_of_rows>);
const job_kind scan_kind("scans", race_on_lines<row_scans>);
const job_kind point_kind("points", race_on_lines<turned_points, 16>);
const job_kind random_kind("random", race_normal_numbers);

}  // namespace
}  // namespace bench
