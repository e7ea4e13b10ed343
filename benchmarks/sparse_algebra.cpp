#include <perch/sparse.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <optional>
#include <random>
#include <string>
#include <vector>

#include "compete.hpp"
#include "peers/raw.hpp"
#include "peers/sparse_algebra.hpp"
#include "sparse_data.hpp"

namespace bench {
namespace {

using triplets = std::vector<perch::triplet<double>>;

triplets triplets_of(const perch::csr_arrays<double>& a) {
  triplets all;
  all.reserve(a.nnz());
  perch::detail::for_each_entry(
      a, [&](std::size_t i, std::size_t j, double value) { all.push_back({i, j, value}); });
  return all;
}

/// The element matrices of a square of triangles, whose nodes are numbered at random.
triplets shuffled_mesh(std::size_t side) {
  std::mt19937_64 engine(side);
  std::uniform_real_distribution<double> uniform(-1, 1);
  std::vector<std::size_t> number(side * side);
  std::iota(number.begin(), number.end(), std::size_t{0});
  std::shuffle(number.begin(), number.end(), engine);
  triplets all;
  all.reserve(18 * number.size());
  for (std::size_t k = 0; k + side + 1 < number.size(); ++k) {
    for (const std::size_t third : {k + 1, k + side}) {
      const std::array corners{number[k], number[third], number[k + side + 1]};
      for (std::size_t n = 0; n < 9 && (k + 1) % side != 0; ++n) {
        all.push_back({corners[n / 3], corners[n % 3], uniform(engine)});
      }
    }
  }
  return all;
}

/// Adds a last row and column that are full.
triplets with_border(triplets all, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i) {
    all.insert(all.end(), {{i, size, 1}, {size, i, 1}});
  }
  return all;
}

template <class T>
perch::vector<T> member_of(const triplets& entries, const auto& member, perch::device place) {
  std::vector<T> host(entries.size());
  std::ranges::transform(entries, host.begin(),
                         [&](const auto& entry) { return static_cast<T>(entry.*member); });
  perch::vector<T> made(place);
  perch::copy(host, made);
  return made;
}

/// The races on one square matrix. Each result is checked by its product with a random vector.
class algebra_races {
  using sparse = perch::compressed_matrix<double>;
  using numbers = std::vector<double>;

 public:
  algebra_races(const setting& bench, const std::string& name, std::size_t size, triplets entries)
      : bench_(bench),
        name_(name + ", " + std::to_string(entries.size()) + " triplets"),
        entries_(std::move(entries)),
        rows_(perch::to_csr(size, size, entries_)),
        a_(rows_, bench.device),
        x_(random_arrays<double>(bench.device, 1, size).front()),
        ax_(host_product(rows_, x_)) {}

  void assembly() const {
    const std::size_t size = a_.size1();
    sparse made;
    run("host triplets to CSR", made, ax_,
        {"Perch", [&] { made = sparse(size, size, entries_, bench_.device); }});

    using entry = triplets::value_type;
    const auto i = member_of<std::uint32_t>(entries_, &entry::row, bench_.device);
    const auto j = member_of<std::uint32_t>(entries_, &entry::column, bench_.device);
    const auto values = member_of<double>(entries_, &entry::value, bench_.device);
    const std::size_t runs = entries_.size() != a_.nnz() ? a_.nnz() : 0;
    run("assembling again", made, ax_,
        {"Perch", [&] { made = from_triplets(size, size, i, j, values); }},
        12 * entries_.size() + 8 * a_.nnz() + 4 * runs);
  }

  /// The second term is the first with its rows moved up by one.
  void sums() const {
    const std::size_t size = a_.size1();
    sparse b = project(a_, perch::range(1, size), perch::range(0, size));
    b = sparse(perch::bmat<double>({{b}, {sparse(1, size, bench_.device)}}));
    numbers expected = ax_;
    for (std::size_t i = 0; i + 1 < size; ++i) {
      expected[i] += ax_[i + 1] / 2;
    }
    perch::csr_arrays<double> second;
    perch::copy(b, second);

    sparse fresh;
    sparse made;
    const auto forget_plan = [&] {
      made = sparse();
      fresh = sparse(pruned(a_, -1));
      bench_.device.finish();
    };
    run("a first sum", made, expected,
        {.name = "Perch", .run = [&] { made = fresh + 0.5 * b; }, .prepare = forget_plan}, 0,
        algebra_problem{algebra_task::sum, rows_, second});
    run("a sum again", made, expected, {"Perch", [&] { made = fresh + 0.5 * b; }},
        8 * (a_.nnz() + b.nnz()) + 16 * made.nnz());
  }

  void products() const {
    const numbers expected = host_product(rows_, ax_);
    sparse made;
    const auto forget_plan = [&] {
      made = sparse();
      bench_.device.finish();
    };
    const auto multiply = [&] { made = prod(a_, a_); };
    run("sparse x sparse", made, expected,
        {.name = "Perch", .run = multiply, .prepare = forget_plan}, 0,
        algebra_problem{algebra_task::product, rows_, rows_});
    run("sparse x sparse again", made, expected, {"Perch", multiply});
  }

  /// Each entry becomes a block.
  void blocks() const {
    sparse scalars = kron(a_, sparse(perch::scalar_matrix<double>(3, 3, 1), bench_.device));
    scalars.values() = perch::random_uniform<double>(scalars.nnz(), 1);
    const perch::block_compressed_matrix<double, 3> in_blocks = scalars;
    const perch::vector<double> x(perch::random_uniform<double>(scalars.size2(), 2), bench_.device);
    const perch::vector<double> expected = prod(scalars, x);
    perch::vector<double> y = prod(in_blocks, x);
    const auto finish = [this] { bench_.device.finish(); };
    std::vector<contender> runners;
    admit(runners, {"Perch, 3x3 blocks", [&] { y = prod(in_blocks, x); }, finish}, true,
          norm_2(y - expected) / norm_2(expected), tolerance, name_);
    runners.push_back({"Perch, CSR", [&] { y = prod(scalars, x); }, finish});
    bench_.results.add(race({"blocks x vector, " + name_}, runners, bench_.rules));
  }

 private:
  static constexpr double tolerance = 1e-12;

  /// \param bytes If not 0, what the work must move, which is then raced beside the triad.
  void run(const std::string& work, const sparse& result, const numbers& expected, contender ours,
           std::size_t bytes = 0, const std::optional<algebra_problem>& posed = {}) const {
    const std::string name = work + ", " + name_;
    ours.finish = [this] { bench_.device.finish(); };
    if (ours.prepare) {
      ours.prepare();
    }
    ours.run();
    std::vector<contender> runners;
    admit(runners, ours, true, relative_distance(times_x(result), expected), tolerance, name);
    if (posed && !bench_.chosen.no_peers) {
      for (const algebra_peer& peer : algebra_peers(bench_.raw, *posed)) {
        admit(runners, peer.runner, false,
              relative_distance(host_product(peer.result(), x_), expected), tolerance, name);
      }
    }
    if (bytes == 0) {
      bench_.results.add(race({name}, runners, bench_.rules));
      return;
    }
    const std::vector<float> contents(perch::detail::divide_up(bytes, 48) * 4, 0.7F);
    runners.push_back(raw_triad(bench_.raw, contents.size() * sizeof(float), contents.data()));
    bench_.results.add(
        race({name, "GB/s", static_cast<double>(bytes) * 1e-9}, runners, bench_.rules));
  }

  [[nodiscard]] numbers times_x(const sparse& m) const {
    numbers host = x_;
    perch::vector<double> x(bench_.device);
    perch::copy(host, x);
    perch::copy(x = prod(m, x), host);
    return host;
  }

  const setting& bench_;
  std::string name_;
  triplets entries_;
  perch::csr_arrays<double> rows_;
  sparse a_;
  numbers x_;
  numbers ax_;
};

void race_algebra(const setting& bench, const std::string& name, std::size_t size, triplets entries,
                  bool has_sparse_square = true) {
  const algebra_races races(bench, name, size, std::move(entries));
  races.assembly();
  races.sums();
  if (has_sparse_square) {
    races.products();
  }
  races.blocks();
}

void run_sparse_algebra(const setting& bench) {
  for (const std::size_t side : bench.sizes(bench.device.is_gpu() ? 128U : 48U)) {
    const std::size_t size = side * side * side;
    const auto mesh_side = static_cast<std::size_t>(std::sqrt(0.5 * static_cast<double>(size))) + 1;
    const std::string cube = std::to_string(side) + "^3";
    race_algebra(bench, "Poisson " + cube, size, triplets_of(poisson_matrix(side)));
    race_algebra(bench, "shuffled mesh", mesh_side * mesh_side, shuffled_mesh(mesh_side));
    race_algebra(bench, "power law", size / 4 + 1, triplets_of(power_law_matrix(size / 4 + 1)));
    race_algebra(bench, "bordered Poisson " + cube, size + 1,
                 with_border(triplets_of(poisson_matrix(side)), size), false);
  }
}

void add_algebra_options(CLI::App& command, options& chosen) {
  command.add_option("-n,--size", chosen.sizes, "The side of a cube of unknowns, one or several")
      ->delimiter(',')
      ->check(CLI::Range(2, 300));
  chosen.offer_no_peers(command);
}

const command sparse_algebra_command("sparse-algebra",
                                     "Assembly, sums and products of sparse matrices, and blocks",
                                     run_sparse_algebra, add_algebra_options);

}  // namespace
}  // namespace bench
