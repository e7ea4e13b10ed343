/// \file
/// The lazy solution of a system, and how it is kept within the range of its type.
///
/// Right sides are first solved as they are. Only if the result shows signs of overflow or
/// underflow are they scaled by powers of two, each on its own, and solved again.
#pragma once

#include <perch/dense/operands.hpp>
#include <perch/dense/scaling.hpp>
#include <perch/expression/procedure.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <utility>

namespace perch::detail::dense {

[[noreturn]] inline void refuse_solution() {
  fail<numerical_error>(
      {"the solution is not finite: the system holds a NaN or an infinity, or its solution "
       "overflows"});
}

template <solver_element T>
void require_finite_solution(const tensor& x) {
  if (largest_exponent<T>(x) == exponent_of_non_finite) {
    refuse_solution();
  }
}

/// How to solve with a matrix whose factors are at hand.
template <solver_element T>
struct substitution {
  /// Takes right sides, and gives their unknowns in a new workspace.
  std::function<tensor(const statement&)> run;
  int least_pivot = 0;            ///< The exponent of the smallest divisor on the way.
  exponents unknown_scales = {};  ///< What takes each row of those unknowns to the solution's.

  /// \throws numerical_error if the solution is not finite.
  [[nodiscard]] tensor solve(const statement& sides, device_context& device) const {
    tensor x = run(sides);
    if (x.at.empty()) {
      return x;
    }
    const exponent_range sizes = range_of_columns<T>(x);
    const bool is_sound = sizes.greatest != exponent_of_non_finite && sizes.least >= least_sound();
    const exponents side_scales = is_sound ? exponents() : solve_scaled(x, sides, device);
    rescale(x, unknown_scales, negated(side_scales));
    if (!side_scales.empty() ||
        sizes.greatest + range_of(unknown_scales).greatest > marks::greatest) {
      require_finite_solution<T>(x);
    }
    return x;
  }

 private:
  using marks = exponent_marks<T>;

  /// If the largest unknown has an exponent below this, underflow may have spoilt the sums that it
  /// came from, or a smaller unknown that its scale will bring to the fore.
  [[nodiscard]] int least_sound() const {
    const exponent_range scales = range_of(unknown_scales);
    return marks::faint - std::min(least_pivot, 0) + (scales.greatest - scales.least);
  }

  /// Replaces `x` by the finite unknowns of scaled right sides. A side that did not overflow as it
  /// was is only ever raised, which loses nothing. \return The scale of each.
  exponents solve_scaled(tensor& x, const statement& sides, device_context& device) const {
    const tensor given = in_memory(sides, device);
    const exponents side_sizes = column_exponents<T>(given);
    if (range_of(side_sizes).greatest == exponent_of_non_finite) {
      refuse_solution();
    }
    const exponents first_sizes = column_exponents<T>(x);
    const int sound = least_sound();
    exponents sizes = first_sizes;
    exponents scales(sizes.size());
    for (const int level : marks::levels) {
      const exponents before = scales;
      for (std::size_t j = 0; j < scales.size(); ++j) {
        const bool overflows = sizes[j] == exponent_of_non_finite;
        if (side_sizes[j] == exponent_of_zero) {
          continue;
        }
        if (first_sizes[j] == exponent_of_non_finite) {
          scales[j] = overflows ? std::min(level - side_sizes[j], 0) : scales[j];
        } else if (overflows || (scales[j] == 0 && sizes[j] < sound)) {
          scales[j] = std::max(level - std::max(side_sizes[j], first_sizes[j]), 0);
        }
      }
      if (scales != before) {
        const tensor scaled = workspace(device, type_of<T>, given.at.rows, given.at.cols, false);
        copy_part(scaled, given, {.col_exponents = scales});
        x = run(lowered(viewed_as<T>(scaled)));
        sizes = column_exponents<T>(x);
      }
      if (range_of(sizes).greatest != exponent_of_non_finite) {
        return unless_trivial(scales);
      }
    }
    refuse_solution();
  }
};

/// The lazy solution of systems with a matrix of shape `a`.
/// \param unknowns The rows of the solution.
/// \param home Gives the matrix's device.
/// \param steps Takes the right sides and the statement's device, and gives the solution's tensor.
template <array_operand B, class Home, class Steps>
auto solution(const window& a, const B& b, std::size_t unknowns, Home home, Steps steps) {
  using T = value_of<B>;
  const window sides = shape_of(b);
  if (sides.rows != a.rows) {
    fail<shape_error>({"cannot solve with ", describe_shape(2, a.rows, a.cols), " for ",
                       describe_shape(B::rank, sides.rows, sides.cols)});
  }
  return make_procedure<T, B::rank>(
      unknowns, sides.cols, std::move(home),
      [steps = std::move(steps), kept = shared_operand(b)](device place) {
        return viewed_as<T, B::rank>(steps(lowered(kept), context_of(place)));
      });
}

template <array_operand B, class Home, class Steps>
auto solution(const window& a, const B& b, Home home, Steps steps) {
  return solution(a, b, a.cols, std::move(home), std::move(steps));
}

/// For `solution`: the device of a matrix that is factorized already.
inline auto home_at(const tensor& factors) {
  return [place = device(factors.device())] { return place; };
}

/// For `solution`: the device that an operand has when the statement runs.
template <matrix_operand A>
auto home_with(const A& a) {
  return [kept = shared_operand(a)] { return home_of(kept); };
}

}  // namespace perch::detail::dense
