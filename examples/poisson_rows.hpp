// Some rows of the seven-point Laplacian on a cube, for a rank to assemble by itself.
#pragma once

#include <perch/perch.hpp>

#include <cstddef>
#include <vector>

/// The rows are numbered from 0, and the columns are those of the whole matrix.
inline perch::csr_arrays<double> poisson_rows(std::size_t side, perch::range rows) {
  std::vector<perch::triplet<double>> entries;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::size_t point = rows.start() + row;
    entries.push_back({row, point, 6});
    for (const std::size_t step : {std::size_t{1}, side, side * side}) {
      if (point / step % side != 0) {
        entries.push_back({row, point - step, -1});
      }
      if (point / step % side != side - 1) {
        entries.push_back({row, point + step, -1});
      }
    }
  }
  return perch::to_csr(rows.size(), side * side * side, entries);
}
