// The subcommand modes: the lowest modes of an elastic body, by LOBPCG with AMG.
#include <perch/eigensolvers.hpp>

#include <cstddef>
#include <cstdio>
#include <stdexcept>
#include <string>

#include "commands.hpp"
#include "posed_systems.hpp"

namespace bench {
namespace {

std::string modes_folder;

void run_modes(const setting& bench) {
  for (const std::size_t side : body_sides(bench)) {
    const posed_system posed = model_problem("elasticity", side, bench.device);
    const perch::csr_arrays<double> mass = mass_matrix(held_cube(side));
    if (!modes_folder.empty()) {
      save_problem(posed, modes_folder);
      perch::io::write_matrix_market_file(mass, modes_folder + "/mass.mtx");
    }
    const perch::compressed_matrix<double> k(posed.rows, bench.device);
    const perch::compressed_matrix<double> m(mass, bench.device);
    const auto search = [&] {
      return lobpcg(k, m, {.count = 10, .tolerance = 1e-8},
                    perch::amg_precond(k, posed.multigrid()));
    };
    const auto found = search();
    if (!found.report.converged()) {
      throw std::runtime_error(std::string("LOBPCG ended as ") + to_string(found.report.status));
    }
    std::printf("\n%zu rows, %zu iterations, eigenvalues from %.9e to %.9e\n", k.size1(),
                found.report.iterations, found.values.front(), found.values.back());
    bench.results.add(race({"the lowest 10 modes with set-up, " + posed.name},
                           {{"Perch", [&] { (void)search(); }}}, bench.rules));
  }
}

void add_modes_options(CLI::App& command, options& chosen) {
  command.add_option("-n,--size", chosen.sizes, "The nodes along the cube's side, one or several")
      ->delimiter(',')
      ->check(CLI::Range(2, 250));
  command.add_option("--save-problem", modes_folder, "Save the matrices to this folder");
}

const command modes_command("modes", "The lowest modes of an elastic body", run_modes,
                            add_modes_options);

}  // namespace
}  // namespace bench
