/// \file
/// The sort of integer keys that other algorithms build on.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/evaluation/tensor.hpp>

#include <cstddef>

namespace perch::detail {

struct sorted_keys {
  tensor keys;
  tensor positions;  ///< Where each key was. Among equal keys, these ascend.
};

/// Sorts a vector of integers stably, on its device, and returns without waiting.
/// \param bits Every key is below 2 to this power, which saves a pass for each byte that is unused.
/// \param position_type An integer type that holds the number of keys.
[[nodiscard]] PERCH_DECL sorted_keys sort_keys(const tensor& keys, std::size_t bits = 64,
                                               element_type position_type = element_type::u32);

}  // namespace perch::detail
