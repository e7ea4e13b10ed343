#include "support.hpp"

namespace test {
TEST_SUITE_BEGIN("partition");

using perch::partition;
using perch::partitioned_matrix;
using perch::partitioned_vector;

namespace {

/// Two devices that reach each other only by transfers. The third share is empty.
partition uneven() {
  return {{discrete_device(0), discrete_device(1), discrete_device(0)}, {3, 1, 0}};
}

/// Other borders, and the other order.
partition reversed() { return {{discrete_device(1), discrete_device(0)}, {2, 3}}; }

partitioned_matrix<float> split_matrix(const host<float>& values, const partition& shares) {
  partitioned_matrix<float> made(values.rows(), values.cols(), shares);
  const host<float> by_rows = values.transpose();
  perch::copy(std::span(by_rows.data(), by_rows.size()), made);
  return made;
}

partitioned_vector<float> split_vector(const host<float>& values, const partition& shares) {
  partitioned_vector<float> made(values.size(), shares);
  perch::copy(std::span(values.data(), values.size()), made);
  return made;
}

template <int Rank>
host<float> joined(const perch::partitioned<float, Rank>& x) {
  const auto shape = perch::detail::shape_of(x);
  host<float> by_rows(shape.cols, shape.rows);
  perch::copy(x, std::span(by_rows.data(), by_rows.size()));
  return by_rows.transpose();
}

}  // namespace

TEST_CASE("rows are shared by weight, and a share may be empty") {
  const partitioned_matrix<float> a(100, 7, uneven());
  CHECK((a.size1() == 100 && a.size2() == 7 && a.part_count() == 3));
  CHECK((a.part_rows(1).start() == 75 && a.part_rows(1).size() == 25));
  CHECK(a.part(1).device() == discrete_device(1));
  CHECK(a.part(2).empty());
  CHECK(joined(a).isZero(0));
  CHECK(throws<perch::shape_error>([&] { (void)a.part(3); }, {"part 3"}));

  const device one = discrete_device(0);
  CHECK(throws<perch::shape_error>([] { partition(std::vector<device>()); }, {"0 devices"}));
  CHECK(throws<perch::shape_error>([&] { partition({one}, {1, 2}); }, {"2 weights"}));
  for (const double weight : {-1.0, 0.0, not_a_number<double>}) {
    CHECK(throws<perch::shape_error>([&] { partition({one}, {weight}); }, {"weights"}));
  }
}

TEST_CASE("an element-wise statement runs where its parts live, and moves nothing") {
  const host<float> x = whole_numbers<float>(1001);
  const host<float> y = whole_numbers<float>(1001);
  const auto X = split_vector(x, uneven());
  auto Y = split_vector(y, uneven());
  const counter first(discrete_device(0));
  const counter second(discrete_device(1));
  Y += 2 * X;
  CHECK((first.launches() == 1 && second.launches() == 1));
  CHECK(first.migrations() + second.migrations() == 0);
  CHECK(joined(Y) == y + 2 * x);
}

TEST_CASE("partitions mix with each other, with containers and with generators") {
  const host<float> x = whole_numbers<float>(100);
  const host<float> y = whole_numbers<float>(100);
  const auto X = split_vector(x, uneven());
  auto Y = split_vector(y, reversed());
  vector<float> plain = to_vector(y, discrete_device(0));
  Y += 2 * X;
  Y += 2 * plain;
  CHECK(joined(Y) == 3 * y + 2 * x);
  plain += 2 * X;
  CHECK(equals(plain, y + 2 * x));
  CHECK(plain.device() == discrete_device(0));
  Y = perch::iota<float>(100);
  CHECK(joined(Y) == Eigen::VectorXf::LinSpaced(100, 0, 99));
  CHECK(values_of(gather(Y, vector_of<int>({99, 0}, Y.device()))) == std::vector{99.F, 0.F});
}

TEST_CASE("each device gets its slice of the left factor and all of the right one, once") {
  const host<float> a = whole_numbers<float>(80, 30);
  const host<float> b = whole_numbers<float>(30, 20);
  const device elsewhere = fresh_discrete_device();
  const matrix<float> A = to_matrix(a, elsewhere);
  const matrix<float> B = to_matrix(b, elsewhere);
  partitioned_matrix<float> C(80, 20, uneven());
  const counter first(discrete_device(0));
  const counter second(discrete_device(1));
  C = prod(A, B);
  C = prod(A, B);
  CHECK(first.migrated() == (60 * 30 + 30 * 20) * sizeof(float));
  CHECK(second.migrated() == (20 * 30 + 30 * 20) * sizeof(float));
  CHECK(joined(C) == a * b);

  C = prod(split_matrix(a, reversed()), split_matrix(b, uneven()));
  CHECK(joined(C) == a * b);
}

TEST_CASE("the right side is read as it was, even where it is the left") {
  const host<float> a = whole_numbers<float>(40, 40);
  const host<float> x = whole_numbers<float>(40);
  const partition aliasing{real_device(1), real_device(2)};
  auto A = split_matrix(a, aliasing);
  auto X = split_vector(x, aliasing);
  X = prod(A, prod(A, X));
  CHECK(joined(X) == a * a * x);
  auto square = split_matrix(a.topLeftCorner(2, 2), aliasing);
  square = trans(square);
  CHECK(joined(square) == a.topLeftCorner(2, 2).transpose());
}

TEST_CASE("reductions move only partial results") {
  host<float> a = whole_numbers<float>(200, 9);
  a(170, 4) = a(190, 2) = 8;
  const host<float> x = whole_numbers<float>(200);
  const auto A = split_matrix(a, uneven());
  const auto X = split_vector(x, uneven());
  const counter home(discrete_device(0));
  CHECK(inner_prod(X, X) == x.squaredNorm());
  CHECK(std::abs(norm_2(X) - x.norm()) <= 4 * x.norm() * std::numeric_limits<float>::epsilon());
  CHECK(index_max(A) == std::uint64_t{170 * 9 + 4});
  CHECK(equals(prod(trans(A), X), a.transpose() * x));
  CHECK(home.migrations() == 0);
  CHECK(equals(column_sum(A), a.colwise().sum().transpose()));
  const partitioned_vector<float> unbound = prod(trans(A), X);
  CHECK((unbound.part_count() == 3 && joined(unbound) == a.transpose() * x));
  CHECK(joined(diag(split_matrix(a.topRows(9), uneven()))) == a.topRows(9).diagonal());
  CHECK(sum(X).device() == discrete_device(0));
  CHECK(sum(partitioned_vector<float>(0, uneven())) == 0.F);
}

TEST_CASE("every kind of statement gives what it gives on one device" * needs_thorough()) {
  const host<float> a = whole_numbers<float>(23, 23);
  const host<float> x = whole_numbers<float>(23);
  const matrix<float> A = to_matrix(a);
  const vector<float> X = to_vector(x);
  const auto split_a = split_matrix(a, uneven());
  const auto split_x = split_vector(x, reversed());
  const auto check = [&](const auto& form) {
    const host<float> expected = fetch(form(A, X));
    const auto value = form(split_a, split_x);
    CHECK(equals(value, expected));
    CHECK(joined(perch::partitioned<float, decltype(value)::rank>(
              value, {real_device(2), discrete_device(0)})) == expected);
  };
  using perch::each_column;
  check([](const auto& m, const auto& v) { return trans(m) + as_rows(2 * v) - as_columns(v); });
  check([](const auto& m, const auto& v) { return prod(trans(m), m + diag(2 * v)); });
  check([](const auto& m, const auto& v) { return prod(m, trans(m)) + outer_prod(v, v); });
  check([](const auto& m, const auto& v) { return prod(v, m) - max(m, perch::each_row); });
  check([](const auto& m, const auto& v) { return v * norm_inf(m) + min(trans(m)); });
  check([](const auto& m, const auto& v) {
    return perch::element_cast<float>(index_min(m, each_column)) + v;
  });
  check([](const auto& m, const auto& v) { return inner_prod(v, tie(v, row_sum(m))); });
  check([](const auto& m, const auto& v) {
    return on(real_device(1), prod(m, v) + column_sum(m)) - v;
  });
  check([](const auto& m, const auto& v) {
    return batched_prod(m, m, 1) + as_rows(perch::detail::make_scan(v, true));
  });
}

TEST_CASE("a refused statement changes no part") {
  const host<float> x = whole_numbers<float>(4000);
  const device tight = fresh_discrete_device();
  auto X = split_vector(x, {discrete_device(0), tight});
  const vector<float> other(4000, discrete_device(0));
  CHECK(throws<perch::shape_error>([&] { X += 2 * vector<float>(3, discrete_device(0)); },
                                   {"size 4000", "size 3"}));
  tight.set_memory_budget(tight.stats().bytes_in_use);
  CHECK(throws<perch::out_of_memory>([&] { X = other; }));
  CHECK(throws<perch::out_of_memory>([&] { X.rebalance({tight}); }));
  CHECK(joined(X) == x);
}

TEST_CASE("copies keep their devices, and rebalancing keeps the values") {
  const host<float> x = whole_numbers<float>(50);
  auto X = split_vector(x, uneven());
  const partitioned_vector<float> copied = X;
  const auto lazy = copied + 2 * X;
  X.rebalance(reversed());
  CHECK(X.part(0).size() == 20);
  CHECK(X.part(0).device() == discrete_device(1));
  const partitioned_vector<float> bound = lazy;
  CHECK(bound.part(0).size() == copied.part(0).size());
  CHECK(joined(bound) == 3 * x);

  partitioned_vector<float> other(5, reversed());
  other = bound;
  CHECK((other.part(0).size() == 20 && joined(other) == 3 * x));
  partitioned_vector<float> unbound;
  unbound = to_vector(x, discrete_device(1));
  CHECK((unbound.part_count() == 1 && unbound.device() == discrete_device(1)));
  perch::copy(host<float>(2 * x), X);
  std::vector<double> wide(50);
  perch::copy(X, wide);
  CHECK(wide[49] == 2 * x(49));
  unbound = std::move(other);
  CHECK(unbound.size() == 50);
}

TEST_CASE("a matrix larger than a buffer is partitioned over one device") {
  const device small =
      simulated(kernel_devices().front(), [](auto& can) { can.buffer_bytes = 4096; });
  const host<float> a = whole_numbers<float>(100, 30);
  const host<float> x = whole_numbers<float>(30);
  CHECK(throws<perch::out_of_memory>([&] { to_matrix(a, small); }));
  const auto A = split_matrix(a, {small});
  CHECK(A.part_count() == 3);
  CHECK(equals(prod(A, to_vector(x, small)), a * x));
}

TEST_CASE("shares follow the measured speed") {
  using namespace std::chrono_literals;
  const device quick = discrete_device(0);
  const partition shares = perch::partition_by_speed(
      {quick, discrete_device(1)},
      [&](device place) { std::this_thread::sleep_for(place == quick ? 0ms : 100ms); });
  CHECK(shares.weights()[0] > 0);
  CHECK(shares.weights()[1] == 0);
}

TEST_CASE("a CPU splits into devices") {
  const device cpu = perch::devices().back();
  CHECK(throws<perch::device_error>([&] { (void)sub_devices(cpu, 0); }, {"cannot split"}));
  if (is_cpu(cpu) && context_of(cpu).link.can.compute_units > 1) {
    const host<float> x = whole_numbers<float>(9);
    CHECK(joined(split_vector(x, sub_devices(cpu, 2))) == x);
  }
}

TEST_SUITE_END();
}  // namespace test
