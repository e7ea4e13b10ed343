#include <perch/io.hpp>
#include <perch/sparse.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "compete.hpp"
#include "peers/sparse.hpp"
#include "sparse_data.hpp"

namespace bench {
namespace {

template <perch::sparse_matrix M>
sparse_solver sparse_product_of(const char* name, perch::device device,
                                const sparse_problem& posed) {
  const auto a = std::make_shared<M>(posed.matrix, device);
  const auto x = std::make_shared<perch::vector<double>>(device);
  const auto y = std::make_shared<perch::vector<double>>(a->size1(), device);
  perch::copy(posed.vector, *x);
  return {{{name, [=] { *y = prod(*a, *x); }, [device] { device.finish(); }},
           [y](void* to) { perch::copy(*y, std::span(static_cast<double*>(to), y->size())); }}};
}

/// Whether slices would at most double the entries.
bool suits_slices(const perch::csr_arrays<double>& a) {
  std::size_t longest = 0;
  for (std::size_t i = 0; i < a.rows; ++i) {
    longest = std::max<std::size_t>(longest, a.row_starts[i + 1] - a.row_starts[i]);
  }
  return longest * a.rows <= 2 * a.nnz();
}

void race_sparse_product(const setting& bench, const std::string& name,
                         const perch::csr_arrays<double>& a) {
  constexpr double tolerance = 1e-12;
  const std::vector<double> x = random_arrays<double>(bench.device, 1, a.cols).front();
  const std::vector<double> expected = host_product(a, x);
  const sparse_problem posed{sparse_task::product, a, x};

  std::vector<sparse_solver> entrants{
      sparse_product_of<perch::compressed_matrix<double>>("Perch", bench.device, posed)};
  if (suits_slices(a)) {
    entrants.push_back(sparse_product_of<perch::sliced_ell_matrix<double>>("Perch, sliced ELL",
                                                                           bench.device, posed));
  }
  const std::size_t ours = entrants.size();
  if (!bench.chosen.no_peers) {
    const std::vector<sparse_solver> peers = sparse_peers(bench.raw, posed);
    entrants.insert(entrants.end(), peers.begin(), peers.end());
  }

  std::vector<contender> runners;
  for (const sparse_solver& entrant : entrants) {
    const double error = relative_distance(result_of_one_run<double>(entrant, a.rows), expected);
    admit(runners, entrant.runner, runners.size() < ours, error, tolerance, name);
  }
  bench.results.add(
      race({"double sparse x vector, " + name + ", " + std::to_string(a.nnz()) + " entries"},
           runners, bench.rules));
}

void run_spmv(const setting& bench) {
  if (!bench.chosen.file.empty()) {
    perch::csr_arrays<double> a;
    perch::io::read_matrix_market_file(a, bench.chosen.file);
    race_sparse_product(bench, bench.chosen.file, a);
    return;
  }
  for (const std::size_t side : cube_sides(bench)) {
    const std::size_t rows = (side * side * side + 1) / 2;
    race_sparse_product(bench, "Poisson " + std::to_string(side) + "^3", poisson_matrix(side));
    race_sparse_product(bench, "power law, " + std::to_string(rows) + " rows",
                        power_law_matrix(rows));
  }
}

const command spmv_command("spmv", "Products of a sparse matrix and a vector", run_spmv,
                           offer_matrix, [](perch::device device) -> plan {
                             return {device.is_gpu() ? "--size 50,100,200" : "--size 32,64"};
                           });

}  // namespace
}  // namespace bench
