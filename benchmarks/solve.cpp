#include <perch/io.hpp>
#include <perch/solvers.hpp>
#include <perch/solvers/rotation.hpp>

#include <algorithm>
#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdio>
#include <functional>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#ifdef PERCH_WITH_SUITESPARSE
#include <perch/suitesparse.hpp>
#endif

#include "commands.hpp"
#include "peers/sparse.hpp"
#include "posed_systems.hpp"
#include "sparse_data.hpp"

namespace bench {
namespace {

struct solve_options {
  std::string method;                        ///< Empty for one that suits the matrix.
  std::vector<std::string> preconditioners;  ///< Likewise.
  double tolerance = 1e-8;
  std::size_t max_iterations = 5000;
  std::size_t krylov_dim = 0;  ///< Or 0 for one that suits the size.
  std::size_t jacobi_iterations = perch::chow_patel_tag().jacobi_iters();
  std::string right_side;
  std::string output;
  std::string problem = "poisson";
  std::string saved_problem;

  [[nodiscard]] std::size_t krylov_dim_for(std::size_t rows) const {
    return std::min(rows, krylov_dim != 0 ? krylov_dim : rows <= 100000 ? 100 : 30);
  }
};

solve_options solving;

/// Sets up the preconditioner of that name, and hands it to `use`.
template <class T, class Use>
void with_preconditioner(const std::string& name, const perch::compressed_matrix<T>& a,
                         const perch::amg_tag& multigrid, bool is_hermitian, const Use& use) {
  perch::chow_patel_tag sweeps;
  sweeps.jacobi_iters(solving.jacobi_iterations);
  if (name == "jacobi") {
    use(perch::jacobi_precond(a));
  } else if (name == "ichol0") {
    use(perch::ichol0_precond(a));
  } else if (name == "ilu0") {
    use(perch::ilu0_precond(a));
  } else if (name == "ilut") {
    use(perch::ilut_precond(a));
  } else if (name == "chow-patel" && is_hermitian) {
    use(perch::chow_patel_icc_precond(a, sweeps));
  } else if (name == "chow-patel") {
    use(perch::chow_patel_ilu_precond(a, sweeps));
  } else if (name == "spai" && is_hermitian) {
    use(perch::fspai_precond(a));
  } else if (name == "spai") {
    use(perch::spai_precond(a));
  } else {
    use(perch::amg_precond(a, multigrid));
  }
}

/// CG if the matrix may be definite, MINRES if it is only Hermitian, and else GMRES.
template <class T>
std::string method_for(const perch::csr_arrays<T>& a) {
  std::size_t positive = 0;
  const auto adjoint = perch::detail::assemble<T>(a.cols, a.rows, [&](const auto& add) {
    positive = 0;
    perch::detail::for_each_entry(a, [&](std::size_t i, std::size_t j, T value) {
      add(j, i, perch::detail::conjugate_number(value));
      positive += i == j && std::real(value) > 0 ? 1U : 0U;
    });
  });
  return adjoint != a ? "gmres" : positive == a.rows ? "cg" : "minres";
}

/// One system, and the contenders that have solved it by the host's reckoning.
template <class T>
class solve_race {
 public:
  solve_race(const setting& bench, const perch::csr_arrays<T>& rows, std::string method)
      : bench_(bench),
        rows_(rows),
        method_(std::move(method)),
        right_(rows.rows, T(1)),
        a_(rows, bench.device),
        b_(bench.device) {
    if (!solving.right_side.empty()) {
      perch::io::read_matrix_market_file(b_, solving.right_side);
      perch::detail::check_system(a_, b_.size());
      perch::copy(b_, right_);
    }
    perch::copy(right_, b_);
  }

  /// Also gives the set-up a race of its own.
  void enter_preconditioned(const std::string& name, const perch::amg_tag& multigrid) {
    const auto set_up = [this, name, multigrid](const auto& use) {
      with_preconditioner(name, a_, multigrid, method_ == "cg" || method_ == "minres", use);
    };
    const auto finish = [this] { bench_.device.finish(); };
    try {
      set_up([&](const auto& m) {
        enter_ours("Perch, " + name, [this, m](auto& x) { return this->solve(x, m); });
      });
      set_ups_.push_back(
          {"Perch, " + name, [set_up] { set_up([](const auto& /*m*/) {}); }, finish});
      if (name == "amg") {
        set_ups_.push_back({"Perch, refresh of amg",
                            [this, m = described_amg(multigrid)]() mutable { m.refresh(a_); },
                            finish});
      }
    } catch (const perch::numerical_error& refusal) {
      std::printf("  %-26s %s\n", ("Perch, " + name).c_str(), refusal.what());
    }
  }

  /// With `variants`, also in the forms that only some matrices suit.
  void enter_plain(bool variants) {
    enter_ours("Perch", [this](auto& x) { return this->solve(x, perch::no_precond()); });
    if constexpr (std::same_as<T, double>) {
      if (variants && method_ == "cg") {
        enter_ours("Perch, sliced ELL", [this, a = std::make_shared<perch::sliced_ell_matrix<T>>(
                                                   rows_, bench_.device)](auto& x) {
          return iterative_solve(*a, b_, x,
                                 perch::cg_tag(solving.tolerance, solving.max_iterations));
        });
        enter_ours("Perch, mixed precision", [this](auto& x) {
          return iterative_solve(
              a_, b_, x, perch::mixed_precision_cg_tag(solving.tolerance, solving.max_iterations));
        });
      }
    }
  }

  /// Each run factorizes, and solves once.
  void enter_direct() {
#ifdef PERCH_WITH_SUITESPARSE
    if (method_for(rows_) != "cg" ||
        !enter_factorized<perch::sparse_cholesky_factorization<T>>("Perch, sparse Cholesky")) {
      enter_factorized<perch::sparse_lu_factorization<T>>("Perch, sparse LU");
    }
#else
    std::printf("  There is no direct solver, since this program was built without SuiteSparse.\n");
#endif
  }

  void enter_peers() {
    const std::map<std::string, sparse_task> tasks{{"cg", sparse_task::cg},
                                                   {"bicgstab", sparse_task::bicgstab},
                                                   {"gmres", sparse_task::gmres},
                                                   {"minres", sparse_task::minres}};
    if constexpr (std::same_as<T, double>) {
      for (const sparse_solver& peer :
           sparse_peers(bench_.raw, {tasks.at(method_), rows_, right_, solving.tolerance,
                                     solving.max_iterations, solving.krylov_dim_for(rows_.rows)})) {
        const double residual = residual_of(result_of_one_run<T>(peer, rows_.rows));
        judge(peer.runner, peer.iterations(), residual, "did not converge");
      }
    }
  }

  /// Saves Perch's best solution if that was asked for, and times those that converged.
  void run(const std::string& name) {
    if (best_.empty()) {
      throw std::runtime_error(
          "no run of Perch converged: try another --method or --preconditioner, or more "
          "--max-iterations");
    }
    if (!solving.output.empty()) {
      perch::io::write_matrix_market_file(best_, solving.output);
    }
    bench_.results.add(race({method_ + ", " + name}, runners_, bench_.rules));
    if (!set_ups_.empty()) {
      bench_.results.add(race({"set-up of preconditioners, " + name}, set_ups_, bench_.rules));
    }
  }

 private:
  /// Prints its levels, and their memory beside that of the matrix.
  [[nodiscard]] auto described_amg(const perch::amg_tag& multigrid) const {
    const auto in_use = [&] { return static_cast<double>(bench_.device.stats().bytes_in_use); };
    const double before = in_use();
    const auto matrix = static_cast<double>((sizeof(T) + 4) * rows_.nnz() + 4 * rows_.rows);
    perch::amg_precond amg(a_, multigrid);
    const double built = in_use() - before;
    amg.refresh(a_);
    std::printf("%sThey take %.2f times its memory, and %.2f times after a refresh.\n",
                amg.summary().c_str(), built / matrix, (in_use() - before) / matrix);
    return amg;
  }

  template <class Factors>
  bool enter_factorized(const std::string& name) {
    try {
      enter_ours(name, [this](perch::vector<T>& x) {
        x = Factors(a_).solve(b_);
        return perch::solve_report{.status = perch::solve_status::converged};
      });
      return true;
    } catch (const perch::numerical_error& refusal) {
      std::printf("  %-26s %s\n", name.c_str(), refusal.what());
      return false;
    }
  }

  template <class M>
  perch::solve_report solve(perch::vector<T>& x, const M& m) const {
    const auto with = [&](const auto& tag) { return iterative_solve(a_, b_, x, tag, m); };
    const double tolerance = solving.tolerance;
    const std::size_t most = solving.max_iterations;
    return method_ == "cg"       ? with(perch::cg_tag(tolerance, most))
           : method_ == "minres" ? with(perch::minres_tag(tolerance, most))
           : method_ == "bicgstab"
               ? with(perch::bicgstab_tag(tolerance, most))
               : with(perch::gmres_tag(tolerance, most, solving.krylov_dim_for(rows_.rows)));
  }

  void enter_ours(const std::string& name,
                  const std::function<perch::solve_report(perch::vector<T>&)>& attempt) {
    perch::vector<T> x(bench_.device);
    const perch::solve_report report = attempt(x);
    std::vector<T> on_host(x.size());
    perch::copy(x, on_host);
    const double residual = residual_of(on_host);
    const auto again = [this, attempt] {
      perch::vector<T> fresh(bench_.device);
      attempt(fresh);
    };
    if (judge({name, again}, report.iterations, residual,
              report.converged() ? "not confirmed" : to_string(report.status)) &&
        std::all_of(runners_.begin(), runners_.end(),
                    [&](const contender& other) { return residual <= other.error; })) {
      best_ = x;
    }
  }

  [[nodiscard]] double residual_of(const std::vector<T>& x) const {
    return relative_distance(host_product(rows_, x), right_);
  }

  /// Peers stop by an estimate, and rounding differs on the host, so twice the tolerance passes.
  bool judge(const contender& runner, std::size_t iterations, double residual,
             const char* otherwise) {
    const bool converged = residual <= 2 * solving.tolerance;
    std::printf("  %-26s %6zu iterations, residual %.1e: %s\n", runner.name.c_str(), iterations,
                residual, converged ? "converged" : otherwise);
    if (converged) {
      runners_.emplace_back(runner).error = residual;
    }
    return converged;
  }

  const setting& bench_;
  const perch::csr_arrays<T>& rows_;
  std::string method_;
  std::vector<T> right_;
  perch::compressed_matrix<T> a_;
  perch::vector<T> b_;
  perch::vector<T> best_;
  std::vector<contender> runners_;
  std::vector<contender> set_ups_;
};

template <class T>
void race_solvers(const setting& bench, const std::string& name, const perch::csr_arrays<T>& rows,
                  const perch::amg_tag& multigrid = {}) {
  using names = std::vector<std::string>;
  const bool generated = bench.chosen.file.empty();
  perch::detail::require_square(rows.rows, rows.cols, "solve");
  if (rows.rows == 0) {
    throw std::runtime_error(name + " has no rows");
  }
  const std::string method = !solving.method.empty()           ? solving.method
                             : !generated                      ? method_for(rows)
                             : solving.problem == "convection" ? "bicgstab"
                                                               : "cg";
  const names wanted = !solving.preconditioners.empty() ? solving.preconditioners
                       : generated && method != "cg"    ? names{"none", "chow-patel", "amg"}
                       : generated                      ? names{"none", "amg"}
                       : method == "cg"                 ? names{"none", "jacobi", "ichol0", "amg"}
                       : method == "minres"             ? names{"none"}
                                                        : names{"none", "jacobi", "ilu0", "ilut"};
  std::printf("\n%s: %zu rows, %zu entries; %s to %g, with residuals computed on the host\n",
              name.c_str(), rows.rows, rows.nnz(), method.c_str(), solving.tolerance);
  solve_race<T> entrants(bench, rows, method);
  // The factors of a large matrix can take hours, so they must be asked for.
  constexpr std::size_t most_rows_unasked = 100000;
  const bool is_open = !generated && solving.method.empty() && solving.preconditioners.empty();
  if (method == "direct" || (is_open && rows.rows <= most_rows_unasked)) {
    entrants.enter_direct();
  }
  if (method == "direct") {
    entrants.run(name);
    return;
  }
  for (const std::string& preconditioner : wanted) {
    if (preconditioner == "none") {
      entrants.enter_plain(generated && solving.problem == "poisson" &&
                           solving.preconditioners.empty());
    } else {
      entrants.enter_preconditioned(preconditioner, multigrid);
    }
  }
  if (!bench.chosen.no_peers) {
    entrants.enter_peers();
  }
  entrants.run(name);
}

template <class T>
void solve_file(const setting& bench) {
  perch::csr_arrays<T> rows;
  perch::io::read_matrix_market_file(rows, bench.chosen.file);
  race_solvers(bench, bench.chosen.file, rows);
}

void run_solve(const setting& bench) {
  if (bench.chosen.file.empty()) {
    const bool is_heavy = solving.problem == "elasticity";
    for (const std::size_t side : is_heavy ? body_sides(bench) : cube_sides(bench)) {
      const posed_system posed = model_problem(solving.problem, side, bench.device);
      if (!solving.saved_problem.empty()) {
        save_problem(posed, solving.saved_problem);
      }
      race_solvers(bench, posed.name, posed.rows, posed.multigrid());
    }
  } else if (perch::io::read_matrix_market_header(bench.chosen.file).field ==
             perch::io::field::complex) {
    solve_file<std::complex<double>>(bench);
  } else {
    solve_file<double>(bench);
  }
}

void add_solve_options(CLI::App& command, options& chosen) {
  offer_matrix(command, chosen);
  command.add_option("--problem", solving.problem, "Without a file: the kind of system")
      ->check(CLI::IsMember({"poisson", "elasticity", "anisotropy", "convection", "scale-free"}))
      ->excludes("file")
      ->capture_default_str();
  command.add_option("--save-problem", solving.saved_problem, "Save that system to this folder")
      ->excludes("file");
  command.add_option("--method", solving.method, "By default, one that suits the matrix")
      ->check(CLI::IsMember({"cg", "minres", "bicgstab", "gmres", "direct"}));
  command
      .add_option("--preconditioner", solving.preconditioners,
                  "One or several; by default, those that suit the method")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(
          CLI::IsMember({"none", "jacobi", "ichol0", "ilu0", "ilut", "chow-patel", "spai", "amg"}));
  command.add_option("--tolerance", solving.tolerance, "For the relative residual")
      ->check(CLI::Range(0.0, 1.0))
      ->capture_default_str();
  command.add_option("--max-iterations", solving.max_iterations, "For each run")
      ->check(CLI::Range(1, 1 << 30))
      ->capture_default_str();
  command
      .add_option("--krylov-dim", solving.krylov_dim,
                  "GMRES's iterations between restarts; by default 100, or 30 above 100000 rows")
      ->check(CLI::Range(1, 10000));
  command
      .add_option("--jacobi-iterations", solving.jacobi_iterations,
                  "With each factor of chow-patel")
      ->check(CLI::Range(0, 100))
      ->capture_default_str();
  command.add_option("--rhs", solving.right_side,
                     "A Matrix Market file with the right side; by default, ones");
  command.add_option("-o,--output", solving.output, "Save the solution to this Matrix Market file");
}

const command solve_command("solve", "Sparse solvers, on a model problem or your own system",
                            run_solve, add_solve_options, [](perch::device device) -> plan {
                              return {device.is_gpu() ? "--size 50,100" : "--size 24,48"};
                            });

}  // namespace
}  // namespace bench
