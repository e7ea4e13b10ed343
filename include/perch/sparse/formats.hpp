/// \file
/// How each kind of sparse matrix lies on a device.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/sparse/csr_arrays.hpp>
#include <perch/sparse/expression.hpp>
#include <perch/sparse/pattern.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace perch::detail {

/// Whether the columns of every row ascend.
/// \throws shape_error if the arrays describe no matrix.
template <solver_element T, sparse_index Index>
bool check_rows(const csr_arrays<T, Index>& a);

/// The compressed rows of slices, for all that has no kernel for those. The first call makes them.
PERCH_DECL shared_pattern rows_of_slices(const sparse_pattern& a);

/// The same for blocks, with all their values as entries.
PERCH_DECL shared_pattern rows_of_blocks(const sparse_pattern& a);

/// Takes arrays that are known to be sound, and keeps their width of index.
template <solver_element T, sparse_index Index>
stored_rows<T> upload_rows(const csr_arrays<T, Index>& a, device place,
                           sparse_layout layout = sparse_layout::compressed);

/// Lays compressed rows out in slices, on the host.
template <solver_element T>
stored_rows<T> to_slices(const sparse_pattern& pattern, const tensor& values, device place);

/// Takes any arrays, and gives them the narrowest indices that fit.
template <solver_element T, sparse_index Index>
stored_rows<T> check_and_upload(const csr_arrays<T, Index>& a, device place, sparse_layout layout);

/// Refuses a shape whose row starts `place` could not hold, before the host spends time on them.
PERCH_DECL void require_room_for_rows(std::size_t rows, std::size_t cols, device place);

/// Takes entries in any order. A GPU sorts and sums them itself, if they are many.
template <solver_element T>
stored_rows<T> assemble_and_upload(std::size_t rows, std::size_t cols,
                                   const std::vector<triplet<T>>& entries, device place,
                                   sparse_layout layout);

}  // namespace perch::detail
