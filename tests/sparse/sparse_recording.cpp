#include "algebra_support.hpp"

#include <functional>

namespace test {

TEST_SUITE("sparse_recording") {
  TEST_CASE("sums, products and assembly on unchanged patterns are recorded") {
    masked<double> a = random_masked(30, 30);
    const masked<double> b = random_masked(30, 30);
    compressed_matrix<double> left = a.on();
    const compressed_matrix<double> right = b.on();
    vector<int> indices = vector_of<int>({2, 0, 2});
    const vector<double> terms = vector_of<double>({1, 2, 4});
    compressed_matrix<double> total = left - 2 * right;
    compressed_matrix<double> product;
    compressed_matrix<double> assembled;
    const auto step = perch::record([&] {
      total = left - 2 * right;
      product = prod(left, right);
      assembled = from_triplets(3, 3, indices, indices, terms);
    });
    for (int round = 0; round < 2; ++round) {
      a.values *= 2;
      left.set_values(a.rows().values);
      step();
      CHECK(has_entries(total, {a.values - 2 * b.values, a.stored + b.stored}));
      CHECK(has_entries(product, {a.values * b.values, a.stored * b.stored}));
      CHECK(rows_of(assembled) == csr_arrays<double>{3, 3, {0, 1, 1, 2}, {0, 2}, {2, 5}});
    }
    indices(0) = 1;
    CHECK(throws<perch::error>([&] { step(); }, {"record it again"}));
  }

  TEST_CASE("a recording sees new values, and refuses a matrix that has another pattern") {
    using sparse = compressed_matrix<double>;
    const csr_arrays<double> first{2, 2, {0, 1, 2}, {0, 1}, {1, 2}};
    const sparse other(csr_arrays<double>{2, 2, {0, 1, 2}, {1, 0}, {3, 4}});
    const vector<double> x = vector_of<double>({1, 10});
    vector<double> y(2);
    const std::vector<std::function<void(sparse&)>> changes{
        [&](sparse& a) { a = other; },  [&](sparse& a) { a = sparse(other); },
        [&](sparse& a) { a += other; }, [](sparse& a) { a(0, 1) = 5; },
        [](sparse& a) { a.clear(); },   [&](sparse& a) { perch::copy(rows_of(other), a); }};
    for (const auto& change : changes) {
      sparse a(first);
      const auto step = perch::record([&] { y = prod(a, x); });
      CHECK(throws<perch::error>([&] { (void)perch::record([&] { change(a); }); }, {"record"}));
      CHECK(rows_of(a) == first);
      a = sparse(a) * 3;
      a(0, 0) = 7;
      step();
      CHECK(values_of(y) == std::vector<double>{7, 60});
      change(a);
      CHECK(throws<perch::error>([&] { step(); }));
    }

    sparse a(first);
    sparse b = other;
    CHECK(throws<perch::error>([&] { (void)perch::record([&] { swap(a, b); }); }, {"swap"}));
    CHECK(throws<perch::error>([&] { (void)perch::record([&] { const sparse c = std::move(a); }); },
                               {"move"}));
    const auto step = perch::record([&] { y = prod(a, x); });
    swap(a, b);
    b(1, 1) = 5;
    step();
    CHECK(values_of(y) == std::vector<double>{1, 50});
  }

  TEST_CASE("inside fuse, patterns and indices may change") {
    const masked<double> a = random_masked(20, 20);
    const masked<double> b = random_masked(20, 20);
    compressed_matrix<double> c = a.on();
    vector<int> indices = vector_of<int>({0, 0});
    const vector<int> later = vector_of<int>({1, 2});
    const vector<double> terms = vector_of<double>({1, 2});
    vector<double> y(3);
    perch::fuse([&] {
      c *= 3;
      c = c - 2 * b.on();
      scatter_add(terms, indices, y);
      indices = later;
      scatter_add(terms, indices, y);
    });
    CHECK(has_entries(c, {3 * a.values - 2 * b.values, a.stored + b.stored}));
    CHECK(values_of(y) == std::vector<double>{3, 1, 2});
  }
}

}  // namespace test
