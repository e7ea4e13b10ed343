#include "ranks.hpp"

namespace test {

using perch::distributed_matrix;
using perch::distributed_vector;

TEST_CASE("rows are dealt out in the order of the ranks, and devices in turn") {
  const mpi::communicator ranks(MPI_COMM_WORLD);
  const auto rank = static_cast<size_t>(ranks.rank());
  MPI_Comm on_host = MPI_COMM_NULL;
  int turn = 0;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &on_host);
  MPI_Comm_rank(on_host, &turn);
  MPI_Comm_free(&on_host);
  CHECK((real_device(0).is_gpu() ? ranks.device().is_gpu()
                                 : ranks.device() == real_device(static_cast<size_t>(turn))));

  const mpi::distribution two(2, world());
  CHECK(two.size() == 2);
  CHECK(two.local_rows().size() == (world().size() == 1 ? 2 : rank < 2 ? 1 : 0));
  CHECK(lopsided(30).rows_of(world().size() - 1).start() == (world().size() == 1 ? 0 : 10));
  CHECK(throws<perch::shape_error>([&] { (void)two.rows_of(-1); }, {"no rank -1"}));
}

TEST_CASE("scatter and gather go through any root") {
  const std::vector<double> all = values_of(to_vector(whole_numbers<double>(60)));
  const int root = world().size() - 1;
  distributed_matrix<double> A(lopsided(20), 3);
  mpi::scatter(is_last_rank() ? all : std::vector<double>(), A, root);
  const perch::range own = A.distribution().local_rows();
  const auto first = all.begin() + static_cast<std::ptrdiff_t>(3 * own.start());
  CHECK(values_of(A.local()) ==
        std::vector(first, first + static_cast<std::ptrdiff_t>(3 * own.size())));

  std::vector<double> collected(world().rank() == 0 ? 60 : 0);
  mpi::gather(A, collected);
  CHECK(collected == (world().rank() == 0 ? all : std::vector<double>()));
}

TEST_CASE("ranks with different kinds of device get the same bits from a reduction") {
  const mpi::communicator mixed(MPI_COMM_WORLD, kernel_devices()[world().rank() == 1 ? 1 : 0]);
  distributed_vector<float> x(mpi::distribution(1000, mixed));
  distributed_matrix<float> A(mpi::distribution(1000, mixed), 3);
  for (std::uint64_t seed = 0; seed < 16; ++seed) {
    x = perch::random_uniform<float>(1000, seed);
    A = as_columns(x);
    std::vector<float> own = values_of(vector<float>(column_sum(A)));
    own.insert(own.end(), {sum(x), mean(x), norm_2(x)});
    std::vector<float> of_first = own;
    MPI_Bcast(of_first.data(), static_cast<int>(own.size()), MPI_FLOAT, 0, MPI_COMM_WORLD);
    CHECK(own == of_first);
  }
}

TEST_CASE("statements and reductions give what one device gives") {
  host<double> x = whole_numbers<double>(31);
  x(25) = x(30) = 9;
  const vector<double> whole = to_vector(x);
  const distributed_vector<double> X(whole, lopsided(31));
  distributed_vector<double> Y = X;
  Y += 2 * X;
  CHECK(equals(Y, 3 * x));
  CHECK(inner_prod(X, Y) == 3 * x.squaredNorm());
  CHECK(index_max(X) == std::uint64_t{25});

  distributed_vector<double> even(mpi::distribution(31, world()));
  even = Y;
  CHECK(even.local().size() == mpi::distribution(31, world()).local_rows().size());
  CHECK(inner_prod(even, X) == 3 * x.squaredNorm());
  swap(even, Y);
  CHECK(even.local().size() == X.local().size());
  CHECK(inner_prod(distributed_vector<double>(lopsided(0)), vector<double>(0)) == 0.0);
}

TEST_CASE("dense products give what one device gives") {
  const host<double> a = whole_numbers<double>(26, 26);
  const host<double> b = whole_numbers<double>(26, 7);
  const host<double> x = whole_numbers<double>(26);
  const distributed_matrix<double> A(to_matrix(a), lopsided(26));
  distributed_matrix<double> C(lopsided(26), 7);
  C = prod(A, to_matrix(b));
  CHECK(equals(C, a * b));
  C = prod(A, C);
  CHECK(equals(C, a * a * b));
  distributed_vector<double> X(to_vector(x), lopsided(26));
  X = prod(A, X);
  CHECK(equals(X, a * x));
  const distributed_vector<double> unbound = prod(trans(A), X);
  CHECK(equals(unbound, a.transpose() * a * x));
  CHECK(equals(diag(A), a.diagonal()));
  const std::vector<device> own_devices(static_cast<size_t>(world().rank()) + 1, world().device());
  CHECK(equals(perch::partitioned_vector<double>(X, own_devices), a * x));
}

TEST_CASE("an error on one rank is thrown on every rank, and the next statement works") {
  const size_t size = is_last_rank() ? 8 : 9;
  const std::string culprit = is_last_rank() ? "" : "on rank " + std::to_string(world().size() - 1);
  distributed_vector<double> X(lopsided(9));
  const vector<double> own(size);
  CHECK(throws<perch::shape_error>([&] { X += 2 * own; }, {"size 8", culprit}));
  CHECK(throws<perch::shape_error>([&] { (void)inner_prod(X, own); }, {"size 8", culprit}));
  CHECK(
      throws<perch::shape_error>([&] { vector<double>(size).operator=(X); }, {"size 8", culprit}));
  CHECK(throws<perch::shape_error>(
      [&] { mpi::scatter(std::vector<double>(8), X, world().size() - 1); }, {culprit}));
  CHECK(throws<perch::out_of_memory>(
      [&] {
        distributed_vector<double>(
            mpi::distribution::from_local(is_last_rank() ? 1ULL << 50 : 1, world()));
      },
      {culprit}));
  CHECK(throws<perch::shape_error>([&] { perch::copy(X, std::vector<double>(size)); }, {culprit}));
  CHECK(throws<perch::shape_error>([&] { (void)mean(X + own); }, {culprit}));
  CHECK(throws<perch::shape_error>(
      [&] { X = gather(X, vector_of(std::vector<int>(9, is_last_rank() ? 9 : 0))); },
      {"index 9", culprit}));
  const auto read_own_file = [] {
    if (is_last_rank()) {
      throw perch::parse_error("own.mtx", 7, "no number");
    }
  };
  CHECK(throws<perch::parse_error>([&] { world().agree(read_own_file); },
                                   {"own.mtx:7: no number", culprit}));
  if (world().size() > 1) {
    CHECK(throws<perch::shape_error>([&] { mpi::distribution(size, world()); },
                                     {"disagree", "rows"}));
    CHECK(throws<perch::shape_error>([&] { distributed_matrix<double>(lopsided(9), size); },
                                     {"columns"}));
  }
  CHECK(inner_prod(X, X) == 0.0);
}

TEST_CASE("a part of the ranks can work alone") {
  MPI_Comm half = MPI_COMM_NULL;
  MPI_Comm_split(MPI_COMM_WORLD, world().rank() % 2, 0, &half);
  const mpi::communicator ranks(half, world().device());
  MPI_Comm_free(&half);
  const size_t size = 5 + static_cast<size_t>(world().rank() % 2);
  const distributed_vector<double> ones(vector_of(std::vector<double>(size, 1)), {size, ranks});
  CHECK(inner_prod(ones, ones) == static_cast<double>(size));
}

}  // namespace test
