// The subcommand factor.
#include <perch/dense.hpp>
#include <perch/perch.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <cstdio>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "commands.hpp"
#include "compete.hpp"
#include "factor.hpp"
#include "reference.hpp"

namespace bench {
namespace {

using real_matrix = perch::matrix<double>;
using real_vector = perch::vector<double>;

/// The decompositions in their order, and then the symmetric update.
const std::vector<std::string> factor_works{"lu",  "cholesky",      "qr",    "eigen",
                                            "svd", "general-eigen", "update"};

struct factor_options {
  std::vector<std::string> works = factor_works;
  bool workspace = false;
} factor_chosen;

/// \param make Decomposes the matrix.
/// \param apply Multiplies a vector by the factors that `make` gave.
template <class Make, class Apply>
factorizer perch_factorizer(const real_matrix& a, Make make, Apply apply) {
  const auto result = std::make_shared<std::optional<decltype(make(a))>>();
  return {{"Perch", [&a, make, result] { result->emplace(make(a)); }, [&a] { a.device().finish(); },
           [result] { *result = std::nullopt; }},
          [&a, apply, result](probe_vector x) {
            real_vector on_device(a.device());
            perch::copy(x, on_device);
            perch::copy(apply(result->value(), on_device), x);
            return x;
          }};
}

factorizer general_eigen_factorizer(const real_matrix& a) {
  const auto result = std::make_shared<std::optional<perch::general_eigen_decomposition<double>>>();
  const auto combine = [result](bool with_values) {
    return [result, with_values](const probe_vector& x) {
      const auto& [values, vectors] = result->value();
      std::vector<std::complex<double>> factors(x.size(), 1);
      std::vector<std::complex<double>> rows(vectors.size());
      if (with_values) {
        perch::copy(values, factors);
      }
      perch::copy(vectors, rows);
      probe_vector y(x.size());
      for (std::size_t at = 0; at < rows.size(); ++at) {
        y[at / x.size()] += std::real(rows[at] * factors[at % x.size()]) * x[at % x.size()];
      }
      return y;
    };
  };
  return {{"Perch", [&a, result] { result->emplace(general_eigen(a)); },
           [&a] { a.device().finish(); }, [result] { *result = std::nullopt; }},
          combine(true),
          combine(false)};
}

factorizer perch_factorizer(const real_matrix& a, decomposition kind) {
  switch (kind) {
    case decomposition::lu:
      return perch_factorizer(
          a, [](const real_matrix& given) { return perch::lu_factorization(given); },
          [](const auto& lu, real_vector& x) {
            scatter(real_vector(prod(lu.L(), prod(lu.U(), x))), lu.permutation(), x);
            return x;
          });
    case decomposition::cholesky:
      return perch_factorizer(
          a, [](const real_matrix& given) { return perch::cholesky_factorization(given); },
          [](const auto& cholesky, const real_vector& x) {
            const real_matrix l = cholesky.L();
            return real_vector(prod(l, prod(trans(l), x)));
          });
    case decomposition::qr:
      return perch_factorizer(
          a, [](const real_matrix& given) { return perch::qr_factorization(given); },
          [](const auto& qr, const real_vector& x) {
            return real_vector(prod(qr.Q(), prod(qr.R(), x)));
          });
    case decomposition::eigen:
      return perch_factorizer(
          a, perch::symmetric_eigen<real_matrix>, [](const auto& eigen, const real_vector& x) {
            return real_vector(
                prod(eigen.vectors, element_prod(eigen.values, prod(trans(eigen.vectors), x))));
          });
    case decomposition::general_eigen:
      return general_eigen_factorizer(a);
    case decomposition::svd:
      break;
  }
  return perch_factorizer(a, perch::svd<real_matrix>, [](const auto& svd, const real_vector& x) {
    return real_vector(prod(svd.U, element_prod(svd.values, prod(trans(svd.V), x))));
  });
}

/// Runs a contender once, and compares its factors with the matrix through one vector.
double factor_error(const factorizer& entrant, const factor_problem& posed) {
  entrant.runner.prepare();
  entrant.runner.run();
  entrant.runner.finish();
  probe_vector x(posed.size);
  for (std::size_t i = 0; i < x.size(); ++i) {
    x[i] = std::cos(static_cast<double>(i * i));
  }
  const probe_vector expected = whole_product(posed.columns, false, entrant.basis(x));
  return relative_error(entrant.apply(x), [&](std::size_t i) { return expected[i]; });
}

/// Finds the least memory budget in which Perch succeeds, by bisection.
void print_workspace(const contender& ours, const real_matrix& a) {
  const perch::device device = a.device();
  const std::size_t budget = device.memory_budget();
  const auto bytes = static_cast<double>(a.size() * sizeof(double));
  double low = 1;
  double high = 9;
  while (high - low > 0.01) {
    const double middle = (low + high) / 2;
    ours.prepare();
    device.set_memory_budget(device.stats().bytes_in_use +
                             static_cast<std::size_t>(middle * bytes));
    try {
      ours.run();
      high = middle;
    } catch (const perch::out_of_memory&) {
      low = middle;
    }
  }
  device.set_memory_budget(budget);
  std::printf("  Perch's memory beyond one copy of the matrix: %.2f of its size\n", high - 1);
}

void race_decomposition(const setting& bench, const std::string& name, decomposition kind,
                        std::size_t n) {
  real_matrix a(2 * perch::random_uniform<double>(n, n, 1) - 1, bench.device);
  if (kind == decomposition::cholesky || kind == decomposition::eigen) {
    const double shift = kind == decomposition::cholesky ? 4 * std::sqrt(n) : 0;
    a = a + trans(a) + shift * perch::identity_matrix<double>(n);
  }
  std::vector<double> columns(a.size());
  perch::copy(trans(a), columns);
  const factor_problem posed{kind, n, columns};

  std::vector<factorizer> entrants{perch_factorizer(a, kind)};
  if (!bench.chosen.no_peers) {
    const std::vector<factorizer> peers = peer_factorizers(bench.raw, posed);
    entrants.insert(entrants.end(), peers.begin(), peers.end());
  }
  std::vector<contender> runners;
  for (const factorizer& each : entrants) {
    // Peers get the leeway that LU without pivoting needs.
    const double tolerance = runners.empty() ? 30 * 0x1p-53 * static_cast<double>(n) : 1e-6;
    admit(runners, each.runner, runners.empty(), factor_error(each, posed), tolerance, name);
  }
  // LAPACK's threads spin for longer than the usual rest.
  const race_rules rules{bench.rules.rounds, 3 * bench.rules.rest};
  bench.results.add(race({name + ", double " + std::to_string(n)}, runners, rules));
  if (factor_chosen.workspace) {
    print_workspace(runners.front(), a);
  }
}

void race_update(const setting& bench, std::size_t n) {
  const real_matrix a(2 * perch::random_uniform<double>(n, n, 1) - 1, bench.device);
  real_matrix c(n, n, bench.device);
  const auto finish = [&] { bench.device.finish(); };
  bench.results.add(
      race({"rank_k_update, double " + std::to_string(n)},
           {{"Perch", [&] { rank_k_update(c, a, 1, 0.5, perch::lower_tag()); }, finish},
            {"Perch, the whole product", [&] { c = prod(a, trans(a)) + 0.5 * c; }, finish}},
           bench.rules));
}

void run_factor(const setting& bench) {
  for (const std::string& work : factor_chosen.works) {
    const auto kind = static_cast<decomposition>(
        std::find(factor_works.begin(), factor_works.end(), work) - factor_works.begin());
    const bool spectral = kind == decomposition::eigen || kind == decomposition::svd;
    const std::size_t suitable =
        kind == decomposition::general_eigen
            ? (bench.device.is_gpu() ? 2048U : 1024U)
            : (bench.device.is_gpu() ? 8192U : 2048U) / (spectral ? 2U : 1U);
    for (const std::size_t n : bench.sizes(suitable)) {
      if (work == "update") {
        race_update(bench, n);
      } else {
        race_decomposition(bench, work, kind, n);
      }
    }
  }
}

void add_factor_options(CLI::App& app, options& chosen) {
  app.add_option("-n,--size", chosen.sizes, "Rows and columns, one or several")
      ->delimiter(',')
      ->check(CLI::Range(1, 23000));
  app.add_option("--only", factor_chosen.works, "What to time, one or several")
      ->delimiter(',')
      ->check(CLI::IsMember(factor_works));
  app.add_flag("--workspace", factor_chosen.workspace,
               "Also find the least memory that Perch needs");
  chosen.offer_no_peers(app);
}

plan factor_plan(perch::device device) {
  if (!device.supports_double()) {
    return {};
  }
  return {device.is_gpu() ? "--only lu,cholesky,qr --size 1024,2048,4096"
                          : "--only lu,cholesky,qr --size 256,512,1024",
          device.is_gpu() ? "--only eigen,svd --size 512,1024" : "--only eigen,svd --size 256,512"};
}

const command factor_command("factor", "Factorizations and decompositions, in double", run_factor,
                             add_factor_options, factor_plan);

}  // namespace
}  // namespace bench
