// Cases for sparse matrices, and for the set-up and the cycle of AMG.
#include <perch/solvers.hpp>
#include <perch/sparse.hpp>

#include <algorithm>
#include <tuple>

#include "cases.hpp"

namespace checks {
namespace {

using entry_list = std::vector<perch::triplet<float>>;
using csr = perch::compressed_matrix<float>;

/// From 1 to 9 entries in a row, of which some repeat, and every other one in the middle row.
entry_list scattered(size_t n, unsigned seed) {
  const table values = whole_numbers(n, 9, seed);
  entry_list entries;
  for (size_t i = 0; i < n; ++i) {
    for (size_t k = 0; k <= i % 9; ++k) {
      entries.push_back({i, (i + k * k * seed) % n, static_cast<float>(values(i, k))});
    }
    if (i % 2 == 0) {
      entries.push_back({n / 2, i, static_cast<float>(values(i, 8))});
    }
  }
  return entries;
}

/// The product of a square matrix and `b`.
table applied(const entry_list& entries, const table& b) {
  table product(b.rows, b.cols);
  for (const auto& [i, k, value] : entries) {
    for (size_t j = 0; j < b.cols; ++j) {
      product(i, j) += value * b(k, j);
    }
  }
  return product;
}

table listed(const entry_list& entries) {
  return tabulate(entries.size(), 3, [&](size_t at, size_t field) {
    const auto& [i, j, value] = entries[at];
    return field == 2 ? value : static_cast<double>(field == 0 ? i : j);
  });
}

/// \param terms In any order. Those at one position are summed.
void expect_entries(const csr& found, entry_list terms) {
  const auto position = [](const auto& each) { return std::pair(each.row, each.column); };
  std::ranges::sort(terms, {}, position);
  entry_list sums;
  for (const auto& term : terms) {
    if (sums.empty() || position(sums.back()) != position(term)) {
      sums.push_back(term);
    } else {
      sums.back().value += term.value;
    }
  }
  expect("the list of rows, columns and values", listed(found.triplets()), listed(sums));
}

template <class Matrix>
void times_vector(device place, size_t n) {
  const entry_list a = scattered(n, 1);
  const table x = whole_numbers(n, 1, 2);
  expect("prod(A, x)", computed(place, prod(Matrix(n, n, a, place), vector_on(place, x))),
         applied(a, x));
}

void blocks_as_rows(device place, size_t n) {
  const entry_list a = scattered(n, 3);
  const table b = whole_numbers(n, 5, 4);
  const perch::block_compressed_matrix<float, 3> A(n, n, a, place);
  expect("prod(A, B)", computed(place, prod(A, matrix_on(place, b))), applied(a, b));
}

void assembly(device place, size_t n) {
  const entry_list a = scattered(n, 5);
  const table fields = listed(a);
  const auto field = [&](size_t j) {
    return tabulate(fields.rows, 1, [&](size_t i, size_t) { return fields(i, j); });
  };
  csr A(place);
  A = from_triplets(n, n, vector_on<std::uint32_t>(place, field(0)),
                    vector_on<std::uint32_t>(place, field(1)), vector_on(place, field(2)));
  expect_entries(A, a);
}

void sum_with_transpose(device place, size_t n) {
  entry_list terms = scattered(n, 6);
  const csr A(n, n, terms, place);
  for (const auto& [i, j, value] : scattered(n, 6)) {
    terms.push_back({j, i, value});
  }
  expect_entries(csr(A + trans(A)), terms);
}

void kronecker(device place, size_t n) {
  const entry_list a = scattered(n, 7);
  const entry_list b{{0, 0, 1}, {0, 1, 2}, {1, 0, -3}};
  entry_list terms;
  for (const auto& outer : a) {
    for (const auto& [i, j, value] : b) {
      terms.push_back({2 * outer.row + i, 2 * outer.column + j, outer.value * value});
    }
  }
  expect_entries(csr(kron(csr(n, n, a, place), csr(2, 2, b, place))), terms);
}

/// A GPU lists the terms of the first row, takes global memory for the second, and local memory for
/// the others.
void product_of_two(device place, size_t n) {
  constexpr size_t cols = 4099;
  const table values = whole_numbers(n, 100, 8);
  const auto column_of = [](size_t k, size_t at) { return (31 * k + 37 * at) % cols; };
  entry_list a;
  entry_list b;
  entry_list terms;
  for (size_t k = 0; k < n; ++k) {
    for (size_t at = 0; at < values.cols; ++at) {
      b.push_back({k, column_of(k, at), static_cast<float>(values(k, at))});
    }
    a.push_back({0, k, 1});
    a.push_back({k < 30 ? 1 : k / 2, k, -2});
  }
  for (const auto& [i, k, value] : a) {
    for (size_t at = 0; at < values.cols; ++at) {
      terms.push_back({i, column_of(k, at), value * static_cast<float>(values(k, at))});
    }
  }
  expect_entries(csr(prod(csr(n, n, a, place), csr(n, cols, b, place))), terms);
}

/// Of the Laplacian on a square grid, or of its lower triangle.
entry_list laplacian(size_t side, bool is_whole) {
  entry_list entries;
  for (size_t i = 0; i < side * side; ++i) {
    entries.push_back({i, i, 4});
    for (const size_t step : {i % side != 0 ? size_t{1} : 0, i >= side ? side : 0}) {
      if (step != 0) {
        entries.push_back({i, i - step, -1});
      }
      if (step != 0 && is_whole) {
        entries.push_back({i - step, i, -1});
      }
    }
  }
  return entries;
}

void substitution(device place, size_t side) {
  const size_t n = side * side;
  const entry_list a = laplacian(side, false);
  const table x = whole_numbers(n, 1, 9);
  const csr L(n, n, a, place);
  expect("the solution",
         computed(place, solve(L, vector_on(place, applied(a, x)), perch::lower_tag())), x,
         roundings(32));
}

/// CG reaches its tolerance even with a poor preconditioner, but not in so few iterations.
template <class Precondition>
void expect_solved(device place, size_t side, size_t iterations, const Precondition& precondition) {
  constexpr double tolerance = 1e-5;
  const size_t n = side * side;
  const entry_list a = laplacian(side, true);
  const table b = applied(a, whole_numbers(n, 1, 10));
  const csr A(n, n, a, place);
  const perch::cg_tag tag(tolerance, iterations);
  const table x = computed(place, solve(A, vector_on(place, b), tag, precondition(A)));
  expect("prod(A, x)", applied(a, x), b, 10 * tolerance * largest_in(b));
}

template <size_t Block>
void multigrid_cg(device place, size_t side) {
  perch::amg_tag tag;
  tag.set_block_size(Block);
  expect_solved(place, side, 10, [&](const csr& a) { return perch::amg_precond(a, tag); });
}

void swept_factors_cg(device place, size_t side) {
  expect_solved(place, side, side, [](const csr& a) { return perch::chow_patel_icc_precond(a); });
}

}  // namespace

std::vector<check_case> sparse_cases() {
  using blocks = perch::block_compressed_matrix<float, 3>;
  return {{"sparse", "rows times a vector", times_vector<csr>, 9000, 300'000},
          {"sparse", "slices times a vector", times_vector<perch::sliced_ell_matrix<float>>, 300,
           150'000},
          {"sparse", "blocks times a vector", times_vector<blocks>, 300, 150'000},
          {"sparse", "blocks times a matrix", blocks_as_rows, 300, 150'000},
          {"sparse", "assembly", assembly, 300, 150'000},
          {"sparse", "sum with the transpose", sum_with_transpose, 300, 150'000},
          {"sparse", "Kronecker product", kronecker, 300, 50'000},
          {"sparse", "product of two", product_of_two, 400, 5000},
          {"sparse", "triangle", substitution, 20, 600},
          {"amg", "set-up and CG", multigrid_cg<1>, 20, 500},
          {"amg", "with nodes", multigrid_cg<2>, 0, 200},
          {"sparse", "swept factors", swept_factors_cg, 0, 100}};
}

}  // namespace checks
