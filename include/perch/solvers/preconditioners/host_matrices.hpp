/// \file
/// What the preconditioners that are computed on the host do with compressed rows.
#pragma once

#include <perch/solvers/rotation.hpp>
#include <perch/sparse/csr_arrays.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace perch::detail {

inline constexpr std::uint32_t no_entry = UINT32_MAX;

/// A longer row is a hub. No mesh has one, but a constraint or a scale-free graph does.
inline std::size_t hub_length(std::size_t rows, std::size_t entries) {
  return std::max<std::size_t>(64, 10 * entries / std::max<std::size_t>(rows, 1));
}

/// Makes the entries that were appended since the last call a row.
template <class T>
void end_row(csr_arrays<T>& a) {
  check_fits<std::uint32_t>(a.nnz(), "entries of a preconditioner");
  a.row_starts.push_back(static_cast<std::uint32_t>(a.nnz()));
}

/// Zero where no entry is stored.
template <class T>
T entry_of(const csr_arrays<T>& a, std::size_t i, std::size_t j) {
  const std::uint32_t* const end = a.columns.data() + a.row_starts[i + 1];
  const std::uint32_t* const found = std::lower_bound(a.columns.data() + a.row_starts[i], end, j);
  return found != end && *found == j ? a.values[static_cast<std::size_t>(found - a.columns.data())]
                                     : T();
}

template <class T>
csr_arrays<T> transposed_rows(const csr_arrays<T>& a) {
  return assemble<T>(a.cols, a.rows, [&](const auto& add) {
    for_each_entry(a, [&](std::size_t i, std::size_t j, T value) { add(j, i, value); });
  });
}

/// The Hermitian matrix that has the lower triangle of `a`.
template <class T>
csr_arrays<T> mirrored_from_below(const csr_arrays<T>& a) {
  return assemble<T>(a.rows, a.cols, [&](const auto& add) {
    for_each_entry(a, [&](std::size_t i, std::size_t j, T value) {
      if (j <= i) {
        add(i, j, value);
      }
      if (j < i) {
        add(j, i, conjugate_number(value));
      }
    });
  });
}

}  // namespace perch::detail
