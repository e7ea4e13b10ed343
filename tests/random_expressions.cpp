// Seeded random trees over random views, against Eigen. The trees are built as lowered statements,
// since their types cannot be chosen at run time. All data are small whole numbers, so the results
// must be exact, in whatever order they are summed.
#include "support.hpp"

#include <numeric>
#include <optional>

namespace test {
TEST_SUITE_BEGIN("random_expressions");

namespace {

namespace detail = perch::detail;
namespace functions = detail::functions;
namespace operations = detail::operations;

template <class T>
class random_statement {
 public:
  struct value {
    detail::node_index index;
    host<T> expected;
    double bound;  // On the size of any partial result.
  };

  explicit random_statement(device place) : place_(place) {}

  /// Assigns a random tree to a random view of a matrix that the tree may also read.
  void check() {
    const int rank = static_cast<int>(between(1, 2));
    const size_t rows = between(1, 30);
    const size_t cols = rank == 1 ? 1 : between(1, 30);
    const value root = grow(rank, rows, cols, 4);
    REQUIRE(root.bound < 0x1p52);
    const auto [target, down, across] = random_view(shared_, rank, rows, cols);
    host<T> expected = shared_host_;
    expected(down, across) = root.expected;
    detail::assign_elements(target, work_);
    CHECK(equals(shared_, expected));
  }

 private:
  template <class Matrix>
  static auto random_view(const Matrix& whole, int rank, size_t rows, size_t cols) {
    const auto pick = [](size_t size, size_t extent) {
      const size_t stride = between(0, 3) == 0 ? 2 : 1;
      return slice(between(0, extent - 1 - (size - 1) * stride), stride, size);
    };
    const slice down = pick(rows, whole.size1());
    const slice across = pick(cols, whole.size2());
    const auto part = project(whole, down, across);
    const auto sequence = [](const slice& s) {
      return Eigen::seqN(s.start(), s.size(), s.stride());
    };
    return std::tuple(rank == 1 ? tensor_of(column(part, 0)) : tensor_of(part), sequence(down),
                      sequence(across));
  }

  template <class Matrix>
  value leaf_of(const Matrix& whole, const host<T>& values, int rank, size_t rows, size_t cols) {
    const auto [elements, down, across] = random_view(whole, rank, rows, cols);
    return {work_.add(elements), values(down, across), 6};
  }

  value leaf(int rank, size_t rows, size_t cols) {
    const host<T> values = whole_numbers<T>(2 * rows + 2, 2 * cols + 2);
    const device owner = between(0, 3) == 0 ? real_device(between(0, 2)) : place_;
    switch (between(0, 2)) {
      case 0:
        return leaf_of(shared_, shared_host_, rank, rows, cols);
      case 1:
        return leaf_of(to_matrix<row_major>(values, owner), values, rank, rows, cols);
      default:
        return leaf_of(to_matrix<column_major>(values, owner), values, rank, rows, cols);
    }
  }

  template <class Callee = detail::callee>
  value node(Callee called, int rank, std::initializer_list<detail::node_index> children,
             host<T> expected, double bound) {
    called.type = detail::type_of<T>;
    called.rank = static_cast<std::uint8_t>(rank);
    const value made{work_.add(called, children), std::move(expected), bound};
    inner_nodes_.push_back(made);
    return made;
  }

  static detail::callee call(const detail::overloads& spelled) {
    return {&spelled.of(detail::type_of<T>)};
  }

  /// Sometimes, a node that the tree has already.
  std::optional<value> earlier(int rank, size_t rows, size_t cols) {
    for (const value& made : inner_nodes_) {
      const bool fits = work_[made.index].rank == rank &&
                        std::cmp_equal(made.expected.rows(), rows) &&
                        std::cmp_equal(made.expected.cols(), cols);
      if (fits && made.bound < 1000 && between(0, 2) == 0) {
        return made;
      }
    }
    return std::nullopt;
  }

  value element_wise(int rank, size_t rows, size_t cols, int depth) {
    const value a = grow(rank, rows, cols, depth);
    const size_t choice = between(0, perch::complex_element<T> ? 4 : 6);
    if (choice == 0) {
      return node(call(functions::conjugate), rank, {a.index}, a.expected.conjugate(), a.bound);
    }
    if (choice == 1) {
      const T factor = whole_numbers<T>(1)(0);
      const auto index = between(0, 1) == 0
                             ? detail::lower_operand(detail::make_constant<T>(factor), work_)
                             : work_.add(tensor_of(scalar<T>(factor, place_)));
      return node(call(functions::multiply), rank, {index, a.index}, factor * a.expected,
                  6 * a.bound);
    }
    const value b = grow(rank, rows, cols, choice == 2 ? 0 : depth);
    if (choice == 2) {
      return node(call(functions::multiply), rank, {a.index, b.index},
                  a.expected.cwiseProduct(b.expected), a.bound * b.bound);
    }
    if constexpr (!perch::complex_element<T>) {
      if (choice == 5) {
        return node(call(functions::larger), rank, {a.index, b.index},
                    a.expected.cwiseMax(b.expected), a.bound + b.bound);
      }
      if (choice == 6) {
        const value c = leaf(rank, rows, cols);
        return node({&functions::choose}, rank, {c.index, a.index, b.index},
                    (c.expected.array() != 0).select(a.expected, b.expected), a.bound + b.bound);
      }
    }
    return node(call(functions::subtract), rank, {a.index, b.index}, a.expected - b.expected,
                a.bound + b.bound);
  }

  value product(int rank, size_t rows, size_t cols, int depth) {
    const size_t inner = between(1, 20);
    const bool vector_first = rank == 1 && between(0, 1) == 0;
    const value a = vector_first ? grow(1, inner, 1, depth) : grow(2, rows, inner, depth);
    const value b =
        vector_first ? grow(2, inner, rows, depth / 2) : grow(rank, inner, cols, depth / 2);
    return node({&operations::product<>}, rank, {a.index, b.index},
                vector_first ? host<T>(b.expected.transpose() * a.expected)
                             : host<T>(a.expected * b.expected),
                a.bound * b.bound * static_cast<double>(inner));
  }

  value matrix_only(size_t rows, size_t cols, int depth) {
    if (between(0, 1) == 0) {
      const value a = grow(2, cols, rows, depth);
      return node({&operations::transpose}, 2, {a.index}, a.expected.transpose(), a.bound);
    }
    const value x = grow(1, cols, 1, depth);
    return node({.op = &operations::as_rows, .rows = rows}, 2, {x.index},
                x.expected.transpose().replicate(static_cast<Eigen::Index>(rows), 1), x.bound);
  }

  value vector_only(size_t size, int depth) {
    const size_t choice = between(0, 2);
    if (choice == 0) {
      const value a = grow(2, size, between(1, 20), depth);
      return node({&operations::reduce<detail::reducers::sum, false>}, 1, {a.index},
                  a.expected.rowwise().sum(), 20 * a.bound);
    }
    value x = grow(1, size, 1, depth);
    if (choice == 1) {
      std::partial_sum(x.expected.data(), x.expected.data() + size, x.expected.data());
      return node({&operations::inclusive_scan}, 1, {x.index}, x.expected, 30 * x.bound);
    }
    std::vector<int> order(size);
    std::generate(order.begin(), order.end(),
                  [&] { return static_cast<int>(between(0, size - 1)); });
    const auto indices = work_.add(tensor_of(vector_of(order, place_)));
    return node({&operations::gather}, 1, {x.index, indices}, x.expected(order, Eigen::all),
                x.bound);
  }

  value grow(int rank, size_t rows, size_t cols, int depth) {
    if (const std::optional<value> shared = earlier(rank, rows, cols)) {
      return *shared;
    }
    const size_t choice = between(0, 17);
    if (depth == 0 || (depth < 4 && choice < 3)) {
      return leaf(rank, rows, cols);
    }
    if (choice < 8) {
      return element_wise(rank, rows, cols, depth - 1);
    }
    if (choice < 11) {
      return product(rank, rows, cols, depth - 1);
    }
    if (choice < 15) {
      return rank == 2 ? matrix_only(rows, cols, depth - 1) : vector_only(rows, depth - 1);
    }
    const value a = grow(rank, rows, cols, depth - 1);
    if (choice < 17) {
      return node({&operations::reverse}, rank, {a.index}, a.expected.reverse(), a.bound);
    }
    return node(detail::owning_callee(
                    std::make_shared<detail::placed_operation>(context_of(real_device(1)))),
                rank, {a.index}, a.expected, a.bound);
  }

  device place_;
  host<T> shared_host_ = whole_numbers<T>(64, 64);
  matrix<T> shared_ = to_matrix(shared_host_, place_);
  std::vector<value> inner_nodes_;
  detail::statement work_;
};

}  // namespace

TEST_CASE_TEMPLATE("random trees over random views agree with Eigen", T, double, std::int64_t,
                   std::complex<double>) {
  const size_t first = number_in("PERCH_TEST_FIRST_TREE", 0);
  const size_t trees = number_in("PERCH_TEST_TREES", 8);
  for (size_t seed = first; seed < first + trees; ++seed) {
    const device place = kernel_devices()[seed % 4 == 3 || !is_cpu(real_device(0)) ? 1 : 0];
    INFO("seed ", seed, " on ", place.name());
    generator().seed(100 * seed + static_cast<size_t>(detail::type_of<T>));
    random_statement<T>(place).check();
  }
}

TEST_SUITE_END();
}  // namespace test
