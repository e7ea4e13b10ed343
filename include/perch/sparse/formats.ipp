/// \file
/// The bodies of `formats.hpp`.
#pragma once

#include <perch/backend/operations/sparse/slices.hpp>
#include <perch/backend/os/memory.hpp>
#include <perch/sparse/assembly.ipp>
#include <perch/sparse/formats.hpp>

#include <algorithm>
#include <complex>
#include <cstddef>
#include <utility>

namespace perch::detail {

template <solver_element T, sparse_index Index>
bool check_rows(const csr_arrays<T, Index>& a) {
  if (a.row_starts.empty() || a.row_starts.size() - 1 != a.rows || a.row_starts.front() != 0 ||
      a.row_starts.back() != a.nnz() || a.columns.size() != a.nnz()) {
    fail<shape_error>({"compressed rows for ", describe_shape(2, a.rows, a.cols), " with ", a.nnz(),
                       " values need as many columns, and ", a.rows + 1,
                       " row starts that run from 0 to that number"});
  }
  if (const auto fall = std::is_sorted_until(a.row_starts.begin(), a.row_starts.end());
      fall != a.row_starts.end()) {
    fail<shape_error>({"row ", fall - a.row_starts.begin() - 1, " ends before it starts"});
  }
  bool ascend = true;
  for (std::size_t i = 0; i < a.rows; ++i) {
    for (std::size_t k = a.row_starts[i]; k < a.row_starts[i + 1]; ++k) {
      check_entry(i, a.columns[k], a.rows, a.cols);
      ascend = ascend && (k == a.row_starts[i] || a.columns[k - 1] < a.columns[k]);
    }
  }
  return ascend;
}

template <solver_element T, sparse_index Index>
stored_rows<T> upload_slices(const csr_arrays<T, Index>& a, device place,
                             const std::shared_ptr<pattern_identity>& rows_identity) {
  row_slices<Index> slices;
  std::vector<T> values;
  for (std::size_t row = 0; row < a.rows; row += slice_rows) {
    slices.add(&a.row_starts[row], std::min(slice_rows, a.rows - row), a.columns.data(),
               [&](std::size_t k, std::size_t position) {
                 check_fits<Index>(slices.lines() * slice_rows, "entries of padded slices");
                 values.resize(slices.lines() * slice_rows);
                 values[position] = a.values[k];
               });
  }
  auto made = std::make_shared<sparse_pattern>();
  made->rows = a.rows;
  made->cols = a.cols;
  made->longest_row = slices.longest_row;
  made->nnz = a.nnz();
  made->starts = uploaded(slices.starts, place);
  made->columns = uploaded(slices.columns, place);
  made->tiles = new_indices(0, place);
  made->format = {sparse_layout::sliced};
  made->rows_identity = rows_identity;
  return {made, as_vector<T>(uploaded(values, place))};
}

inline shared_pattern unslice(const sparse_pattern& a) {
  using Index = std::uint32_t;
  if (!a.starts.data) {
    return std::make_shared<sparse_pattern>();
  }
  const row_slices<Index> slices{downloaded<Index>(a.starts), downloaded<Index>(a.columns)};
  csr_arrays<Index, Index> positions;
  for (std::size_t row = 0; row < a.rows; ++row) {
    slices.for_each_entry(row, [&](Index column, std::size_t position) {
      positions.columns.push_back(column);
      positions.values.push_back(static_cast<Index>(position));
    });
    positions.row_starts.push_back(static_cast<Index>(positions.nnz()));
  }
  const auto made = upload_pattern(a.cols, positions.row_starts, positions.columns, a.home());
  made->origins = uploaded(positions.values, a.home());
  made->identity = a.rows_identity;
  return made;
}

PERCH_DECL shared_pattern rows_of_slices(const sparse_pattern& a) {
  return a.by_rows.get([&] {
    const pattern_work at_once;
    return unslice(a);
  });
}

template <solver_element T, sparse_index Index>
stored_rows<T> upload_rows(const csr_arrays<T, Index>& a, device place, sparse_layout layout) {
  require_support(context_of(place), type_of<T>);
  const unfused plain;
  if (layout != sparse_layout::sliced) {
    return {completed(upload_pattern(a.cols, a.row_starts, a.columns, place), layout),
            as_vector<T>(uploaded(a.values, place))};
  }
  if constexpr (sizeof(Index) == 4) {
    return upload_slices(a, place, new_identity());
  } else {
    fail<shape_error>({"a sliced_ell_matrix needs indices of 32 bits, which ",
                       describe_shape(2, a.rows, a.cols), " of ", a.nnz(), " entries exceeds"});
  }
}

template <solver_element T, sparse_index Index>
stored_rows<T> check_and_upload(const csr_arrays<T, Index>& a, device place, sparse_layout layout) {
  check_fits<Index>(a.rows, "rows");
  check_fits<Index>(a.cols, "columns");
  if (!check_rows(a)) {
    csr_arrays<T, Index> sorted = a;
    sort_and_merge(sorted);
    return check_and_upload(sorted, place, layout);
  }
  if constexpr (sizeof(Index) == 8) {
    if (std::max({a.rows, a.cols, a.nnz()}) < UINT32_MAX) {
      return upload_rows(csr_arrays<T>{a.rows, a.cols, converted<std::uint32_t>(a.row_starts),
                                       converted<std::uint32_t>(a.columns), a.values},
                         place, layout);
    }
  }
  return upload_rows(a, place, layout);
}

PERCH_DECL void require_room_for_rows(std::size_t rows, std::size_t cols, device place) {
  check_fits<std::uint64_t>(rows, "rows");
  check_fits<std::uint64_t>(cols, "columns");
  const std::size_t index_bytes = std::max(rows, cols) < UINT32_MAX ? 4 : 8;
  require_host_room(rows, index_bytes);
  context_of(place).memory.require_room(rows * index_bytes);
}

/// The triplets travel as they lie, and each of their members is then a view with gaps.
template <solver_element T>
stored_rows<T> assemble_on_device(std::size_t rows, std::size_t cols,
                                  const std::vector<triplet<T>>& entries, device place,
                                  sparse_layout layout) {
  constexpr std::size_t words = sizeof(triplet<T>) / sizeof(std::uint64_t);
  require_support(context_of(place), type_of<T>);
  const std::size_t count = entries.size();
  const tensor all = new_array<std::uint64_t>(words * count, place);
  copy_from_host(entries.data(), all);
  const auto member = [&](std::size_t offset, element_type type) {
    const std::size_t bytes = facts(type).bytes;
    return tensor(all.data, {offset / bytes, count, 1, sizeof(triplet<T>) / bytes, 1}, {type, 1});
  };
  const shared_plan plan =
      plan_assembly(rows, cols, member(offsetof(triplet<T>, row), element_type::u64),
                    member(offsetof(triplet<T>, column), element_type::u64), place);
  const auto terms = as_operand<T>(member(offsetof(triplet<T>, value), type_of<T>));
  return {own_pattern(*plan, layout, place), {assembled(*plan, terms), place}};
}

template <solver_element T>
stored_rows<T> assemble_and_upload(std::size_t rows, std::size_t cols,
                                   const std::vector<triplet<T>>& entries, device place,
                                   sparse_layout layout) {
  constexpr std::size_t least_for_device = 1 << 18;
  require_room_for_rows(rows, cols, place);
  const unfused plain;
  if (sizeof(std::size_t) == 8 && entries.size() >= least_for_device &&
      layout != sparse_layout::sliced && !capabilities_of(context_of(place)).is_cpu) {
    // The host names an entry that is out of range, has wide indices, and needs less device memory.
    try {
      return assemble_on_device(rows, cols, entries, place, layout);
    } catch (const shape_error&) {    // NOLINT(bugprone-empty-catch)
    } catch (const out_of_memory&) {  // NOLINT(bugprone-empty-catch)
    }
  }
  return within_host_memory({"a sparse matrix of ", rows, " rows"}, [&] {
    return std::max({rows, cols, entries.size()}) < UINT32_MAX
               ? upload_rows(to_csr(rows, cols, entries), place, layout)
               : check_and_upload(to_csr<std::uint64_t>(rows, cols, entries), place, layout);
  });
}

template <solver_element T, sparse_index Index>
csr_arrays<T, Index> download_arrays(const sparse_pattern& pattern, const tensor& values) {
  if constexpr (sizeof(Index) == 4) {
    pattern.require_narrow("this operation");
  }
  if (!pattern.starts.data) {
    return {};
  }
  return {pattern.rows, pattern.cols, downloaded_indices<Index>(pattern.starts),
          downloaded_indices<Index>(pattern.columns), downloaded<T>(values)};
}

template <solver_element T>
stored_rows<T> to_slices(const sparse_pattern& pattern, const tensor& values, device place) {
  return upload_slices(download_arrays<T, std::uint32_t>(pattern, values), place, pattern.identity);
}

#ifdef PERCH_SEPARATE_COMPILATION
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define PERCH_WITH_INDEX(T, Index)                                                              \
  template bool check_rows(const csr_arrays<T, Index>&);                                        \
  template stored_rows<T> upload_rows(const csr_arrays<T, Index>&, device, sparse_layout);      \
  template stored_rows<T> check_and_upload(const csr_arrays<T, Index>&, device, sparse_layout); \
  template csr_arrays<T, Index> download_arrays(const sparse_pattern&, const tensor&);
#define PERCH_WITH_ELEMENT(T)                                                      \
  PERCH_WITH_INDEX(T, std::uint32_t)                                               \
  PERCH_WITH_INDEX(T, std::uint64_t)                                               \
  template stored_rows<T> to_slices(const sparse_pattern&, const tensor&, device); \
  template stored_rows<T> assemble_and_upload(                                     \
      std::size_t, std::size_t, const std::vector<triplet<T>>&, device, sparse_layout);
// NOLINTEND(bugprone-macro-parentheses)
PERCH_WITH_ELEMENT(float)
PERCH_WITH_ELEMENT(double)
PERCH_WITH_ELEMENT(std::complex<float>)
PERCH_WITH_ELEMENT(std::complex<double>)
#undef PERCH_WITH_ELEMENT
#undef PERCH_WITH_INDEX
#endif

}  // namespace perch::detail
