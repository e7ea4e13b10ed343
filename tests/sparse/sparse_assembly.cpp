#include "algebra_support.hpp"

#include <algorithm>
#include <complex>
#include <map>
#include <numeric>

namespace test {
namespace {

size_t bandwidth(const csr_arrays<double>& a) {
  size_t widest = 0;
  perch::detail::for_each_entry(a, [&](size_t i, size_t j, double /*value*/) {
    widest = std::max(widest, std::max(i, j) - std::min(i, j));
  });
  return widest;
}

template <class T, size_t Size>
void check_blocks(const std::vector<size_t>& lengths, size_t cols, device place) {
  const auto rows = random_rows<T>(lengths, cols);
  const perch::block_compressed_matrix<T, Size> a(rows, place);
  const host<T> x = whole_numbers<T>(cols);
  CHECK(equals(prod(a, to_vector(x, place)), times(rows, x)));
  CHECK((a.nnz() % (Size * Size) == 0 && times(rows_of(a), x) == times(rows, x)));
}

}  // namespace

TEST_SUITE("sparse_assembly") {
  TEST_CASE("triplets on a device are summed, and assembling again only adds") {
    constexpr size_t count = 9000;
    std::vector<int> i = random_indices(count, 50);
    std::vector<int> j = random_indices(count, 70);
    std::fill_n(i.begin(), 5000, 7);
    std::fill_n(j.begin() + 100, 4000, 9);
    const auto expected = [&](const host<double>& values) {
      std::vector<triplet<double>> entries;
      entries.reserve(count);
      for (size_t k = 0; k < count; ++k) {
        entries.push_back({static_cast<size_t>(i[k]), static_cast<size_t>(j[k]), values.data()[k]});
      }
      return perch::to_csr(60, 70, entries);
    };
    for (const device place : usual_devices()) {
      vector<int> rows = vector_of(i, place);
      const vector<int> columns = vector_of(j, place);
      host<double> terms = whole_numbers<double>(count);
      vector<double> values = to_vector(terms, place);
      compressed_matrix<double> a = from_triplets(60, 70, rows, columns, values);
      CHECK(rows_of(a) == expected(terms));

      terms = whole_numbers<double>(count);
      perch::copy(terms, values);
      const counter since(place);
      a = from_triplets(60, 70, rows, columns, values);
      CHECK((since.downloaded() == 0 && since.allocations() == 0));
      CHECK(rows_of(a) == expected(terms));

      rows(0) = i[0] = 59;
      a = from_triplets(60, 70, rows, columns, values);
      CHECK(rows_of(a) == expected(terms));
      rows(1) = 60;
      CHECK(throws<perch::shape_error>([&] { a = from_triplets(60, 70, rows, columns, values); },
                                       {"index 60"}));
      CHECK(rows_of(a) == expected(terms));
    }
    const vector<int> none(0);
    CHECK(rows_of(from_triplets(2, 0, none, none, vector<double>(0))) ==
          csr_arrays<double>{2, 0, {0, 0, 0}});
  }

  TEST_CASE("scatter_add sums what repeats") {
    for (const size_t size : {5U, 900U}) {
      const std::vector<int> indices = random_indices(400, size);
      const host<double> terms = whole_numbers<double>(400);
      host<double> expected = whole_numbers<double>(size);
      vector<double> y = to_vector(expected);
      scatter_add(to_vector(terms), vector_of(indices), y);
      for (size_t k = 0; k < indices.size(); ++k) {
        expected(indices[k]) += terms.data()[k];
      }
      CHECK(throws<perch::shape_error>(
          [&] { scatter_add(vector<double>(1), vector_of<int>({900}), y); }));
      CHECK(throws<perch::shape_error>(
          [&] { scatter_add(vector<double>(2), vector_of<int>({0}), y); }));
      CHECK(equals(y, expected));
    }
  }

  TEST_CASE("boundary conditions clear rows and columns, and move their terms to the right") {
    const masked<double> a = random_masked(30, 30);
    const host<double> right = whole_numbers<double>(30);
    const std::vector<int> fixed{3, 20, 6};
    host<double> known = host<double>::Zero(30, 1);
    known(fixed, 0) = Eigen::Vector3d(5, -1, 2);
    masked<double> expected = a;
    host<double> adjusted = right - a.values * known;
    for (const int k : fixed) {
      expected.values.row(k).setZero();
      expected.values.col(k).setZero();
      expected.values(k, k) = expected.stored(k, k) = 1;
      adjusted(k) = known(k);
    }
    compressed_matrix<double> system = a.on();
    vector<double> b = to_vector(right);
    const vector<double> values = vector_of<double>({5, -1, 2});
    CHECK(throws<perch::shape_error>(
        [&] { apply_dirichlet(system, b, vector_of<int>({3, 30, 6}), values); }));
    CHECK((has_entries(system, a) && equals(b, right)));
    apply_dirichlet(system, b, vector_of(fixed), values);
    CHECK((has_entries(system, expected) && equals(b, adjusted)));

    system = a.on();
    apply_dirichlet(system, b, vector_of(fixed), values, perch::dirichlet::rows);
    const host<double> cleared = expected.values;
    expected.values = a.values;
    expected.values(fixed, Eigen::all) = cleared(fixed, Eigen::all);
    CHECK(has_entries(system, expected));
  }

  TEST_CASE("entries that are added one by one are uploaded once") {
    constexpr size_t size = 3000;
    compressed_matrix<double> a(size, size);
    a(0, 0) = 1;
    const counter since;
    for (size_t i = 0; i + 1 < size; ++i) {
      a(i, i) += 1;
      a(i, i + 1) = a(i + 1, i) = -1;
      a(i + 1, i + 1) += 1;
    }
    a(size - 1, size - 1) += 1;
    CHECK((since.uploaded() == 0 && since.downloaded() == 0 && a.nnz() == 3 * size - 2));
    const compressed_matrix<double> moved = std::move(a);
    CHECK(rows_of(moved) == stencil<double>({size}));
  }

  TEST_CASE("a matrix in blocks multiplies, and takes new values in place") {
    std::vector<size_t> lengths = lengths_up_to(12, 300);
    lengths[100] = 13500;
    for (const device place : usual_devices()) {
      check_blocks<double, 3>(lengths, 13500, place);
      check_blocks<double, 3>({}, 6, place);
    }
    const masked<double> a = random_masked(12, 12);
    perch::block_compressed_matrix<double, 3> blocks = a.on();
    blocks *= 2;
    const counter since;
    blocks *= 2;
    CHECK(since.downloaded() == 0);
    blocks(3, 11) += 1;
    host<double> expected = 4 * a.values;
    expected(3, 11) += 1;
    CHECK(throws<perch::shape_error>([&] { blocks = compressed_matrix<double>(12, 13); },
                                     {"12x13", "3x3"}));
    CHECK(times<double>(rows_of(blocks), host<double>::Identity(12, 12)) == expected);
  }

  TEST_CASE("reverse Cuthill-McKee finds the band of a shuffled grid") {
    std::vector<int> shuffle(1200 + 5);
    std::iota(shuffle.begin(), shuffle.end(), 0);
    std::shuffle(shuffle.begin(), shuffle.end(), generator());
    compressed_matrix<double> grid(stencil<double>({100, 12}));
    grid.resize(shuffle.size(), shuffle.size());
    const compressed_matrix<double> a = permute(grid, vector_of(shuffle));
    REQUIRE(bandwidth(rows_of(a)) > 1000);
    const std::vector<std::uint32_t> order = values_of(reverse_cuthill_mckee(a));
    CHECK(std::is_permutation(order.begin(), order.end(), shuffle.begin(),
                              std::cmp_equal<std::uint32_t, int>));
    CHECK(bandwidth(rows_of(permute(a, vector_of(std::vector<int>(order.begin(), order.end()))))) <=
          13);

    std::vector<std::map<int, double>> maps;
    perch::copy(a, maps);
    const std::vector<int> numbers = reorder(maps, perch::cuthill_mckee_tag());
    CHECK((numbers.at(order[0]) == 0 && numbers.at(order[77]) == 77));
    CHECK(throws<perch::shape_error>(
        [] { (void)reverse_cuthill_mckee(compressed_matrix<double>(2, 3)); }));
  }

  TEST_CASE("a GPU assembles many triplets from the host" * needs_thorough()) {
    std::vector<triplet<float>> entries(300000);
    for (triplet<float>& entry : entries) {
      entry = {between(0, 200) * between(0, 200), between(0, 99), whole_numbers<float>(1)(0)};
    }
    const device place = kernel_devices().back();
    const counter since(place);
    CHECK(rows_of(coordinate_matrix<float>(50000, 100, entries, place)) ==
          perch::to_csr(50000, 100, entries));
    CHECK(since.uploaded() >= entries.size() * sizeof(triplet<float>));
    entries.back().column = 100;
    CHECK(throws<perch::shape_error>([&] { compressed_matrix<float>(50000, 100, entries, place); },
                                     {", 100)"}));
  }

  TEST_CASE("blocks of other sizes and types, and scatter_add of integers" * needs_thorough()) {
    std::vector<size_t> lengths = lengths_up_to(40, 400);
    lengths[9] = 40000;
    for (const device place : kernel_devices()) {
      check_blocks<float, 2>(lengths, 40000, place);
      check_blocks<std::complex<double>, 8>(lengths, 40000, place);
      vector<std::int16_t> counts(2, place);
      scatter_add(perch::one_vector<std::int16_t>(200), vector<int>(200, place), counts);
      CHECK(values_of(counts) == std::vector<std::int16_t>{200, 0});
    }
  }
}

}  // namespace test
