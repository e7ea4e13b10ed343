/// \file
/// The reducer that multiplies.
#pragma once

#include <perch/backend/operations/reduce/partial_rows.hpp>
#include <perch/backend/operations/reduce/reducers.hpp>

#include <complex>
#include <cstddef>

namespace perch::detail {
namespace sources {

// clang-format off
inline constexpr const char* reduce_product =
#include <perch/kernels/reduce/product.cl>
;
// clang-format on

}  // namespace sources

template <class Number, class Wide>
void multiply_rows(const partial_rows& all) {
  all.merge_columns([&](std::size_t col) {
    Wide total = 1;
    for (std::size_t row = 0; row < all.rows; ++row) {
      total *= static_cast<Wide>(all.at<Number>(row, col));
    }
    return static_cast<Number>(total);
  });
}

inline void merge_products(partial_rows all) {
  if (all.type == element_type::c32) {
    multiply_rows<std::complex<float>, std::complex<double>>(all);
  } else if (all.type == element_type::c64) {
    multiply_rows<std::complex<double>, std::complex<double>>(all);
  } else {
    all.with_number_type(
        [&]<class Number>(Number) { multiply_rows<Number, merged_in<Number>>(all); });
  }
}

namespace reducers {

inline constexpr reducer product{.name = "prod_of",
                                 .source = sources::reduce_product,
                                 .has_counter = true,
                                 .takes_complex = true,
                                 .of_nothing = 1,
                                 .merge = merge_products};

}  // namespace reducers
}  // namespace perch::detail
