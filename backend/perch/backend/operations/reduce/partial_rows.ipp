/// \file
/// The bodies of `partial_rows.hpp`.
#pragma once

#include <perch/backend/operations/reduce/partial_rows.hpp>

#include <cmath>
#include <cstddef>
#include <type_traits>

namespace perch::detail {

void merge_sums(partial_rows all) {
  all.cols *= is_complex(all.type) ? 2U : 1U;
  all.with_number_type([&]<class Number>(Number) {
    all.merge_columns([&](std::size_t col) {
      merged_in<Number> total = 0;
      for (std::size_t row = 0; row < all.rows; ++row) {
        total += static_cast<merged_in<Number>>(all.at<Number>(row, col));
      }
      return static_cast<Number>(total);
    });
  });
}

void merge_norms(partial_rows all) {
  all.with_number_type([&]<class Number>(Number) {
    all.merge_columns([&](std::size_t col) {
      const auto largest = all.at<Number>(all.best_row<Number>(col, false), col);
      if (!is_finite(static_cast<double>(largest)) || largest == 0) {
        return largest;
      }
      const int scale = std::ilogb(largest);
      double squares = 0;
      for (std::size_t row = 0; row < all.rows; ++row) {
        const double scaled = std::ldexp(static_cast<double>(all.at<Number>(row, col)), -scale);
        squares += scaled * scaled;
      }
      return static_cast<Number>(std::ldexp(std::sqrt(squares), scale));
    });
  });
}

}  // namespace perch::detail
