// Cases for products of dense matrices.
#include <perch/expression.hpp>
#include <perch/reductions.hpp>

#include <algorithm>
#include <cstdint>

#include "cases.hpp"

namespace checks {
namespace {

/// Factors of whole numbers, and their product. The left one's rows repeat, so the host has little
/// to multiply. The period is a prime, of which no tile's size is a multiple.
struct factors {
  factors(size_t rows, size_t depth, size_t cols)
      : left(rows, depth), right(whole_numbers(depth, cols, 1)), product(rows, cols) {
    constexpr size_t period = 29;
    const table some = whole_numbers(period, depth, 2);
    const table sums = times(some, right);
    left = tabulate(rows, depth, [&](size_t i, size_t k) { return some(i % period, k); });
    product = tabulate(rows, cols, [&](size_t i, size_t j) { return sums(i % period, j); });
  }

  table left;
  table right;
  table product;
};

template <class T>
void plain_product(device place, size_t n) {
  const factors of(n + 3, n, n + 8);
  expect("prod(A, B)",
         computed(place, prod(matrix_on<T>(place, of.left), matrix_on<T>(place, of.right))),
         of.product);
}

/// A GPU chooses its tile by the size of the result.
template <class T>
void shrinking_products(device place, size_t n) {
  for (size_t side = n; side >= 64; side = side / 6 * 4) {
    const factors of(side, 100, side);
    expect("prod(A, B) of side " + std::to_string(side),
           computed(place, prod(matrix_on<T>(place, of.left), matrix_on<T>(place, of.right))),
           of.product);
  }
}

/// A GPU splits such a depth among its groups.
void deep_product(device place, size_t n) {
  const factors of(33, n, 35);
  const matrix<float> A = matrix_on(place, transposed(of.left));
  const matrix<float> B = matrix_on(place, of.right);
  matrix<float> C = matrix_on(place, of.product);
  C = 2.F * prod(trans(A), B) - C;
  expect("2 prod(trans(A), B) - C", fetched(C), of.product);
}

/// The factors have more bits than one TF32 number holds.
void split_product(device place, size_t n) {
  const table a = fractions(n, 64, 3);
  const table b = fractions(64, n, 4);
  expect("prod(A, B, split)",
         computed(place, prod(matrix_on(place, a), matrix_on(place, b), perch::precision::split)),
         times(a, b), roundings(8 * a.cols));
}

void half_product(device place, size_t n) {
  const factors of(n, 200, n);  // No sum is beyond 2048, up to which half has every whole number.
  expect("prod(A, B)",
         computed(place, prod(matrix_on<perch::half>(place, of.left),
                              matrix_on<perch::half>(place, of.right))),
         of.product);
}

/// On tensor cores, a large one goes by residues.
void split_double_product(device place, size_t n) {
  const factors of(n, n, n);
  expect("prod(A, B, split)",
         computed(place, prod(matrix_on<double>(place, of.left), matrix_on<double>(place, of.right),
                              perch::precision::split)),
         of.product);
}

/// Its lines start anywhere, and it is too thin to repay a copy.
void thin_byte_product(device place, size_t n) {
  const factors of(11, 1001, n);
  expect("widening_prod(A, B)",
         computed(place, widening_prod(matrix_on<std::int8_t>(place, of.left),
                                       matrix_on<std::int8_t>(place, of.right))),
         of.product);
}

void shallow_product(device place, size_t n) {
  const factors of(n, 3, 3);
  expect("prod(A, B)", computed(place, prod(matrix_on(place, of.left), matrix_on(place, of.right))),
         of.product);
}

void reduced_product(device place, size_t n) {
  const factors of(n, 20, 300);
  expect("max(prod(A, B), each_row)",
         computed(place, max(prod(matrix_on(place, of.left), matrix_on(place, of.right)),
                             perch::each_row)),
         tabulate(n, 1, [&](size_t i, size_t) {
           const double* const line = &of.product.values[i * of.product.cols];
           return *std::max_element(line, line + of.product.cols);
         }));
}

void batched_product(device place, size_t count) {
  constexpr size_t side = 5;
  const table a = whole_numbers(count * side, side, 5);
  const table b = whole_numbers(count * side, side, 6);
  expect("batched_prod(A, B)",
         computed(place, batched_prod(matrix_on(place, a), matrix_on(place, b), count)),
         tabulate(a.rows, side, [&](size_t i, size_t j) {
           double sum = 0;
           for (size_t k = 0; k < side; ++k) {
             sum += a(i, k) * b(i / side * side + k, j);
           }
           return sum;
         }));
}

}  // namespace

std::vector<check_case> product_cases() {
  return {{"product", "float", plain_product<float>, 67, 1536},
          {"product", "double", plain_product<double>, 67, 1024, true},
          {"product", "tiles of float", shrinking_products<float>, 0, 2048},
          {"product", "tiles of double", shrinking_products<double>, 0, 2048, true},
          {"product", "deep, with a transpose and a sum", deep_product, 0, 100'003},
          {"product", "split precision", split_product, 0, 1601},
          {"product", "split precision of double", split_double_product, 0, 3100, true},
          {"product", "half", half_product, 0, 1601},
          {"product", "bytes", thin_byte_product, 0, 5001},
          {"product", "points and a tiny matrix", shallow_product, 0, 100'003},
          {"product", "reduced", reduced_product, 0, 5001},
          {"product", "batch", batched_product, 0, 5001}};
}

}  // namespace checks
