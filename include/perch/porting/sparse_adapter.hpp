/// \file
/// ViennaCL's view of a `std::vector` of maps as a sparse matrix with a shape.
#pragma once

#include <perch/io.hpp>
#include <perch/sparse.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

namespace perch {
namespace detail {

/// Walks along one row of maps, as uBLAS's `iterator2` does.
template <class Position>
struct map_entry_iterator {
  std::size_t row;
  Position at;

  [[nodiscard]] std::size_t index1() const { return row; }
  [[nodiscard]] std::size_t index2() const { return static_cast<std::size_t>(at->first); }
  auto& operator*() const { return at->second; }
  map_entry_iterator& operator++() {
    ++at;
    return *this;
  }
  map_entry_iterator operator++(int) { return {row, at++}; }
  friend bool operator==(const map_entry_iterator&, const map_entry_iterator&) = default;
};

/// Walks from row to row, as uBLAS's `iterator1` does.
template <class Rows>
struct map_row_iterator {
  using entry_iterator = map_entry_iterator<decltype(std::declval<Rows&>().front().begin())>;

  Rows* rows;
  std::size_t row;

  [[nodiscard]] std::size_t index1() const { return row; }
  [[nodiscard]] entry_iterator begin() const { return {row, (*rows)[row].begin()}; }
  [[nodiscard]] entry_iterator end() const { return {row, (*rows)[row].end()}; }
  map_row_iterator& operator++() {
    ++row;
    return *this;
  }
  map_row_iterator operator++(int) { return {rows, row++}; }
  friend bool operator==(const map_row_iterator&, const map_row_iterator&) = default;
};

}  // namespace detail

namespace tools {

/// Reads the maps, which must outlive it. Without a shape, the matrix is square.
template <solver_element T, class Index = unsigned int>
class const_sparse_matrix_adapter {
 public:
  using value_type = T;
  using size_type = std::size_t;
  using rows_type = std::vector<std::map<Index, T>>;
  using const_iterator1 = detail::map_row_iterator<const rows_type>;
  using const_iterator2 = typename const_iterator1::entry_iterator;

  const_sparse_matrix_adapter(const rows_type& maps)
      : const_sparse_matrix_adapter(maps, maps.size(), maps.size()) {}
  const_sparse_matrix_adapter(const rows_type& maps, size_type rows, size_type cols)
      : maps_(&maps), rows_(rows), cols_(cols) {}

  [[nodiscard]] size_type size1() const { return rows_; }
  [[nodiscard]] size_type size2() const { return cols_; }

  /// Rows beyond the maps are empty, and are left out.
  [[nodiscard]] const_iterator1 begin1() const { return {maps_, 0}; }
  [[nodiscard]] const_iterator1 end1() const { return {maps_, maps_->size()}; }

  /// Zero where no entry is stored.
  T operator()(size_type i, size_type j) const {
    detail::check_entry(i, j, rows_, cols_);
    if (i >= maps_->size()) {
      return 0;
    }
    const auto found = (*maps_)[i].find(static_cast<Index>(j));
    return found == (*maps_)[i].end() ? T(0) : found->second;
  }

 protected:
  const rows_type* maps_;
  size_type rows_, cols_;
};

/// The same, which can also write the maps.
template <solver_element T, class Index = unsigned int>
class sparse_matrix_adapter : public const_sparse_matrix_adapter<T, Index> {
  using base = const_sparse_matrix_adapter<T, Index>;

 public:
  using typename base::rows_type;
  using iterator1 = detail::map_row_iterator<rows_type>;
  using iterator2 = typename iterator1::entry_iterator;

  sparse_matrix_adapter(rows_type& maps) : base(maps), own_(&maps) {}
  sparse_matrix_adapter(rows_type& maps, std::size_t rows, std::size_t cols)
      : base(maps, rows, cols), own_(&maps) {}

  using base::begin1;
  using base::end1;
  using base::operator();
  [[nodiscard]] iterator1 begin1() { return {own_, 0}; }
  [[nodiscard]] iterator1 end1() { return {own_, own_->size()}; }

  /// Stores a zero if there is no entry yet.
  T& operator()(std::size_t i, std::size_t j) {
    detail::check_entry(i, j, this->rows_, this->cols_);
    if (i >= own_->size()) {
      own_->resize(this->rows_);
    }
    return (*own_)[i][static_cast<Index>(j)];
  }

  /// Keeps the entries that fit if `preserve` is set, and else none.
  void resize(std::size_t rows, std::size_t cols, bool preserve = true) {
    own_->resize(rows);
    for (auto& row : *own_) {
      std::erase_if(row, [&](const auto& entry) {
        return !preserve || static_cast<std::size_t>(entry.first) >= cols;
      });
    }
    this->rows_ = rows;
    this->cols_ = cols;
  }

  /// Removes all entries.
  void clear() {
    for (auto& row : *own_) {
      row.clear();
    }
  }

 private:
  rows_type* own_;
};

}  // namespace tools

namespace detail {

template <class T, class Index>
csr_arrays<T> rows_of_adapter(const tools::const_sparse_matrix_adapter<T, Index>& a) {
  return assemble<T>(a.size1(), a.size2(), [&](const auto& add) {
    for (auto row = a.begin1(); row != a.end1(); ++row) {
      for (auto entry = row.begin(); entry != row.end(); ++entry) {
        add(entry.index1(), entry.index2(), *entry);
      }
    }
  });
}

template <class T, class Index, sparse_index Stored>
void assign_adapter(tools::sparse_matrix_adapter<T, Index>& a, const csr_arrays<T, Stored>& rows) {
  if (rows.cols > 0 && !std::in_range<Index>(rows.cols - 1)) {
    fail<shape_error>({"the maps' keys cannot number ", rows.cols, " columns"});
  }
  a.resize(rows.rows, rows.cols, false);
  for_each_entry(rows, [&](std::size_t i, std::size_t j, T value) { a(i, j) = value; });
}

template <class T, class Index>
void read_market_into(tools::sparse_matrix_adapter<T, Index>& a, market_parser& file,
                      const io::read_options& options) {
  assign_adapter(a, read_csr<T, std::uint32_t>(file, options, sizeof(std::map<Index, T>)));
}

template <class T, class Index>
void write_market_from(const tools::const_sparse_matrix_adapter<T, Index>& a,
                       const market_output& to) {
  write_market_from(rows_of_adapter(a), to);
}

}  // namespace detail

/// Copies the maps to a sparse matrix, which takes the adapter's shape.
template <sparse_matrix M, class Index>
void copy(const tools::const_sparse_matrix_adapter<detail::value_of<M>, Index>& host, M& a) {
  copy(detail::rows_of_adapter(host), a);
}

/// Copies to the maps. The adapter takes the shape.
template <sparse_operand X, class Index>
void copy(const X& a, tools::sparse_matrix_adapter<detail::value_of<X>, Index>& host) {
  csr_arrays<detail::value_of<X>, std::uint64_t> rows;
  copy(a, rows);
  detail::assign_adapter(host, rows);
}

/// The same as `a.set` with the other arguments.
template <integer_element Index, solver_element T>
void copy(const Index* row_starts, const Index* columns, const T* values, std::size_t rows,
          std::size_t cols, std::size_t nnz, compressed_matrix<T>& a) {
  a.set(row_starts, columns, values, rows, cols, nnz);
}
}  // namespace perch
