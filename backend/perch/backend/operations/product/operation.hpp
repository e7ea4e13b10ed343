/// \file
/// Products of dense matrices with matrices and vectors, and of stacks of matrices.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/operations/map/function.hpp>
#include <perch/backend/operations/operation.hpp>

#include <cstddef>
#include <cstdint>
#include <optional>

namespace perch::detail {

namespace functions {

/// A term of a matrix-vector product. The sum rounds anyway, so complex terms take no extra care.
inline constexpr overloads product_term{multiply.real, cheap("OP(multiply)(a, b)"),
                                        multiply.integer};
inline constexpr function times_i = cheap("OP(times_i)(a)");

}  // namespace functions

struct product_problem;

/// Launches a product of matrices in a way of its own. Only programs that ask for such a way
/// compile it.
using product_method = void (*)(command_list&, const product_problem&);

/// The product of 8-bit integers, 16-bit floats, or floats rounded to TF32, on tensor cores.
PERCH_DECL void launch_on_tensor_cores(command_list& out, const product_problem& problem);

/// The product of floats or doubles that are split into narrower numbers, on tensor cores.
PERCH_DECL void launch_split_on_tensor_cores(command_list& out, const product_problem& problem);

/// How deep the panels are that a CPU packs of the factors.
PERCH_DECL std::size_t packed_depth(device_context& device);

/// A `rewrite_rule`.
PERCH_DECL node_index simplify_products(planning& graph, node_index root);

PERCH_DECL window product_shape(const node& left, const node& right);

class product_operation final : public kernel_operation {
 public:
  constexpr explicit product_operation(product_method method)
      : kernel_operation({.name = "prod",
                          .divisible = true,
                          .shared_by_parts = 1,
                          .rewrite = simplify_products,
                          .multiplies = true}),
        method_(method) {}

  struct widening {};

  /// Its elements have the type in which those of the factors are summed. No scalar can move out
  /// of its factors, whose arithmetic is narrower.
  constexpr product_operation(product_method method, widening /*tag*/)
      : kernel_operation({.name = "widening_prod", .divisible = true, .shared_by_parts = 1}),
        method_(method),
        widens_(true) {}

  /// Of two stacks of `count` matrices.
  constexpr product_operation(product_method method, std::size_t count)
      : kernel_operation({.name = "batched_prod"}), method_(method), count_(count) {}

  [[nodiscard]] PERCH_DECL window validate(const linked_node& value) const override;

  PERCH_DECL void describe(const emission& wanted, job& host) const override;

  PERCH_DECL void launch(command_list& out, job& work) const override;

  /// A large product of real matrices does. On tensor cores it must be shallow, since the quickest
  /// of their kernels cannot.
  [[nodiscard]] PERCH_DECL bool feeds(const emission& wanted, job& reduction) const override;

  PERCH_DECL void launch_feeding(command_list& out, job& work, const reducer& how) const override;

  [[nodiscard]] PERCH_DECL index_ranges needed(const linked_node& value, std::size_t n,
                                               const index_ranges& part) const override;

  [[nodiscard]] PERCH_DECL std::optional<summation> summation_of(
      const linked_node& value) const override;

  [[nodiscard]] PERCH_DECL kernel_room room(const job& work) const override;
  [[nodiscard]] PERCH_DECL std::optional<std::uint64_t> identity() const override;

 private:
  PERCH_DECL void launch_by_method(command_list& out, const product_problem& problem) const;

  [[nodiscard]] PERCH_DECL window batch_shape(const node& left, const node& right) const;

  /// The simplifier has put the matrix first.
  PERCH_DECL static void describe_as_reduction(const emission& wanted, formula& body);

  /// A result that runs down its columns is computed as the transposed product.
  PERCH_DECL static void describe_factors(const emission& wanted, job& host, bool turned);

  /// A complex product is one real product. The left factor is read as reals, and each row of the
  /// right one is followed by its multiple by i, for the left's imaginary parts to meet.
  PERCH_DECL static array_ref with_rotated_rows(planning& planner, node_index factor, bool turned);

  PERCH_DECL static array_ref as_real(const array_ref& complex);

  product_method method_;
  std::optional<std::size_t> count_;
  bool widens_ = false;
};

namespace operations {

template <product_method Method = nullptr>
inline constexpr product_operation product{Method};

template <product_method Method>
inline constexpr product_operation widening_product{Method, product_operation::widening()};

}  // namespace operations
}  // namespace perch::detail
