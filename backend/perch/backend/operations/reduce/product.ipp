/// \file
/// The bodies of `product.hpp`.
#pragma once

#include <perch/backend/operations/reduce/product.hpp>

#include <complex>
#include <cstddef>

namespace perch::detail {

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

void merge_products(partial_rows all) {
  if (all.type == element_type::c32) {
    multiply_rows<std::complex<float>, std::complex<double>>(all);
  } else if (all.type == element_type::c64) {
    multiply_rows<std::complex<double>, std::complex<double>>(all);
  } else {
    all.with_number_type(
        [&]<class Number>(Number) { multiply_rows<Number, merged_in<Number>>(all); });
  }
}

}  // namespace perch::detail
