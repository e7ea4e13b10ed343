// The subcommand mpi: how a dense product and CG scale over the ranks that mpirun started.
#include <perch/mpi.hpp>
#include <perch/perch.hpp>

#include <chrono>
#include <cmath>
#include <cstdio>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "../examples/poisson_rows.hpp"
#include "commands.hpp"
#include "compete.hpp"

namespace bench {
namespace {

using perch::mpi::communicator;
using perch::mpi::distribution;

/// Ranks that have nothing to do sleep here, and leave their cores and the memory to the others.
void rest_until_all_arrive() {
  MPI_Request all_here = MPI_REQUEST_NULL;
  MPI_Ibarrier(MPI_COMM_WORLD, &all_here);
  for (int done = 0; MPI_Test(&all_here, &done, MPI_STATUS_IGNORE) == MPI_SUCCESS && done == 0;) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

/// Work for the first few ranks. `amount / seconds` is its rate.
struct ranked_work {
  std::string name;
  std::function<void()> run = nullptr;  ///< Null on the other ranks.
  double amount = 0;
};

/// Takes a sample of each in every round, and so cannot use `race`, whose repeats differ by rank.
comparison race_ranks(const setting& bench, const communicator& world, const std::string& name,
                      const std::string& unit, const std::vector<ranked_work>& entrants) {
  comparison result{name, unit, true, {}};
  for (const ranked_work& entrant : entrants) {
    result.contenders.push_back({entrant.name, {}});
  }
  for (int round = -1; round < bench.rules.rounds; ++round) {
    for (std::size_t index = 0; index < entrants.size(); ++index) {
      MPI_Barrier(MPI_COMM_WORLD);
      double seconds = !entrants[index].run ? 0 : seconds_of([&] {
        entrants[index].run();
        world.device().finish();
      });
      rest_until_all_arrive();
      MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
      if (round >= 0) {
        result.contenders[index].samples.push_back(entrants[index].amount / seconds);
      }
    }
  }
  return result;
}

ranked_work ranked_product(const communicator& ranks, std::size_t n) {
  const distribution rows(n, ranks);
  const perch::distributed_matrix<float> a(perch::random_uniform<float>(n, n, 1), rows);
  const perch::matrix<float> b(perch::random_uniform<float>(n, n, 2), ranks.device());
  perch::distributed_matrix<float> c(prod(a, b), rows);
  const perch::vector<float> probe(perch::random_uniform<float>(n, 3), ranks.device());
  const perch::distributed_vector<float> expected(prod(a, perch::vector<float>(prod(b, probe))),
                                                  rows);
  const float error = norm_2(prod(c, probe) - expected) / norm_2(expected);
  require_right_product("distributed", n, error);
  return {"", [a, b, c]() mutable { c = prod(a, b); }, 2e-9 * std::pow(n, 3)};
}

template <class Matrix, class Vector, class M = perch::no_precond>
ranked_work repeated_cg(const Matrix& a, const Vector& b, const M& m = {}) {
  const perch::cg_tag tag(1e-8, 10000);
  const auto run = [=] {
    const Vector x = solve(a, b, tag, m);
    if (!(tag.error() <= 1e-8)) {
      throw std::runtime_error("CG ended at a residual of " + std::to_string(tag.error()));
    }
  };
  run();
  return {"", run, static_cast<double>(tag.iters())};
}

ranked_work ranked_cg(const communicator& ranks, std::size_t side) {
  const distribution rows(side * side * side, ranks);
  return repeated_cg(
      perch::distributed_compressed_matrix<double>(poisson_rows(side, rows.local_rows()), rows),
      perch::distributed_vector<double>(perch::scalar_vector<double>(rows.size(), 1), rows));
}

ranked_work ranked_multigrid(const communicator& ranks, std::size_t side) {
  const distribution rows(side * side * side, ranks);
  const perch::distributed_compressed_matrix<double> a(poisson_rows(side, rows.local_rows()), rows);
  const perch::distributed_vector<double> b(perch::scalar_vector<double>(rows.size(), 1), rows);
  ranked_work made = repeated_cg(a, b, perch::amg_precond(a));
  if (ranks.rank() == 0) {
    std::printf("  With AMG on %d of the ranks, CG takes %.0f iterations.\n", ranks.size(),
                made.amount);
  }
  made.amount = 1;
  return made;
}

/// Each rank has arrays of its own, as large however many ranks there are.
ranked_work ranked_triad(const communicator& ranks, std::size_t size) {
  constexpr int repeats = 4;
  const perch::vector<double> b(size, ranks.device());
  return {"",
          [a = perch::vector<double>(b), b, c = b]() mutable {
            for (int repeat = 0; repeat < repeats; ++repeat) {
              a = b + 2 * c;
            }
          },
          3e-9 * repeats * ranks.size() * static_cast<double>(size * sizeof(double))};
}

void race_scaling(const setting& bench) {
  const communicator world = bench.chosen.device.empty()
                                 ? communicator(MPI_COMM_WORLD)
                                 : communicator(MPI_COMM_WORLD, bench.device);
  if (world.rank() == 0) {
    bench.results.print_heading();
  }
  std::map<int, std::optional<communicator>, std::greater<>> groups;
  for (int size = world.size(); size > 0; size /= 2) {
    MPI_Comm first = MPI_COMM_NULL;
    MPI_Comm_split(MPI_COMM_WORLD, world.rank() < size ? 0 : MPI_UNDEFINED, 0, &first);
    groups[size] =
        first != MPI_COMM_NULL ? std::optional(communicator(first, world.device())) : std::nullopt;
    if (first != MPI_COMM_NULL) {
      MPI_Comm_free(&first);
    }
  }
  const auto on_each_group = [&](ranked_work (*make)(const communicator&, std::size_t),
                                 std::size_t size) {
    std::vector<ranked_work> entrants;
    for (const auto& [count, group] : groups) {
      entrants.push_back(group ? make(*group, size) : ranked_work());
      entrants.back().name = "Perch, " + std::to_string(count) + (count == 1 ? " rank" : " ranks");
      rest_until_all_arrive();
    }
    return entrants;
  };
  const auto publish = [&](const std::string& name, const char* unit,
                           const std::vector<ranked_work>& entrants) {
    const comparison result = race_ranks(bench, world, name, unit, entrants);
    if (world.rank() == 0) {
      bench.results.add(result);
    }
  };

  const std::vector<std::size_t>& sizes = bench.chosen.sizes;
  const std::size_t n = !sizes.empty() ? sizes.front() : world.device().is_gpu() ? 8192 : 4096;
  const std::size_t side = !sizes.empty() ? sizes.back() : world.device().is_gpu() ? 200 : 100;
  publish("C = prod(A, B), float " + std::to_string(n) + "^3, by rows", "GFLOP/s",
          on_each_group(ranked_product, n));

  std::vector<ranked_work> solvers = on_each_group(ranked_cg, side);
  const std::size_t unknowns = side * side * side;
  solvers.push_back(
      world.rank() != 0
          ? ranked_work()
          : repeated_cg(
                perch::compressed_matrix<double>(poisson_rows(side, {0, unknowns}), world.device()),
                perch::vector<double>(perch::scalar_vector<double>(unknowns, 1), world.device())));
  solvers.back().name = "the plain solver";
  rest_until_all_arrive();
  publish("CG to 1e-8, double Poisson " + std::to_string(side) + "^3", "iterations/s", solvers);
  solvers.clear();
  publish("CG with AMG, double Poisson " + std::to_string(side) + "^3", "solutions/s",
          on_each_group(ranked_multigrid, side));
  publish("a = b + 2 * c, on all ranks at once", "GB/s",
          on_each_group(ranked_triad, bench.bytes(256) / sizeof(double)));
}

void run_mpi(const setting& bench) {
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  race_scaling(bench);
  MPI_Finalize();
}

void add_mpi_options(CLI::App& app, options& chosen) {
  app.add_option("-n,--size", chosen.sizes, "The product's rows, and the side of CG's cube")
      ->delimiter(',')
      ->expected(2)
      ->check(CLI::Range(2, 46340));
  chosen.offer_mib(app);
}

const command mpi_command("mpi", "Under mpirun: a product and CG on all ranks, on half, and so on",
                          run_mpi, add_mpi_options, nullptr, heading::by_command);

}  // namespace
}  // namespace bench
