/// \file
/// Checks the indices that users give to a gather or a scatter.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/operations/map/gather.hpp>
#include <perch/evaluation/statement.hpp>

#include <cstddef>

namespace perch::detail {

/// Throws unless all the indices are below `size`.
/// \param indexed The words of the message that lead up to that number.
PERCH_DECL void refuse_indices_beyond(const statement& work, node_index indices, std::size_t size,
                                      const char* indexed);

/// An `index_check`.
PERCH_DECL void check_indices(const statement& work, node_index indices, std::size_t size);

/// The same for the indices of a matrix's rows, or of the columns of its transpose.
PERCH_DECL void check_line_indices(const statement& work, node_index indices, std::size_t size);

namespace operations {

inline constexpr gather_operation gather{check_indices};
inline constexpr gather_operation gather_rows{check_line_indices};

}  // namespace operations
}  // namespace perch::detail
