#include <perch/backend/operations/dense/whole.hpp>
#include <perch/io.hpp>

#include "residuals.hpp"

namespace test {
TEST_SUITE_BEGIN("factorizations");

namespace {

/// The residual is orthogonal to the columns of `a`, and the solution lies among its rows' span.
template <class T>
void check_least_squares(const exact& values, device place, bool is_tall = false) {
  const precision_facts type = facts_of<T>;
  const matrix<T> A = on_device<T>(values, place);
  const exact a = on_host(A);
  const matrix<T> B = on_device<T>(random_exact(a.rows(), 3, type), place);
  const exact b = on_host(B);
  const exact x = on_host(matrix<T>(least_squares(A, B)));
  const Index size = std::max(a.rows(), a.cols());
  const double scale = norm_of(a) * norm_of(x) + norm_of(b);
  CHECK(residual(times(adjoint_of(a), times(a, x) - b), norm_of(a) * scale, size, type) <
        most_residual);
  if (a.rows() < a.cols()) {
    const exact rows = on_host(perch::qr_factorization(adjoint(A)).Q());
    CHECK(residual(times(a, x) - b, scale, size, type) < most_residual);
    CHECK(residual(times(rows, times(adjoint_of(rows), x)) - x, norm_of(x), size, type) <
          most_residual);
  } else if (!is_tall) {
    CHECK(on_host(matrix<T>(perch::qr_factorization(A).solve(B))) == x);
  }
}

template <class T, class Tag>
void check_triangle(Index size, Index sides, device place, Tag tag) {
  exact lower = random_exact(size, size, facts_of<T>) / 16 + identity(size);
  exact stored = lower_only(lower);
  lower = on_host(on_device<T>(lower, place)).template triangularView<Eigen::Lower>();
  if (perch::detail::has_unit_diagonal<Tag>) {
    stored.diagonal().setConstant(not_a_number<double>);
    lower.diagonal().setOnes();
  }
  const bool is_lower = perch::detail::is_lower<Tag>;
  const exact t = is_lower ? lower : exact(lower.transpose());
  const matrix<T> A = on_device<T>(stored, place);
  const matrix<T> mirrored = on_device<T>(stored.transpose(), place);
  const matrix<T> B = sides_for<T>(t, place, sides);
  const matrix<T> X = solve(is_lower ? A : mirrored, B, tag);
  matrix<T> Y = B;
  inplace_solve(trans(is_lower ? mirrored : A), Y, tag);
  CHECK(solution_residual(t, on_host(X), on_host(B), facts_of<T>) < most_residual);
  CHECK(solution_residual(t, on_host(Y), on_host(B), facts_of<T>) < most_residual);
}

template <class T>
void check_batch(Index size, Index count, Index sides, device place, bool definite) {
  exact stack(count * size, size);
  exact stored = stack;
  for (Index n = 0; n < count; ++n) {
    const exact a = test_matrix(regular_kinds.at(static_cast<size_t>(n % 5)), size, size,
                                facts_of<T>, definite);
    stack.middleRows(n * size, size) = a;
    stored.middleRows(n * size, size) = definite ? lower_only(a) : a;
  }
  stack = on_host(on_device<T>(stack, place));
  const matrix<T> A = on_device<T>(stored, place);
  const matrix<T> B = sides_for<T>(stack, place, sides);
  const auto systems = static_cast<size_t>(count);
  const exact b = on_host(B);
  const exact x = on_host(definite ? matrix<T>(batched_cholesky_solve(A, B, systems))
                                   : matrix<T>(batched_solve(A, B, systems)));
  for (Index top = 0; top < stack.rows(); top += size) {
    CHECK(solution_residual(stack.middleRows(top, size), x.middleRows(top, size),
                            b.middleRows(top, size), facts_of<T>) < most_residual);
  }
}

}  // namespace

TEST_CASE("factorizations are backward stable at every size") {
  for_each_setting([]<class T>(T, device place) {
    for (const Index n : test_sizes()) {
      CAPTURE(n);
      check_lu<T>(test_matrix(kind::random, n, n, facts_of<T>), place);
      check_cholesky<T>(test_matrix(kind::random, n, n, facts_of<T>, true), place);
      for (const Index other : {n, 2 * n + 5, n / 2}) {
        CAPTURE(other);
        check_qr<T>(test_matrix(kind::random, other, n, facts_of<T>), place);
      }
    }
  });
}

TEST_CASE("a CPU goes over to stripes, and to panels, where one core would be too slow") {
  const auto check_type = []<class T>(T, device place) {
    const auto check = [](Index n, device on) {
      CAPTURE(n);
      check_lu<T>(test_matrix(kind::random, n, n, facts_of<T>), on);
      check_cholesky<T>(test_matrix(kind::random, n, n, facts_of<T>, true), on);
    };
    const auto most =
        static_cast<Index>(perch::detail::dense::most_factorized_whole(context_of(place).link.can));
    check(most + 1, place);
    check(most + 32, place);
    check(most + 33, simulated(place, [](auto& can) { can.groups_may_wait = false; }));
    // One core takes the first block of these by panels, and the rest by stripes.
    const device one_core = simulated(place, [](auto& can) { can.compute_units = 1; });
    const Index large = 2 * most + 5;
    const matrix<T> G =
        on_device<T>(test_matrix(kind::random, large, large, facts_of<T>), one_core);
    const matrix<T> H = prod(adjoint(G), G) + T(large) * perch::identity_matrix<T>(G.size1());
    const matrix<T> B = sides_for<T>(on_host(G), one_core);
    const auto residual_of = [&](const matrix<T>& system, const matrix<T>& X) {
      return solution_residual(on_host(system), on_host(X), on_host(B), facts_of<T>);
    };
    CHECK(residual_of(G, solve(G, B)) < most_residual);
    CHECK(residual_of(H, perch::cholesky_factorization(H).solve(B)) < most_residual);

    exact faulty = identity(most + 40);
    faulty(200, 200) = 0;
    const matrix<T> A = on_device<T>(faulty, place);
    CHECK(
        throws<perch::numerical_error>([&] { perch::lu_factorization{A}; }, {"pivot 200 is zero"}));
    CHECK(throws<perch::numerical_error>([&] { perch::cholesky_factorization{A}; },
                                         {"pivot 200 is zero"}));
  };
  for_each_setting(check_type, "cpu");
}

TEST_CASE("Cholesky's stripes read the lower triangle of any view") {
  const auto check_type = []<class T>(T, device place) {
    constexpr size_t n = 291;
    const exact values = lower_only(test_matrix(kind::random, n, n, facts_of<T>, true));
    const matrix<T> A = on_device<T>(values, place);
    const exact l = on_host(perch::cholesky_factorization(A).L());
    const matrix<T> turned = on_device<T>(exact(values.transpose()), place);
    CHECK(on_host(perch::cholesky_factorization(trans(turned)).L()) == l);

    matrix<T> wider(2 * n + 1, 2 * n + 3, place);
    const auto view = project(wider, slice(1, 2, n), slice(3, 2, n));
    view = A;
    CHECK(on_host(perch::cholesky_factorization(view).L()) == l);
  };
  for_each_setting(check_type, "cpu");
}

TEST_CASE("a CPU's QR goes by stripes, after panels for the rows that are too many") {
  const auto check_type = []<class T>(T, device place) {
    const auto check = [](Index m, Index n, device on) {
      INFO(m, " x ", n);
      check_qr<T>(test_matrix(kind::random, m, n, facts_of<T>), on);
    };
    for (const auto& [m, n] : {std::pair{65, 1}, {65, 65}, {96, 96}, {131, 129}, {300, 70}}) {
      check(m, n, place);
    }
    check(300, 70, simulated(place, [](auto& can) { can.groups_may_wait = false; }));
    check(530, 100, simulated(place, [](auto& can) { can.compute_units = 1; }));
  };
  for_each_setting(check_type, "cpu");
}

TEST_CASE("groups that may wait for each other apply QR's reflectors as they are found") {
  const auto check_type = []<class T>(T, device /*usual*/) {
    const device place = simulated(waiting_gpu(), [](auto& can) {
      can.group_size = std::max<size_t>(can.group_size, 256);
      can.compute_units = std::max<size_t>(can.compute_units, 3);
    });
    for (const auto& [m, n] : {std::pair{33, 33}, {200, 70}, {150, 170}}) {
      INFO(m, " x ", n);
      check_qr<T>(test_matrix(kind::random, m, n, facts_of<T>), place);
    }
  };
  for_each_setting(check_type, "gpu");
}

TEST_CASE("groups that may wait for each other factorize and substitute in one launch") {
  const auto check_type = []<class T>(T, device /*usual*/) {
    const device place = waiting_gpu();
    for (const Index n : {20, 64, 65, 301}) {
      CAPTURE(n);
      check_cholesky<T>(test_matrix(kind::random, n, n, facts_of<T>, true), place);
    }
    for (const Index sides : {1, 3}) {
      CAPTURE(sides);
      check_triangle<T>(301, sides, place, perch::lower_tag());
      check_triangle<T>(288, sides, place, perch::unit_upper_tag());
    }
    exact indefinite = identity(200);
    indefinite(100, 100) = -1;
    CHECK(throws<perch::numerical_error>(
        [&] { perch::cholesky_factorization(on_device<T>(indefinite, place)); },
        {"pivot 100 is negative"}));
  };
  for_each_setting(check_type, "gpu");
}

TEST_CASE("a GPU's LU updates several stripes beside each panel") {
  const auto check_type = []<class T>(T, device /*usual*/) {
    const device wider =
        simulated(kernel_devices().back(), [](auto& can) { can.group_size = 128; });
    check_lu<T>(test_matrix(kind::random, 185, 185, facts_of<T>), wider);
  };
  for_each_setting(check_type, "gpu");
}

TEST_CASE("factorizations are backward stable on hard matrices") {
  for_each_setting([]<class T>(T, device place) {
    for (const kind wanted : regular_kinds) {
      CAPTURE(wanted);
      check_lu<T>(test_matrix(wanted, 70, 70, facts_of<T>), place);
      check_cholesky<T>(test_matrix(wanted, 70, 70, facts_of<T>, true), place);
      check_qr<T>(test_matrix(wanted, 90, 70, facts_of<T>), place);
    }
    check_lu<T>(identity(70).rowwise().reverse(), place);
    check_qr<T>(test_matrix(kind::rank_deficient, 90, 70, facts_of<T>), place);
    check_qr<T>(test_matrix(kind::rank_deficient, 40, 90, facts_of<T>), place);
    check_qr<T>(exact::Zero(40, 35), place);
    check_qr<T>(exact::Ones(70, 70), place);
  });
}

TEST_CASE(
    "QR handles panels of more tiles than the device has groups, and blocks of several panels") {
  for_each_setting([]<class T>(T, device place) {
    check_qr<T>(
        test_matrix(kind::random, is_cpu(place) || is_wide_sweep() ? 40000 : 700, 5, facts_of<T>),
        place);
    if (is_cpu(place) || is_wide_sweep()) {
      const matrix<T> A = on_device<T>(test_matrix(kind::random, 1100, 1100, facts_of<T>), place);
      const matrix<T> B = sides_for<T>(on_host(A), place);
      const matrix<T> X = least_squares(A, B);
      CHECK(solution_residual(on_host(A), on_host(X), on_host(B), facts_of<T>) < most_residual);
    }
  });
}

TEST_CASE("the full Q is square and unitary, and starts with the thin one") {
  for_each_setting([]<class T>(T, device place) {
    const perch::qr_factorization qr(
        on_device<T>(test_matrix(kind::random, 70, 33, facts_of<T>), place));
    const exact q = on_host(qr.full_Q());
    CHECK(q.cols() == 70);
    CHECK(orthogonality_residual(q, facts_of<T>) < most_residual);
    CHECK(factorization_residual(on_host(qr.Q()), q.leftCols(33), facts_of<T>) < most_residual);
  });
}

TEST_CASE("least squares gives the nearest solution, and the shortest") {
  for_each_setting([]<class T>(T, device place) {
    for (const auto& [m, n] :
         {std::pair{100, 40}, {40, 100}, {65, 65}, {5, 1}, {1, 5}, {0, 3}, {3, 0}}) {
      INFO(m, " x ", n);
      check_least_squares<T>(test_matrix(kind::random, m, n, facts_of<T>), place);
    }
    check_least_squares<T>(test_matrix(kind::ill_conditioned, 100, 40, facts_of<T>), place);
  });
}

TEST_CASE("a tall least-squares problem is shortened, and its rank is still checked") {
  for_each_setting([]<class T>(T, device place) {
    const auto rows = static_cast<Index>(1000 + 130 * context_of(place).link.can.compute_units);
    for (const kind wanted : {kind::random, kind::ill_conditioned, kind::tiny}) {
      CAPTURE(wanted);
      check_least_squares<T>(test_matrix(wanted, rows, 35, facts_of<T>), place, true);
    }
    const matrix<T> sound = to_matrix(random_host<T>(static_cast<size_t>(rows), 35), place);
    const vector<T> b = to_vector(random_host<T>(static_cast<size_t>(rows)), place);
    const T far = 0x1p80F;
    CHECK(values_of(vector<T>(least_squares(sound * far, b) * far)) ==
          values_of(vector<T>(least_squares(sound, b))));

    exact dependent = test_matrix(kind::random, rows, 35, facts_of<T>);
    dependent.col(20) = dependent.col(3);
    const matrix<T> A = on_device<T>(dependent, place);
    CHECK(throws<perch::numerical_error>([&] { vector<T>(least_squares(A, column(A, 0))); },
                                         {"pivot 20"}));
  });
}

TEST_CASE("a triangular solve reads only its triangle, plain or transposed") {
  for_each_setting([]<class T>(T, device place) {
    for (const auto& [n, sides] :
         {std::pair{0, 2}, {1, 1}, {5, 0}, {32, 300}, {33, 1}, {300, 1}, {100, 7}}) {
      INFO(n, " rows, ", sides, " right sides");
      check_triangle<T>(n, sides, place, perch::lower_tag());
      check_triangle<T>(n, sides, place, perch::upper_tag());
      check_triangle<T>(n, sides, place, perch::unit_lower_tag());
      check_triangle<T>(n, sides, place, perch::unit_upper_tag());
    }
  });
}

TEST_CASE("inverses, determinants and condition estimates agree with the spectrum") {
  for_each_setting([]<class T>(T, device place) {
    const precision_facts type = facts_of<T>;
    const auto value_at = [](double at) { return std::pow(100, -at); };
    const matrix<T> A = on_device<T>(with_spectrum(70, 70, type, true, value_at), place);
    const exact a = on_host(A);
    const perch::cholesky_factorization cholesky(A);
    const exact inverted = on_host(matrix<T>(inverse(A)));
    const double condition = norm_of(a) * norm_of(inverted);
    CHECK(residual(times(a, inverted) - identity(70), condition, 70, type) < most_residual);
    CHECK(residual(times(a, on_host(matrix<T>(cholesky.inverse()))) - identity(70), condition, 70,
                   type) < most_residual);

    const double bound = most_residual * 70 * condition * type.epsilon;
    for (const auto [sign, log_abs] : {log_determinant(A), cholesky.log_determinant()}) {
      CHECK(std::abs(sign - T(1)) < bound);
      CHECK(std::abs(log_abs + 34.5 * std::log(100)) < bound);
    }
    // A fixed matrix, since a rare random one misleads the estimate by more than 3.
    exact fixed(70, 70);
    for (Index n = 0; n < fixed.size(); ++n) {
      fixed(n) = std::polar(1.0, static_cast<double>(n * n % 4093 * n));
    }
    const matrix<T> G = on_device<T>(fixed, place);
    const double ratio =
        condition_estimate(G) / norm_of(on_host(G)) / norm_of(on_host(matrix<T>(inverse(G))));
    CHECK((ratio > 1.0 / 3 && ratio < 1.01));
  });
}

TEST_CASE("each system of a batch is solved stably, whatever its neighbours' scale") {
  for_each_setting([]<class T>(T, device place) {
    for (const bool definite : {false, true}) {
      for (const auto& [n, count, sides] : {std::array{1, 5, 1},
                                            {4, 50, 1},
                                            {3, 7, 3},
                                            {16, 5, 2},
                                            {17, 16, 1},
                                            {32, 5, 3},
                                            {64, 2, 1},
                                            {45, 5, 40},
                                            {3, 0, 1}}) {
        INFO(count, " of size ", n, ", definite: ", definite);
        check_batch<T>(n, count, sides, place, definite);
      }
    }
  });
}

TEST_CASE("a small system is solved in one launch, with the digits that its factors give") {
  for_each_setting([]<class T>(T, device place) {
    for (const size_t n : {size_t{3}, is_cpu(place) ? size_t{100} : size_t{16}}) {
      // Whole numbers tie for pivots.
      const matrix<T> A =
          to_matrix(host<T>(whole_numbers<T>(n, n) + T(0.5) * host<T>::Identity(n, n)), place);
      const vector<T> b = to_vector(random_host<T>(n), place);
      vector<T> x(n, place);
      const counter solving(place);
      x = solve(A, b);
      CHECK(solving.launches() <= 2);  // The other assigns the result.
      CHECK(values_of(x) == values_of(vector<T>(perch::lu_factorization(A).solve(b))));
    }
  });
}

TEST_CASE("a small pivot costs no second attempt, unless it is only rounding error") {
  for_each_setting([]<class T>(T, device place) {
    const auto epsilon = std::numeric_limits<decltype(std::abs(T()))>::epsilon();
    const matrix<T> A = to_matrix(host<T>{{T(1), T(1)}, {T(1), T(1 + 64 * epsilon)}}, place);
    const vector<T> b = to_vector(host<T>{{T(0)}, {T(64 * epsilon)}}, place);
    vector<T> x(2, place);
    const counter solving(place);
    x = solve(A, b);
    CHECK(solving.launches() <= 2);
    CHECK(values_of(x) == std::vector{T(-1), T(1)});

    const matrix<T> S = to_matrix(host<T>{{T(1.5), T(1.5)}, {T(1.5), T(1.5F + epsilon)}}, place);
    CHECK(throws<perch::numerical_error>([&] { x = solve(S, b); }, {"rounding error"}));
  });
}

TEST_CASE("kept factors solve for a few right sides in one launch") {
  for_each_setting([]<class T>(T, device place) {
    for (const size_t n : {1, 8, 37, is_cpu(place) ? 300 : 64}) {
      INFO(n, " rows");
      const exact root = random_host<T>(n, n).template cast<std::complex<double>>();
      const matrix<T> A =
          on_device<T>(times(root, adjoint_of(root)) + identity(root.rows()), place);
      const matrix<T> B = to_matrix(random_host<T>(n, 2), place);
      const auto check_again = [&](const auto& factors) {
        matrix<T> X(n, 2, place);
        const counter solving(place);
        X = factors.solve(B);
        CHECK(solving.launches() <= 2);  // The other assigns the result.
        CHECK(solution_residual(on_host(A), on_host(X), on_host(B), facts_of<T>) < most_residual);
      };
      check_again(perch::lu_factorization(A));
      check_again(perch::cholesky_factorization(A));
    }
  });
}

TEST_CASE("a GPU solves a sound batch of tiny systems in one kernel") {
  const device place = solver_gpu();
  using T = std::complex<float>;
  const matrix<T> A = to_matrix(random_host<T>(40, 4), place);
  const matrix<T> B = to_matrix(random_host<T>(40, 1), place);
  matrix<T> X(40, 1, place);
  const counter solving(place);
  X = batched_solve(A, B, 10);
  CHECK(solving.launches() <= 2);  // The other assigns the result.
}

TEST_CASE("public matrices are solved stably" * needs_matrices()) {
  const char* const folder = matrices_folder();
  const auto load = [&]<class T>(T, const std::string& name, device place) {
    matrix<T> A(place);
    perch::io::read_matrix_market_file(A, folder + ("/" + name) + ".mtx");
    return A;
  };
  const auto check_solution = [](const auto& A, const auto& factors) {
    using T = typename std::remove_cvref_t<decltype(A)>::value_type;
    const exact a = on_host(A);
    const matrix<T> B = sides_for<T>(a, A.device());
    CHECK(solution_residual(a, on_host(matrix<T>(factors.solve(B))), on_host(B), facts_of<T>) <
          most_residual);
  };
  const device cpu = kernel_devices().front();
  const device place = is_wide_sweep() ? perch::default_device() : cpu;
  for (const std::string name : {"bcsstk01", "494_bus", "gr_30_30", "bcsstk13"}) {
    CAPTURE(name);
    const matrix<double> A = load(0.0, name, place);
    check_solution(A, perch::cholesky_factorization(A));
  }
  for (const std::string name : {"west0067", "plskz362", "jpwh_991", "orsirr_1"}) {
    CAPTURE(name);
    const matrix<double> A = load(0.0, name, place);
    check_solution(A, perch::lu_factorization(A));
    check_solution(A, perch::qr_factorization(A));
  }
  for (const std::string name : {"ash219", "lp_afiro"}) {
    CAPTURE(name);
    check_least_squares<double>(on_host(load(0.0, name, place)), place);
    check_svd<double>(on_host(load(0.0, name, place)), place);
  }
  for (const std::string name : {"karate", "bcsstk01", "494_bus"}) {
    CAPTURE(name);
    check_eigen<double>(on_host(load(0.0, name, place)), place);
  }
  if (is_wide_sweep()) {
    const auto A = load(std::complex<double>(), "young1c", place);
    check_solution(A, perch::lu_factorization(A));
    check_svd<std::complex<double>>(on_host(A), place);
  }
}

TEST_SUITE_END();
}  // namespace test
