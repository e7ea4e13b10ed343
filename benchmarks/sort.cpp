// The subcommand sort: sorts, the greatest few, medians, sums by label and masks.
#include <perch/copy.hpp>
#include <perch/matrix.hpp>
#include <perch/order.hpp>
#include <perch/vector.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <random>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "commands.hpp"

namespace bench {
namespace {

/// The work of `perch-bench sort` on one matrix of normal numbers. peers/torch_sort.py reads the
/// names of the results, to time the same work.
template <class T>
class order_races {
 public:
  order_races(const setting& bench, std::size_t rows, std::size_t cols)
      : bench_(bench),
        rows_(rows),
        cols_(cols),
        a_(perch::random_normal<T>(rows, cols, bench.chosen.seed), bench.device),
        host_(fetched(a_)) {}

  void sort() const {
    perch::matrix<T> values;
    perch::matrix<std::uint64_t> indices;
    std::vector<std::pair<T, std::uint64_t>> pairs;
    run(
        "sort with indices", [&] { perch::sort(a_, values, indices, perch::each_row); },
        [&] { return are_first(fetched(values), fetched(indices), std::less()); },
        "std::stable_sort",
        [&](std::span<const T> row) {
          number(row, pairs);
          std::ranges::stable_sort(pairs, {}, &std::pair<T, std::uint64_t>::first);
        });
  }

  void top(std::size_t k) const {
    perch::matrix<T> values;
    perch::matrix<std::uint64_t> indices;
    std::vector<std::pair<T, std::uint64_t>> pairs;
    run(
        "top " + std::to_string(k), [&] { top_k(a_, k, values, indices, perch::each_row); },
        [&] { return are_first(fetched(values), fetched(indices), std::greater()); },
        "std::partial_sort",
        [&](std::span<const T> row) {
          number(row, pairs);
          std::ranges::partial_sort(pairs, pairs.begin() + static_cast<std::ptrdiff_t>(k),
                                    std::greater());
        });
  }

  void medians() const {
    perch::vector<T> middles;
    std::vector<T> copied;
    const auto is_right = [&] {
      const std::vector<T> found = fetched(middles);
      return all_rows([&](std::size_t i, std::span<const T> row) {
        const auto below = std::ranges::count_if(row, [&](T x) { return x < found[i]; });
        const auto above = std::ranges::count_if(row, [&](T x) { return x > found[i]; });
        return std::isfinite(found[i]) && std::cmp_less_equal(std::max(below, above), cols_ / 2);
      });
    };
    run(
        "median", [&] { middles = median(a_, perch::each_row); }, is_right, "std::nth_element",
        [&](std::span<const T> row) {
          copied.assign(row.begin(), row.end());
          std::ranges::nth_element(copied, copied.begin() + std::ssize(copied) / 2);
        });
  }

  void sums_by_label(std::size_t count) const {
    const perch::vector<std::uint32_t> labels(
        perch::element_cast<std::uint32_t>(count * perch::random_uniform<float>(rows_, 0)) % count,
        bench_.device);
    perch::matrix<T> sums;
    const auto is_right = [&] {
      const std::vector<std::uint32_t> of_row = fetched(labels);
      const std::vector<T> found = fetched(sums);
      std::vector<double> errors(found.begin(), found.end());
      for (std::size_t k = 0; k < host_.size(); ++k) {
        errors[of_row[k / cols_] * cols_ + k % cols_] -= host_[k];
      }
      const double tolerance = 1e-5 * std::sqrt(static_cast<double>(rows_));
      return std::ranges::all_of(errors, [&](double error) { return std::abs(error) < tolerance; });
    };
    run(
        "sums by " + std::to_string(count) + " labels",
        [&] { sums = sum_by_label(a_, labels, count); }, is_right);
  }

  void positive_elements() const {
    perch::vector<T> kept;
    const auto is_right = [&] {
      std::vector<T> expected = host_;
      std::erase_if(expected, [](T x) { return x <= 0; });
      return fetched(kept) == expected;
    };
    run("positive elements", [&] { kept = compress(a_ > 0, a_); }, is_right);
  }

 private:
  template <class X>
  static std::vector<typename X::value_type> fetched(const X& x) {
    std::vector<typename X::value_type> host(x.size());
    perch::copy(x, host);
    return host;
  }

  static void number(std::span<const T> row, std::vector<std::pair<T, std::uint64_t>>& pairs) {
    pairs.resize(row.size());
    for (std::size_t j = 0; j < row.size(); ++j) {
      pairs[j] = {row[j], j};
    }
  }

  [[nodiscard]] std::span<const T> row_at(std::size_t i) const {
    return std::span(host_).subspan(i * cols_, cols_);
  }

  template <class Predicate>
  [[nodiscard]] bool all_rows(const Predicate& holds) const {
    bool all = true;
    for (std::size_t i = 0; all && i < rows_; ++i) {
      all = holds(i, row_at(i));
    }
    return all;
  }

  /// Whether these are the first elements of each row in a stable order, and their indices.
  template <class Before>
  [[nodiscard]] bool are_first(const std::vector<T>& values,
                               const std::vector<std::uint64_t>& indices, Before before) const {
    const std::size_t kept = values.size() / rows_;
    const auto precedes = [&](T value, std::uint64_t index, std::size_t k) {
      return before(value, values[k]) || (value == values[k] && index < indices[k]);
    };
    return all_rows([&](std::size_t i, std::span<const T> row) {
      const std::size_t last = (i + 1) * kept - 1;
      std::size_t wrong = 0;
      for (std::size_t k = i * kept; k <= last; ++k) {
        const bool is_in_order = k == last || precedes(values[k], indices[k], k + 1);
        wrong += is_in_order && indices[k] < cols_ && row[indices[k]] == values[k] ? 0U : 1U;
      }
      std::size_t earlier = 0;
      for (std::size_t j = 0; j < cols_; ++j) {
        earlier += precedes(row[j], j, last) ? 1U : 0U;
      }
      return wrong == 0 && earlier == kept - 1;
    });
  }

  /// \param peer Does the same for one row. On one core it is no match for a GPU, and is left out.
  void run(const std::string& work, const std::function<void()>& statement,
           const std::function<bool()>& is_right, const char* peer_name = "",
           const std::function<void(std::span<const T>)>& peer = nullptr) const {
    const std::string name = work + (sizeof(T) == 4 ? ", float " : ", double ") +
                             std::to_string(rows_) + "x" + std::to_string(cols_);
    statement();
    if (!is_right()) {
      throw std::runtime_error("Perch's result for " + name + " is wrong");
    }
    std::vector<contender> runners{{"Perch", statement, [this] { bench_.device.finish(); }}};
    if (peer && !bench_.chosen.no_peers && !bench_.device.is_gpu()) {
      runners.push_back({peer_name, [&] {
                           for (std::size_t i = 0; i < rows_; ++i) {
                             peer(row_at(i));
                           }
                         }});
    }
    bench_.results.add(race({name}, runners, bench_.rules));
  }

  const setting& bench_;
  std::size_t rows_;
  std::size_t cols_;
  perch::matrix<T> a_;
  std::vector<T> host_;
};

template <class T>
void race_orders(const setting& bench) {
  const std::size_t size = bench.bytes(bench.device.is_gpu() ? 512 : 16) / sizeof(T);
  const auto in_rows_of = [&](std::size_t cols) {
    return order_races<T>(bench, std::max<std::size_t>(size / cols, 1), cols);
  };
  in_rows_of(size).sort();
  in_rows_of(8192).top(32);
  if (!bench.chosen.suite) {
    return;
  }

  std::mt19937_64 generator(bench.chosen.seed);
  // Each power of two between the bounds is as likely as another.
  const auto between = [&](double least, double most) {
    const double fraction = static_cast<double>(generator() >> 11) * 0x1p-53;
    return static_cast<std::size_t>(least * std::pow(most / least, fraction));
  };
  const auto whole = static_cast<double>(size);
  for (const std::size_t cols : {between(8, 128), between(128, 4096), between(4096, 1 << 17)}) {
    const order_races<T> races = in_rows_of(cols);
    races.sort();
    races.top(between(1, std::min(static_cast<double>(cols) / 2, 200.0)));
    races.medians();
  }
  for (const std::size_t length : {between(1e3, 1e5), between(whole / 8, whole)}) {
    const order_races<T> races(bench, 1, length);
    races.sort();
    races.top(between(1, 100));
    races.top(between(200, static_cast<double>(length) / 4));
    races.medians();
    races.positive_elements();
  }
  in_rows_of(between(16, 256)).sums_by_label(between(10, 1000));
  order_races<T>(bench, size / 8, 1).sums_by_label(between(10, 1e5));
}

void run_sort(const setting& bench) {
  for (const std::string& type : bench.types()) {
    type == "float" ? race_orders<float>(bench) : race_orders<double>(bench);
  }
}

void add_sort_options(CLI::App& app, options& chosen) {
  chosen.offer_types(app, {"float", "double"});
  chosen.offer_no_peers(app);
  chosen.offer_mib(app);
  chosen.offer_seed(app);
  app.add_flag("--suite", chosen.suite, "Also other work, at sizes that the seed gives");
}

const command sort_command("sort", "Sorts, the greatest few, medians, labels and masks", run_sort,
                           add_sort_options, [](perch::device device) -> plan {
                             return {device.is_gpu() ? "--type float --mib 128"
                                                     : "--type float --mib 8"};
                           });

}  // namespace
}  // namespace bench
