#pragma once

#include "sparse_support.hpp"

namespace test {

/// A sparse matrix as two of Eigen's dense ones, so that Eigen gives both values and patterns.
template <class T>
struct masked {
  host<T> values;
  host<double> stored;  ///< Not zero where there is an entry.

  [[nodiscard]] csr_arrays<T> rows() const {
    csr_arrays<T> made{static_cast<size_t>(values.rows()), static_cast<size_t>(values.cols())};
    for (Eigen::Index i = 0; i < values.rows(); ++i) {
      for (Eigen::Index j = 0; j < values.cols(); ++j) {
        if (stored(i, j) != 0) {
          made.columns.push_back(static_cast<std::uint32_t>(j));
          made.values.push_back(values(i, j));
        }
      }
      made.row_starts.push_back(static_cast<std::uint32_t>(made.nnz()));
    }
    return made;
  }

  [[nodiscard]] compressed_matrix<T> on(device place = perch::default_device()) const {
    return compressed_matrix<T>(rows(), place);
  }
};

/// Whole numbers, zeros among them, with every fifth row empty, and a dense row and column.
template <class T = double>
masked<T> random_masked(size_t rows, size_t cols) {
  masked<T> made{whole_numbers<T>(rows, cols),
                 drawn<double>(rows, cols, [] { return between(0, 9) == 0; })};
  const size_t dense_row = between(0, rows / 5) * 5 + 1;
  const size_t dense_column = between(0, cols / 2);
  for (size_t i = 0; i < rows; ++i) {
    for (size_t j = 0; j < cols; ++j) {
      double& stored = at(made.stored, i, j);
      stored =
          i % 5 != 3 && (stored != 0 || i == std::min(dense_row, size_t{6}) || j == dense_column);
      at(made.values, i, j) *= static_cast<typename Eigen::NumTraits<T>::Real>(stored);
    }
  }
  return made;
}

template <perch::sparse_operand X, class T = typename X::value_type>
bool has_entries(const X& a, const std::type_identity_t<masked<T>>& expected) {
  return rows_of(a) == expected.rows();
}

inline std::vector<int> random_indices(size_t count, size_t bound) {
  std::vector<int> indices(count);
  for (int& index : indices) {
    index = static_cast<int>(between(0, bound - 1));
  }
  return indices;
}

}  // namespace test
