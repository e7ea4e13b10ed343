/// \file
/// Products of dense matrices with matrices and vectors, and of stacks of matrices.
#pragma once

#include <perch/backend/operations/map/function.hpp>
#include <perch/backend/operations/operation.hpp>
#include <perch/backend/operations/product/launch.hpp>
#include <perch/backend/operations/product/simplify.hpp>
#include <perch/backend/operations/reduce/launch.hpp>

#include <algorithm>
#include <cstddef>
#include <optional>

namespace perch::detail {

namespace functions {

/// A term of a matrix-vector product. The sum rounds anyway, so complex terms take no extra care.
inline constexpr overloads product_term{multiply.real, cheap("OP(multiply)(a, b)"),
                                        multiply.integer};
inline constexpr function times_i = cheap("OP(times_i)(a)");

}  // namespace functions

/// Launches a product of matrices in a way of its own, or returns false to leave it to the usual
/// kernels. Only programs that ask for such a way compile it.
using product_method = bool (*)(command_list&, const job&);

inline window product_shape(const node& left, const node& right) {
  const bool vector_first = left.rank == 1;
  if ((vector_first ? left.at.rows : left.at.cols) != right.at.rows) {
    fail<shape_error>({"cannot multiply ", left.shape(), " by ", right.shape()});
  }
  return vector_first ? window{0, right.at.cols, 1} : window{0, left.at.rows, right.at.cols};
}

class product_operation final : public kernel_operation {
 public:
  constexpr explicit product_operation(product_method method)
      : kernel_operation({.name = product_name,
                          .divisible = true,
                          .shared_by_parts = 1,
                          .rewrite = simplifier::simplify}),
        method_(method) {}

  /// Of two stacks of `count` matrices.
  constexpr product_operation(product_method method, std::size_t count)
      : kernel_operation({.name = "batched_prod"}), method_(method), count_(count) {}

  [[nodiscard]] window validate(const linked_node& value) const override {
    require(value.self.arity == 2, "two factors");
    const node& left = value.operand(0);
    const node& right = value.operand(1);
    require(left.type == value.self.type && right.type == value.self.type,
            "factors of its own element type");
    require(left.rank + right.rank >= (count_ ? 4 : 3) &&
                value.self.rank == std::min(left.rank, right.rank),
            "a matrix, and a factor of its own rank");
    return count_ ? batch_shape(definite(left), definite(right))
                  : product_shape(definite(left), definite(right));
  }

  void describe(const emission& wanted, job& host) const override {
    if (wanted.value.rank == 1) {
      describe_as_reduction(wanted, host.body);
    } else {
      describe_factors(wanted, host);
    }
  }

  void launch(command_list& out, job& work) const override {
    if (work.arrays.empty()) {
      launch_reduction(out, work, reducers::sum, false);
    } else if (method_ == nullptr || !method_(out, work)) {
      launch_product(out, work);
    }
  }

  [[nodiscard]] index_ranges needed(const linked_node& value, std::size_t n,
                                    const index_ranges& part) const override {
    const index_ranges all = index_ranges::all_of(value.operand(n).at);
    if (value.operand(0).rank == 1) {
      return n == 0 ? all : index_ranges{all.rows, part.rows};
    }
    return n == 0 ? index_ranges{part.rows, all.cols} : index_ranges{all.rows, part.cols};
  }

  [[nodiscard]] std::optional<summation> summation_of(const linked_node& value) const override {
    if (count_) {
      return {};
    }
    const bool matrix_first = value.operand(0).rank == 2;
    return summation{.merged_by = &reducers::sum,
                     .first_cut = matrix_first ? along::columns : along::rows,
                     .other_cut = along::rows,
                     .first_decides = matrix_first};
  }

 private:
  [[nodiscard]] window batch_shape(const node& left, const node& right) const {
    const std::size_t count = count_.value_or(0);
    const bool fits = count == 0 ? left.at.rows == 0 && right.at.rows == 0
                                 : left.at.rows % count == 0 && right.at.rows % count == 0 &&
                                       right.at.rows / count == left.at.cols;
    if (!fits) {
      fail<shape_error>({"cannot multiply ", left.shape(), " by ", right.shape(), " as stacks of ",
                         count, " matrices"});
    }
    return {0, left.at.rows, right.at.cols};
  }

  /// The simplifier has put the matrix first.
  static void describe_as_reduction(const emission& wanted, formula& body) {
    const node& value = wanted.value;
    const window& matrix = wanted.operand(0).at;
    const axes over = orient(body, {0, matrix.rows, matrix.cols}, 2);
    const term_index row = wanted.planner.emit(body, value.child[0], over, nullptr);
    const term_index vector = wanted.planner.emit_repeated(body, value.child[1], axes::along_row());
    const function_code* const times = &functions::product_term.of(value.type).source;
    body.values.push_back(
        body.add({term_kind::apply, {0, {}, value.type}, {}, times, 2, {row, vector}}));
  }

  /// A result that runs down its columns is computed as the transposed product.
  static void describe_factors(const emission& wanted, job& host) {
    planning& planner = wanted.planner;
    const element_type type = wanted.value.type;
    const bool turned = host.turned;
    const node_index left = wanted.value.child[turned ? 1 : 0];
    const node_index right = wanted.value.child[turned ? 0 : 1];
    const auto as_seen = [turned](array_ref factor) {
      factor.at = turned ? factor.at.transposed() : factor.at;
      return factor;
    };
    if (!is_complex(type)) {
      host.arrays.push_back(as_seen(planner.in_memory(left, type)));
      host.arrays.push_back(as_seen(planner.in_memory(right, type)));
      return;
    }
    const std::optional<window> stored = planner.stored_window(left);
    const bool in_place = stored && (turned ? stored->down : stored->across) == 1;
    host.arrays.push_back(as_real(as_seen(in_place ? planner.in_memory(left, type)
                                                   : planner.materialize(left, turned, type))));
    host.arrays.push_back(as_real(with_rotated_rows(planner, right, turned)));
  }

  /// A complex product is one real product. The left factor is read as reals, and each row of the
  /// right one is followed by its multiple by i, for the left's imaginary parts to meet.
  static array_ref with_rotated_rows(planning& planner, node_index factor, bool turned) {
    const node& value = planner.at(factor);
    job own;
    formula& result = own.result;
    result.rows = turned ? value.at.cols : value.at.rows;
    result.cols = turned ? value.at.rows : value.at.cols;
    const array_ref both = planner.temporary(value.type, 2 * result.rows, result.cols, false);
    for (const std::size_t offset : {std::size_t{0}, result.cols}) {
      result.outputs.push_back(
          {both.slot, {offset, result.rows, result.cols, 2 * result.cols, 1}, both.type});
    }
    const term_index row = planner.emit(
        result, factor, turned ? axes::straight().swapped() : axes::straight(), nullptr);
    result.values = {
        row, result.add(
                 {term_kind::apply, {0, {}, both.type}, {}, &functions::times_i.source, 1, {row}})};
    planner.schedule(own);
    return both;
  }

  static array_ref as_real(const array_ref& complex) {
    const window& at = complex.at;
    return {complex.slot,
            {2 * at.offset, at.rows, 2 * at.cols, 2 * at.down, 1},
            complex.type == element_type::c32 ? element_type::f32 : element_type::f64};
  }

  product_method method_;
  std::optional<std::size_t> count_;
};

namespace operations {

template <product_method Method = nullptr>
inline constexpr product_operation product{Method};

}  // namespace operations
}  // namespace perch::detail
