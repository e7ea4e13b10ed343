/// \file
/// How much a launch has to do, counted in float multiplications. It is a cautious guess, by which
/// launches are kept short enough for a watchdog.
#pragma once

#include <perch/backend/operations/element_type.hpp>
#include <perch/backend/operations/formula.hpp>
#include <perch/backend/operations/job.hpp>

#include <cstddef>

namespace perch::detail::effort {

/// A GPU multiplies about this often while one byte comes from its memory.
inline constexpr double of_byte = 16;

/// Cards for games are far slower in double than in float.
inline double of_multiplications(double count, element_type type) {
  return count * (needs_double(type) ? 16 : 1) * (is_complex(type) ? 4 : 1);
}

/// Each term counts as a load, or as several if any is a function like `exp`.
inline double of_formula(const formula& values) {
  const double terms = static_cast<double>(values.rows) * static_cast<double>(values.cols) *
                       static_cast<double>(values.terms.size());
  return terms * 4 * of_byte * (values.is_costly() ? 8 : 1);
}

/// Of one pass over the job's formulas and arrays.
inline double of_job(const job& work) {
  double total = of_formula(work.body) + of_formula(work.result);
  for (const array_ref& array : work.arrays) {
    total += of_byte * static_cast<double>(array.at.size() * facts(array.type).bytes);
  }
  return total;
}

}  // namespace perch::detail::effort
