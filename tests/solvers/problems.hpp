#pragma once

#include <perch/copy.hpp>

#include <complex>

#include "../../benchmarks/model_problems.hpp"
#include "sparse/sparse_support.hpp"

namespace test {

using bench::element_grid;
using bench::grid_point;
using complex = std::complex<double>;

/// The iterations to a solution, which is checked.
template <class T, class Tag, class M>
size_t iterations_with(const test_system<T>& system, const Tag& tag, const M& m) {
  CHECK(system.is_solved(solve(system.a, system.b, tag, m), tag));
  return tag.iters();
}

template <class T, class M>
host<T> applied(const M& m, vector<T> x) {
  m.apply(x);
  return fetch(x);
}

template <class T>
host<T> dense_of(const csr_arrays<T>& a) {
  const auto cols = static_cast<Eigen::Index>(a.cols);
  return times<T>(a, host<T>::Identity(cols, cols));
}

/// The matrix by which a preconditioner multiplies.
template <class T, class M>
host<T> matrix_of(const M& m, Eigen::Index size) {
  host<T> all = host<T>::Identity(size, size);
  for (Eigen::Index j = 0; j < size; ++j) {
    all.col(j) = applied(m, to_vector<T>(all.col(j)));
  }
  return all;
}

/// \param change Takes a row, a column and a value, and gives another value.
template <class T, class Change>
auto changed(const csr_arrays<T>& a, const Change& change) {
  csr_arrays<decltype(change(0, 0, T()))> made{a.rows, a.cols, a.row_starts, a.columns};
  perch::detail::for_each_entry(
      a, [&](size_t i, size_t j, T value) { made.values.push_back(change(i, j, value)); });
  return made;
}

inline csr_arrays<double> windy(const grid_point& sides, const std::array<double, 3>& wind) {
  return bench::convection_matrix(sides,
                                  [&](const grid_point&, size_t axis) { return wind[axis]; });
}

/// A Hermitian matrix with the eigenvalues of a real one, and a phase on each unknown.
inline csr_arrays<complex> with_phases(const csr_arrays<double>& a) {
  return changed(a, [](size_t i, size_t j, double value) {
    return value * std::polar(1.0, static_cast<double>(i) - static_cast<double>(j));
  });
}

/// A grid with one more node, which is joined to all others and has the given number.
inline csr_arrays<double> with_hub(const csr_arrays<double>& a, size_t hub, double weight) {
  const auto moved = [&](size_t i) { return i < hub ? i : i + 1; };
  return perch::detail::assemble<double>(a.rows + 1, a.rows + 1, [&](const auto& add) {
    perch::detail::for_each_entry(a, [&](size_t i, size_t j, double value) {
      add(moved(i), moved(j), value + (i == j ? weight : 0));
      if (i == j) {
        add(hub, hub, weight);
        add(hub, moved(i), -weight);
        add(moved(i), hub, -weight);
      }
    });
  });
}

inline perch::amg_tag with_rigid_motions(const element_grid& body) {
  matrix<double> coordinates(body.nodes(), 3);
  perch::copy(body.coordinates(), coordinates);
  perch::amg_tag tag;
  tag.set_block_size(3);
  tag.set_near_nullspace(rigid_motions(coordinates));
  return tag;
}

/// Gives a singular system a right side that has a solution.
template <class T>
test_system<T> consistent(test_system<T> system) {
  system.right = times(system.rows, system.right);
  perch::copy(system.right, system.b);
  return system;
}

}  // namespace test
