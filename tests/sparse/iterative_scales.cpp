// A power of two changes no digit, so it must change nothing in what an iteration finds.

#include <cmath>
#include <complex>
#include <limits>
#include <vector>

#include "sparse_support.hpp"

namespace test {
namespace {

using perch::solve_status;
using perch::detail::real_of;

/// The greatest exponent by which a stencil can be scaled, and the least for a whole number.
template <class T>
constexpr int top = std::numeric_limits<real_of<T>>::max_exponent - 3;
template <class T>
constexpr int bottom =
    std::numeric_limits<real_of<T>>::min_exponent - std::numeric_limits<real_of<T>>::digits;

template <class T>
T shifted_number(T number, int shift) {
  if constexpr (perch::complex_element<T>) {
    return {std::ldexp(number.real(), shift), std::ldexp(number.imag(), shift)};
  } else {
    return std::ldexp(number, shift);
  }
}

template <class T>
host<T> scaled(host<T> values, int shift) {
  for (T& value : values.reshaped()) {
    value = shifted_number(value, shift);
  }
  return values;
}

template <class T>
csr_arrays<T> scaled(csr_arrays<T> rows, int shift) {
  for (T& value : rows.values) {
    value = shifted_number(value, shift);
  }
  return rows;
}

struct shifts {
  int matrix;
  int right;
};

template <class T>
std::vector<shifts> shifts_to_try() {
  constexpr int high = top<T>;
  constexpr int low = bottom<T>;
  return {{high, high},   {low, low},      {high - 30, 0}, {30 - high, 0}, {0, high - 30},
          {0, 30 - high}, {high / 2, -11}, {-high / 3, 7}, {high / 5, 0},  {-high / 8, 1}};
}

constexpr auto as_it_is = [](const auto& a) -> const auto& { return a; };
constexpr auto unpreconditioned = [](const auto& /*a*/) { return perch::no_precond(); };

/// \param precondition, as_operator Make those from a sparse matrix.
template <class T, class Tag, class Precondition, class AsOperator = decltype(as_it_is)>
void check_scales(const csr_arrays<T>& rows, const Tag& tag, const Precondition& precondition,
                  const AsOperator& as_operator = as_it_is) {
  const host<T> right = whole_numbers<T>(rows.rows);
  for (const host<T>& guess : {host<T>(0, 1), whole_numbers<T>(rows.rows)}) {
    const auto solution = [&](shifts by) {
      const compressed_matrix<T> a(scaled(rows, by.matrix));
      vector<T> x = to_vector(scaled(guess, by.right - by.matrix));
      iterative_solve(as_operator(a), to_vector(scaled(right, by.right)), x, tag, precondition(a));
      CHECK(tag.report().converged());
      return scaled(fetch(x), by.matrix - by.right);
    };
    const host<T> expected = solution({0, 0});
    const size_t iterations = tag.iters();
    CHECK((right - times(rows, expected)).norm() <= 1.1 * tag.tolerance() * right.norm());
    for (const shifts by : shifts_to_try<T>()) {
      CAPTURE(by.matrix);
      CAPTURE(by.right);
      CHECK((solution(by) - expected).norm() <=
            100 * Eigen::NumTraits<T>::epsilon() * expected.norm());
      CHECK(tag.iters() == iterations);
    }
  }
}

constexpr auto jacobi = [](const auto& a) { return perch::jacobi_precond(a); };
constexpr auto ichol0 = [](const auto& a) { return perch::ichol0_precond(a); };
constexpr auto ilu0 = [](const auto& a) { return perch::ilu0_precond(a); };
constexpr auto ilut = [](const auto& a) { return perch::ilut_precond(a, {3}); };
constexpr auto row_sums = [](const auto& a) { return perch::row_scaling(a, 1); };
constexpr auto amg = [](const auto& a) {
  perch::amg_tag small;
  small.set_coarsening_cutoff(30);
  return perch::amg_precond(a, small);
};

template <class T>
void check_every_method(double tolerance) {
  for_each_method(tolerance, 300, [](const auto& tag) {
    check_scales(stencil<T>({10, 10}), tag, unpreconditioned);
  });
}

template <class T>
void check_every_preconditioner(double tolerance) {
  const auto rows = stencil<T>({10, 10});
  check_scales(rows, perch::cg_tag(tolerance), jacobi);
  check_scales(rows, perch::cg_tag(tolerance), amg);
  check_scales(rows, perch::minres_tag(tolerance), ichol0);
  check_scales(rows, perch::bicgstab_tag(tolerance), ilu0);
  check_scales(rows, perch::gmres_tag(tolerance), ilut);
  check_scales(rows, perch::gmres_tag(tolerance), row_sums);
}

template <class T>
void check_eigenvalues() {
  const auto rows = stencil<T>({6, 6});
  const perch::power_iter_tag power(1e-5);
  const perch::lanczos_tag lanczos(0.75, 3, perch::lanczos_tag::full_reorthogonalization, 12);
  const T dominant = eig(compressed_matrix<T>(rows), power);
  const auto greatest = eig(compressed_matrix<T>(rows), lanczos);
  const size_t power_steps = power.iters();
  const size_t lanczos_steps = lanczos.iters();
  const double rounding = 100 * Eigen::NumTraits<T>::epsilon();
  for (const int shift : {top<T>, top<T> / 2, -top<T> / 3, -top<T> - 1}) {
    CAPTURE(shift);
    const compressed_matrix<T> a(scaled(rows, shift));
    CHECK(std::abs(shifted_number(eig(a, power), -shift) - dominant) <= rounding);
    for (size_t k = 0; const auto value : eig(a, lanczos)) {
      CHECK(std::abs(std::ldexp(value, -shift) - greatest[k++]) <= rounding);
    }
    CHECK((power.report().converged() && power.iters() == power_steps));
    CHECK((lanczos.report().converged() && lanczos.iters() == lanczos_steps));
  }
}

}  // namespace

TEST_SUITE("iterative_scales") {
  TEST_CASE("every method takes the same steps at any scale") { check_every_method<double>(1e-9); }

  TEST_CASE("every preconditioner is the same at any scale") {
    check_every_preconditioner<double>(1e-9);
  }

  TEST_CASE("mixed precision takes systems beyond the range of float") {
    const auto rows = stencil<double>({10, 10});
    check_scales(rows, perch::mixed_precision_cg_tag(1e-10), unpreconditioned);
    check_scales(rows, perch::mixed_precision_cg_tag(1e-10), ichol0);
    if (is_thorough()) {
      check_scales(rows, perch::mixed_precision_cg_tag(1e-10), jacobi);
      const test_system<double> system(scaled(rows, 100));
      const perch::ichol0_precond single(
          compressed_matrix<float>(scaled(stencil<float>({10, 10}), 100)));
      const perch::mixed_precision_cg_tag tag(1e-10);
      CHECK(system.is_solved(solve(system.a, system.b, tag, single), tag));
    }
  }

  TEST_CASE("a matrix-free operator may have any scale") {
    check_scales(stencil<double>({10, 10}), perch::cg_tag(), unpreconditioned, [](const auto& a) {
      return [&a](const vector<double>& x, vector<double>& y) { y = prod(a, x); };
    });
  }

  TEST_CASE("dense and partitioned matrices may have any scale" * needs_thorough()) {
    const auto rows = stencil<double>({10, 10});
    const auto as_dense = [](const auto& a) {
      return to_matrix(times<double>(rows_of(a), host<double>::Identity(100, 100)));
    };
    check_scales(
        rows, perch::bicgstab_tag(),
        [&](const auto& a) { return perch::row_scaling(as_dense(a), 1); }, as_dense);

    const perch::partition halves({discrete_device(0), discrete_device(1)}, {1, 1});
    const host<double> right = whole_numbers<double>(100);
    const auto check = [&](const auto& tag) {
      const auto solution = [&](shifts by) {
        const perch::partitioned_compressed_matrix<double> a(scaled(rows, by.matrix), halves);
        const perch::partitioned_vector<double> b(to_vector(scaled(right, by.right)), halves);
        return scaled(fetch(solve(a, b, tag, perch::jacobi_precond(a))), by.matrix - by.right);
      };
      const host<double> expected = solution({0, 0});
      for (const shifts by : shifts_to_try<double>()) {
        CHECK((solution(by) - expected).norm() <= 1e-13 * expected.norm());
        CHECK(tag.report().converged());
      }
    };
    check(perch::cg_tag());
    check(perch::minres_tag());
  }

  TEST_CASE("MINRES solves a float system that is scaled by 1e20") {
    auto rows = stencil<float>({10, 10});
    for (float& value : rows.values) {
      value *= 1e20F;
    }
    const test_system<float> system(rows);
    const perch::minres_tag tag(1e-4);
    CHECK(system.is_solved(solve(system.a, system.b, tag), tag));
  }

  TEST_CASE("a few huge rows are no reason to scale the rest away") {
    auto rows = stencil<double>({10, 10});
    rows.values.front() = 1e300;
    const test_system<double> system(rows);
    const perch::cg_tag tag;
    CHECK(system.is_solved(solve(system.a, system.b, tag, perch::jacobi_precond(system.a)), tag));
    CHECK(system.is_solved(solve(system.a, system.b, tag, perch::ichol0_precond(system.a)), tag));
  }

  TEST_CASE("a monitor, a tolerance and a guess are in the caller's units") {
    const test_system<double> system(scaled(stencil<double>({10, 10}), 1000));
    perch::cg_tag tag(0);
    tag.abs_tolerance(1e-6 * system.right.norm());
    vector<double> x = to_vector<double>(host<double>::Ones(100, 1));
    const auto watch = [&](size_t, double estimate) {
      CHECK(std::abs(system.residual(x) - estimate) < 1e-12);
    };
    CHECK(iterative_solve(system.a, system.b, x, tag, perch::no_precond(), watch).converged());
    CHECK((system.residual(x) <= 1e-6 && system.residual(x) > 1e-8));
  }

  TEST_CASE("an answer beyond the range is not called converged") {
    const auto rows = stencil<double>({10, 10});
    const host<double> ones = host<double>::Ones(100, 1);
    const perch::cg_tag tag;
    for (const auto& [shift, status] :
         {std::pair(-600, solve_status::broke_down), std::pair(600, solve_status::stagnated)}) {
      const compressed_matrix<double> a(scaled(rows, shift));
      CHECK(fetch(solve(a, to_vector(scaled(ones, -shift)), tag)).isZero(0));
      CHECK((tag.report().status == status && std::abs(tag.error() - 1) < 1e-15));
    }

    const compressed_matrix<double> huge(scaled(stencil<double>({6}), top<double> + 1));
    const compressed_matrix<double> tiny(scaled(stencil<double>({6}), bottom<double>));
    const perch::power_iter_tag power;
    const perch::lanczos_tag lanczos(0.75, 2);
    CHECK((eig(1.5 * huge, power) > 1e308 && eig(1.5 * huge, lanczos)[0] > 1e308));
    CHECK(power.report().status == solve_status::broke_down);
    CHECK(lanczos.report().status == solve_status::broke_down);
    CHECK((eig(tiny, power) > 0 && eig(tiny, lanczos)[0] > 0));
    CHECK((power.report().status == solve_status::stagnated && power.error() > 0.01));
    CHECK((lanczos.report().status == solve_status::stagnated && lanczos.error() > 0.01));
  }

  TEST_CASE("eigenvalues scale with their matrix") { check_eigenvalues<double>(); }

#ifdef PERCH_TEST_EVERY_TYPE
  TEST_CASE_TEMPLATE("the other types are as free of scale", T, float, std::complex<float>,
                     std::complex<double>) {
    const double tolerance = std::sqrt(Eigen::NumTraits<T>::epsilon());
    check_every_method<T>(tolerance);
    check_every_preconditioner<T>(tolerance);
    check_eigenvalues<T>();
  }
#endif
}

}  // namespace test
