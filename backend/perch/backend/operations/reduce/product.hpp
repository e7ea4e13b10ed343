/// \file
/// The reducer that multiplies.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/operations/reduce/partial_rows.hpp>
#include <perch/backend/operations/reduce/reducers.hpp>

namespace perch::detail {
namespace sources {

// clang-format off
inline constexpr const char* reduce_product =
#include <perch/kernels/reduce/product.cl>
;
// clang-format on

}  // namespace sources

PERCH_DECL void merge_products(partial_rows all);

namespace reducers {

inline constexpr reducer product{.name = "prod_of",
                                 .source = sources::reduce_product,
                                 .has_counter = true,
                                 .takes_complex = true,
                                 .of_nothing = 1,
                                 .merge = merge_products};

}  // namespace reducers
}  // namespace perch::detail
