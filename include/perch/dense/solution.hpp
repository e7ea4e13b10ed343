/// \file
/// The lazy solution of a system, and how it is kept within the range of its type.
///
/// Right sides are first solved as they are. Only if the result shows signs of overflow or
/// underflow are they scaled by powers of two, each on its own, and solved again.
#pragma once

#include <perch/dense/operands.hpp>
#include <perch/dense/scaling.hpp>
#include <perch/dense/substitute.hpp>
#include <perch/evaluation/procedure.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <utility>

namespace perch::detail::dense {

[[noreturn]] inline void refuse_solution() {
  fail<numerical_error>(
      {"the solution is not finite: the system holds a NaN or an infinity, or its solution "
       "overflows"});
}

inline void require_finite_solution(const tensor& x) {
  if (largest_exponent(x) == exponent_of_non_finite) {
    refuse_solution();
  }
}

/// A solution in a new workspace.
struct unknowns {
  /// \param measured The `measure::largest_part` of each column, if that came at no cost.
  unknowns(tensor found, std::optional<tensor> measured = std::nullopt)
      : x(std::move(found)), sizes(std::move(measured)) {}

  /// The range of `column_exponents`. It waits.
  [[nodiscard]] exponent_range range() const {
    return sizes ? range_of(exponents_of(downloaded_numbers(*sizes))) : range_of_columns(x);
  }

  tensor x;
  std::optional<tensor> sizes;
};

/// Solves with the `lower` triangle of `t`, and then with a `second` one.
/// \param reading Only its `order` and `row_exponents`, which say how the right sides are read.
inline unknowns substitute_twice(const tensor& t, const triangle_form& lower,
                                 second_triangle second, const statement& sides,
                                 const copy_options& reading, device_context& device) {
  const element_type type = t.type.element;
  const tensor given = in_memory(sides, device);
  tensor x = workspace(device, type, given.at.rows, given.at.cols, false);
  if (reading.row_exponents.empty() && is_small_for_pair(x)) {
    tensor sizes = allocate_tensor(device, {real_type_of(type), 1}, x.at.cols, 1);
    substitute_pair(t, lower, second, given, reading.order, x, sizes);
    return {std::move(x), std::move(sizes)};
  }
  copy_part(x, given, reading);
  substitute(t, lower, x);
  if (second == second_triangle::adjoint) {
    substitute_adjoint(t, lower, x);
  } else {
    substitute(t, form_of<upper_tag>, x);
  }
  return x;
}

/// How to solve with a matrix whose factors are at hand.
struct substitution {
  std::function<unknowns(const statement&)> run;  ///< Takes the right sides.
  int least_pivot = 0;            ///< The exponent of the smallest divisor on the way.
  exponents unknown_scales = {};  ///< What takes each row of those unknowns to the solution's.

  /// \throws numerical_error if the solution is not finite.
  [[nodiscard]] tensor solve(const statement& sides, device_context& device) const {
    unknowns first = run(sides);
    tensor& x = first.x;
    if (x.at.empty()) {
      return std::move(x);
    }
    const exponent_marks marks(x.type.element);
    const exponent_range sizes = first.range();
    const bool is_sound =
        sizes.greatest != exponent_of_non_finite && sizes.least >= least_sound(marks);
    const exponents side_scales = is_sound ? exponents() : solve_scaled(x, sides, device);
    rescale(x, unknown_scales, negated(side_scales));
    if (!side_scales.empty() ||
        sizes.greatest + range_of(unknown_scales).greatest > marks.greatest) {
      require_finite_solution(x);
    }
    return std::move(x);
  }

 private:
  /// If the largest unknown has an exponent below this, underflow may have spoilt the sums that it
  /// came from, or a smaller unknown that its scale will bring to the fore.
  [[nodiscard]] int least_sound(const exponent_marks& marks) const {
    const exponent_range scales = range_of(unknown_scales);
    return marks.faint - std::min(least_pivot, 0) + (scales.greatest - scales.least);
  }

  /// Replaces `x` by the finite unknowns of scaled right sides. A side that did not overflow as it
  /// was is only ever raised, which loses nothing. \return The scale of each.
  exponents solve_scaled(tensor& x, const statement& sides, device_context& device) const {
    const exponent_marks marks(x.type.element);
    const tensor given = in_memory(sides, device);
    const exponents side_sizes = column_exponents(given);
    if (range_of(side_sizes).greatest == exponent_of_non_finite) {
      refuse_solution();
    }
    const exponents first_sizes = column_exponents(x);
    const int sound = least_sound(marks);
    exponents sizes = first_sizes;
    exponents scales(sizes.size());
    for (const int level : marks.levels) {
      const exponents before = scales;
      for (std::size_t j = 0; j < scales.size(); ++j) {
        const bool overflows = sizes[j] == exponent_of_non_finite;
        if (side_sizes[j] == exponent_of_zero) {
          continue;
        }
        const bool overflowed_unscaled = first_sizes[j] == exponent_of_non_finite;
        const bool is_too_faint = scales[j] == 0 && sizes[j] < sound;
        if (overflowed_unscaled && overflows) {
          scales[j] = std::min(level - side_sizes[j], 0);
        } else if (!overflowed_unscaled && (overflows || is_too_faint)) {
          scales[j] = std::max(level - std::max(side_sizes[j], first_sizes[j]), 0);
        }
      }
      if (scales != before) {
        const tensor scaled =
            workspace(device, x.type.element, given.at.rows, given.at.cols, false);
        copy_part(scaled, given, {.col_exponents = scales});
        x = run(loaded(scaled)).x;
        sizes = column_exponents(x);
      }
      if (range_of(sizes).greatest != exponent_of_non_finite) {
        return unless_trivial(scales);
      }
    }
    refuse_solution();
  }
};

/// Takes the matrix, the right sides and the statement's device, and gives the solution.
using solution_steps = std::function<tensor(const statement&, const statement&, device_context&)>;

class lazy_solution final : public procedure {
 public:
  lazy_solution(statement a, statement b, solution_steps steps)
      : a_(std::move(a)), b_(std::move(b)), steps_(std::move(steps)) {}

  [[nodiscard]] device_context& home() const override { return a_.leftmost_device(); }
  [[nodiscard]] tensor run(device_context& device) const override { return steps_(a_, b_, device); }

 private:
  statement a_, b_;
  solution_steps steps_;
};

/// \param rows Of the solution.
inline procedure_call solution(statement a, statement b, std::size_t rows, solution_steps steps) {
  const node system = value_of_statement(a);
  const node sides = value_of_statement(b);
  if (sides.at.rows != system.at.rows) {
    fail<shape_error>({"cannot solve with ", system.shape(), " for ", sides.shape()});
  }
  return {std::make_shared<const lazy_solution>(std::move(a), std::move(b), std::move(steps)),
          {sides.type, sides.rank},
          {0, rows, sides.at.cols}};
}

/// The same with an unknown for each column of `a`.
inline procedure_call solution(statement a, statement b, solution_steps steps) {
  const std::size_t rows = value_of_statement(a).at.cols;
  return solution(std::move(a), std::move(b), rows, std::move(steps));
}

}  // namespace perch::detail::dense
