// The subcommand jobs, and its loops of small statements: replayed, in `fuse`, and plainly.
// peers/torch_jobs.py reads the names of the results, to time the same work.
#include <perch/perch.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <functional>
#include <limits>
#include <stdexcept>
#include <string>
#include <vector>

#include "commands.hpp"
#include "jobs.hpp"
#include "peers/raw.hpp"
#include "sparse_data.hpp"

namespace bench {
namespace {

struct job_options {
  std::size_t elements = 1000;
  std::vector<std::size_t> network{784, 256, 10, 128};
  std::vector<std::size_t> softmax;  ///< Empty for a shape that suits the device.
  std::size_t grid = 32;
  std::vector<std::string> kinds;  ///< Of the suite. Empty for all.
};

job_options job_sizes;

class statement_chain {
 public:
  static constexpr std::size_t statements = 100;

  explicit statement_chain(perch::device device)
      : base_(perch::random_uniform<float>(job_sizes.elements, 1), device),
        links_{base_, base_, base_, base_} {}

  static std::string name() {
    return std::to_string(statements) + " statements on " + std::to_string(job_sizes.elements) +
           " elements";
  }

  void operator()() {
    for (std::size_t index = 0; index < statements; ++index) {
      links_[index % 4] = base_ - 0.99F * links_[(index + 3) % 4];
    }
  }

  [[nodiscard]] const perch::vector<float>& result() const { return links_.back(); }

 private:
  perch::vector<float> base_;
  std::array<perch::vector<float>, 4> links_;
};

/// `P` becomes the softmax of each row of `A`.
void take_softmax(const perch::matrix<float>& A, perch::matrix<float>& P) {
  const perch::vector<float> greatest = max(A, perch::each_row);
  const perch::vector<float> total = row_sum(element_exp(A - as_columns(greatest)));
  P = element_div(element_exp(A - as_columns(greatest)), as_columns(total));
}

/// Gradient descent on the cross-entropy of a network with one hidden layer.
class training_step {
 public:
  explicit training_step(perch::device device) : device_(device) {
    labels_ = where(labels_ == as_columns(max(labels_, perch::each_row)), 1.F, 0.F);
  }

  static std::string name() {
    const auto size = [](std::size_t index) { return std::to_string(job_sizes.network[index]); };
    return "training step of a " + size(0) + "-" + size(1) + "-" + size(2) + " network, batch " +
           size(3);
  }

  void operator()() {
    const float rate = 0.01F / static_cast<float>(batch_);
    const perch::matrix<float> hidden = element_max(prod(samples_, w1_) + as_rows(b1_), 0.F);
    const perch::matrix<float> scores = prod(hidden, w2_) + as_rows(b2_);
    perch::matrix<float> error(device_);
    take_softmax(scores, error);
    error -= labels_;
    const perch::matrix<float> blame = where(hidden > 0.F, prod(error, trans(w2_)), 0.F);
    w2_ -= rate * prod(trans(hidden), error);
    b2_ -= rate * column_sum(error);
    w1_ -= rate * prod(trans(samples_), blame);
    b1_ -= rate * column_sum(blame);
  }

  [[nodiscard]] const perch::vector<float>& result() const { return b1_; }

 private:
  [[nodiscard]] perch::matrix<float> drawn(std::size_t rows, std::size_t cols, float size) {
    return {size * perch::random_normal<float>(rows, cols, ++seed_), device_};
  }

  perch::device device_;
  std::uint64_t seed_ = 0;
  std::size_t batch_ = job_sizes.network[3];
  perch::matrix<float> samples_ = drawn(batch_, job_sizes.network[0], 1);
  perch::matrix<float> labels_ = drawn(batch_, job_sizes.network[2], 1);
  perch::matrix<float> w1_ = drawn(job_sizes.network[0], job_sizes.network[1], 0.03F);
  perch::matrix<float> w2_ = drawn(job_sizes.network[1], job_sizes.network[2], 0.03F);
  perch::vector<float> b1_{job_sizes.network[1], device_};
  perch::vector<float> b2_{job_sizes.network[2], device_};
};

/// Stops the run unless two results agree to half their digits.
template <class X>
void require_agreement(const std::string& work, const X& result, const X& expected) {
  using number = typename X::value_type;
  const number error = max(element_abs(result - expected)) / max(element_abs(expected));
  if (!(error <= std::sqrt(std::numeric_limits<number>::epsilon()))) {
    throw std::runtime_error("Perch's results for " + work + " differ by " + std::to_string(error));
  }
}

/// Gives a contender's name its launches, and runs it once.
contender counted(const setting& bench, const std::string& name, const std::function<void()>& run) {
  const std::uint64_t before = bench.device.stats().kernel_launches;
  run();
  const std::uint64_t launches = bench.device.stats().kernel_launches - before;
  return {name + ", " + std::to_string(launches) + (launches == 1 ? " launch" : " launches"), run,
          [&bench] { bench.device.finish(); }};
}

template <class Job>
void race_three_ways(const setting& bench, const std::vector<contender>& others = {}) {
  Job replayed(bench.device);
  Job fused(bench.device);
  Job plain(bench.device);
  std::vector runners{counted(bench, "Perch, replayed", perch::record(replayed)),
                      counted(bench, "in fuse", [&] { perch::fuse(fused); }),
                      counted(bench, "plainly", std::ref(plain))};
  require_agreement(Job::name(), replayed.result(), plain.result());
  require_agreement(Job::name(), fused.result(), plain.result());
  runners.insert(runners.end(), others.begin(), others.end());
  bench.results.add(race({Job::name()}, runners, bench.rules));
}

void race_softmax(const setting& bench) {
  const bool is_given = !job_sizes.softmax.empty();
  const std::size_t rows = is_given ? job_sizes.softmax[0] : bench.device.is_gpu() ? 16384 : 2048;
  const std::size_t cols = is_given ? job_sizes.softmax[1] : 4096;
  const std::size_t bytes = rows * cols * sizeof(float);
  const std::string name = "softmax of " + std::to_string(rows) + "x" + std::to_string(cols);
  const perch::matrix<float> A(perch::random_normal<float>(rows, cols, 1), bench.device);
  perch::matrix<float> fused(rows, cols, bench.device);
  perch::matrix<float> plain(rows, cols, bench.device);
  std::vector runners{
      counted(bench, "Perch, in fuse", [&] { perch::fuse([&] { take_softmax(A, fused); }); }),
      counted(bench, "plainly", [&] { take_softmax(A, plain); })};
  require_agreement(name, fused, plain);
  if (bytes >= 1 << 20) {
    std::vector<float> contents(rows * cols);
    perch::copy(A, contents);
    runners.push_back(raw_triad(bench.raw, bytes, contents.data()));
    runners.back().share = 1.5;
  }
  bench.results.add(race({name, "GB/s", 2e-9 * static_cast<double>(bytes)}, runners, bench.rules));
}

void race_cached_statement(const setting& bench) {
  perch::vector<float> a(1000, bench.device);
  const perch::vector<float> b(1000, bench.device);
  const perch::vector<float> c(1000, bench.device);
  bench.results.add(race({"a plain cached statement"},
                         {{"Perch", [&] { a = b + 2.F * c; }, [&] { bench.device.finish(); }},
                          raw_bare_launches(bench.raw, 1000, 1)},
                         bench.rules));
}

perch::vector<double> textbook_cg(const perch::compressed_matrix<double>& A,
                                  const perch::vector<double>& b, std::size_t iterations) {
  perch::vector<double> x(b.size(), b.device());
  perch::vector<double> r = b;
  perch::vector<double> p = b;
  perch::vector<double> q(b.size(), b.device());
  perch::scalar<double> rho = inner_prod(r, r);
  for (std::size_t iteration = 0; iteration < iterations; ++iteration) {
    perch::fuse([&] {
      q = prod(A, p);
      const perch::scalar<double> alpha = rho / inner_prod(p, q);
      x += alpha * p;
      r -= alpha * q;
      const perch::scalar<double> next_rho = inner_prod(r, r);
      p = r + (next_rho / rho) * p;
      rho = next_rho;
    });
  }
  return x;
}

void race_cg(const setting& bench) {
  const std::size_t iterations = 3 * job_sizes.grid;
  const std::string name = std::to_string(iterations) + " iterations of CG on a grid of " +
                           std::to_string(job_sizes.grid) + "^3";
  perch::compressed_matrix<double> A(bench.device);
  perch::copy(poisson_matrix(job_sizes.grid), A);
  const perch::vector<double> b(perch::random_uniform<double>(A.size1(), 1), bench.device);
  perch::vector<double> own(b.size(), bench.device);
  perch::vector<double> built_in(b.size(), bench.device);
  const std::vector runners{
      counted(bench, "Perch, a user's in fuse", [&] { own = textbook_cg(A, b, iterations); }),
      counted(bench, "built in", [&] { built_in = solve(A, b, perch::cg_tag(0, iterations)); })};
  require_agreement(name, own, built_in);
  bench.results.add(race({name}, runners, bench.rules));
}

void race_loops(const setting& bench) {
  race_three_ways<statement_chain>(
      bench, {raw_bare_launches(bench.raw, 1000, statement_chain::statements)});
  race_three_ways<training_step>(bench);
  race_softmax(bench);
  race_cached_statement(bench);
  if (bench.device.supports_double()) {
    race_cg(bench);
  }
}

void race_drawn_loops(const setting& bench, drawn_sizes& sizes) {
  const std::size_t cols = sizes.between(256, 16384);
  job_sizes.elements = sizes.between(256, 4096);
  job_sizes.network = {sizes.between(256, 1024), sizes.between(128, 512), sizes.between(4, 32),
                       sizes.between(32, 256)};
  job_sizes.softmax = {bench.bytes(bench.device.is_gpu() ? 256 : 32) / sizeof(float) / cols, cols};
  job_sizes.grid = bench.device.is_gpu() ? sizes.between(32, 128) : sizes.between(16, 48);
  race_loops(bench);
}

const job_kind loop_kind("loops", race_drawn_loops);

std::vector<std::string> job_kinds() {
  std::vector<std::string> names(job_kind::all().size());
  std::ranges::transform(job_kind::all(), names.begin(), &job_kind::name);
  std::ranges::sort(names);
  return names;
}

void run_jobs(const setting& bench) {
  if (!bench.chosen.suite) {
    race_loops(bench);
    return;
  }
  for (const std::string& name : job_sizes.kinds.empty() ? job_kinds() : job_sizes.kinds) {
    drawn_sizes sizes(bench.chosen.seed, name);
    const auto is_named = [&](const job_kind* kind) { return kind->name == name; };
    (*std::ranges::find_if(job_kind::all(), is_named))->run(bench, sizes);
  }
}

void add_job_options(CLI::App& app, options& chosen) {
  const CLI::Range side(1, 1 << 24);
  app.add_option("--elements", job_sizes.elements, "The length of the chain's vectors")
      ->check(side)
      ->capture_default_str();
  app.add_option("--network", job_sizes.network, "Inputs, hidden units, classes and the batch")
      ->delimiter(',')
      ->expected(4)
      ->check(CLI::Range(2, 1 << 16))
      ->capture_default_str();
  app.add_option("--softmax", job_sizes.softmax, "Rows and columns")
      ->delimiter(',')
      ->expected(2)
      ->check(side);
  app.add_option("--grid", job_sizes.grid, "The side of CG's cube")
      ->check(CLI::Range(8, 512))
      ->capture_default_str();
  CLI::Option* const of_suite =
      app.add_flag("--suite", chosen.suite, "Jobs of every kind, at sizes that the seed gives")
          ->excludes("--elements", "--network", "--softmax", "--grid");
  app.add_option("--only", job_sizes.kinds, "Kinds of the suite, one or several")
      ->delimiter(',')
      ->check(CLI::IsMember(job_kinds()))
      ->needs(of_suite);
  app.add_option("-n,--size", chosen.sizes, "In place of the main sizes from the seed")
      ->delimiter(',')
      ->check(side)
      ->needs(of_suite);
  chosen.offer_seed(app);
  chosen.offer_mib(app);
}

const command jobs_command("jobs", "Whole jobs, as users write them", run_jobs, add_job_options,
                           [](perch::device /*device*/) { return plan{""}; });

}  // namespace
}  // namespace bench
