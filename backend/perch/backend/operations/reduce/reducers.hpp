/// \file
/// The table of reducers.
#pragma once

#include <perch/backend/operations/formula.hpp>
#include <perch/backend/operations/reduce/partial_rows.hpp>

#include <cstddef>
#include <optional>
#include <string_view>

namespace perch::detail {

struct reducer {
  std::string_view name;
  const char* settings = "";  ///< Macros for `source`.
  const char* source;         ///< Its functions, as `kernels/reduce/state.cl` lists them.
  std::size_t parts = 1;      ///< The numbers that a state keeps for each value.
  bool has_counter = false;   ///< A state also keeps a 64-bit integer.
  bool adds = false;          ///< States merge by addition, whose rounding errors can be kept.
  bool takes_complex = false;
  bool seeks_least = false;
  bool needs_elements = false;         ///< There is no result for none.
  int of_nothing = 0;                  ///< Otherwise, that result.
  void (*merge)(partial_rows) = {};    ///< How the results of pieces merge on the host,
  const reducer* gives_index_of = {};  ///< unless it gives the place of this reducer's result.
  std::optional<combination> combined_by = {};  ///< If a formula can take it as totals.
};

namespace sources {

// clang-format off
inline constexpr const char* reduce_state =
#include <perch/kernels/reduce/state.cl>
;
inline constexpr const char* reduce_sum =
#include <perch/kernels/reduce/sum.cl>
;
inline constexpr const char* reduce_squares =
#include <perch/kernels/reduce/squares.cl>
;
inline constexpr const char* reduce_extreme =
#include <perch/kernels/reduce/extreme.cl>
;
// clang-format on

}  // namespace sources

namespace reducers {

inline constexpr reducer sum{.name = "sum",
                             .source = sources::reduce_sum,
                             .adds = true,
                             .takes_complex = true,
                             .merge = merge_sums,
                             .combined_by = combination::sum};

inline constexpr reducer euclidean{.name = "norm_2",
                                   .settings = sources::reduce_squares,
                                   .source = sources::reduce_sum,
                                   .parts = 3,
                                   .adds = true,
                                   .merge = merge_norms,
                                   .combined_by = combination::sum};

/// The greatest of values that are not negative, which is zero for none.
inline constexpr reducer max_size{.name = "norm_inf",
                                  .settings = "#define LEAST 0\n",
                                  .source = sources::reduce_extreme,
                                  .merge = merge_extremes<false>,
                                  .combined_by = combination::greatest};

inline constexpr reducer min{.name = "min",
                             .settings = "#define LEAST 1\n",
                             .source = sources::reduce_extreme,
                             .seeks_least = true,
                             .needs_elements = true,
                             .merge = merge_extremes<true>,
                             .combined_by = combination::least};

inline constexpr reducer max{.name = "max",
                             .settings = "#define LEAST 0\n",
                             .source = sources::reduce_extreme,
                             .needs_elements = true,
                             .merge = merge_extremes<false>,
                             .combined_by = combination::greatest};

constexpr reducer index_of(const reducer& extreme, std::string_view name) {
  reducer made = extreme;
  made.name = name;
  made.has_counter = true;
  made.combined_by = {};
  made.gives_index_of = &extreme;
  return made;
}

inline constexpr reducer index_of_min = index_of(min, "index_min");
inline constexpr reducer index_of_max = index_of(max, "index_max");

}  // namespace reducers
}  // namespace perch::detail
