/// \file
/// The product of two sparse matrices.
#pragma once

#include <perch/backend/config.hpp>
#include <perch/backend/operations/sparse/multiply.hpp>
#include <perch/sparse/expression.hpp>
#include <perch/sparse/plans.hpp>

#include <concepts>
#include <cstddef>
#include <memory>
#include <utility>

namespace perch {
namespace detail {

/// The pattern of a product. A row with very many terms is wide. Those rows' terms are listed: the
/// two maps give their factors, and `run_starts` says which make up each entry.
struct product_plan : sparse_plan {
  std::shared_ptr<const sparse_multiply_operation> multiplies;  ///< The rows that are not listed.
  /// Null if a row is too long to do without its list.
  std::shared_ptr<const sparse_multiply_operation> multiplies_all;
  const operation* sums_terms = &operations::pick_in_place;
  tensor order = no_indices();
  tensor places = no_indices();
};

PERCH_DECL std::shared_ptr<const product_plan> plan_product(const shared_pattern& a,
                                                            const shared_pattern& b, device place);

/// Compressed rows, which may leave out an entry by giving it the column `UINT32_MAX`.
struct factor_arrays {
  std::size_t rows;
  std::size_t cols;
  tensor starts;
  tensor columns;
  tensor values;
  bool is_whole = false;  ///< It is known to leave out none.
};

/// A plan that is not looked for again.
PERCH_DECL std::shared_ptr<const product_plan> plan_product(const factor_arrays& a,
                                                            const factor_arrays& b, device place);

/// The plan for keeping, since lists take memory for each term. It is null if it needs them.
PERCH_DECL std::shared_ptr<const product_plan> without_lists(
    const std::shared_ptr<const product_plan>& plan);

/// The same without its columns, which take most of the rest.
PERCH_DECL std::shared_ptr<const product_plan> outline_of(const product_plan& plan);

/// The whole plan again, for factors of the same patterns. It has no tiles, and does not wait.
PERCH_DECL std::shared_ptr<const product_plan> filled_in(const product_plan& outline,
                                                         const factor_arrays& a,
                                                         const factor_arrays& b);

/// \param a, b Have the `starts` and `columns` of the factors.
template <class Pattern, vector_operand Left, vector_operand Right>
auto product_entries(const product_plan& plan, const Pattern& a, const Left& left, const Pattern& b,
                     const Right& right) {
  using T = value_of<Left>;
  const auto wide_terms =
      element_prod(entries_at(left, plan.first), entries_at(right, plan.second));
  const auto wide_sums = make_node<T, 1>({plan.sums_terms}, wide_terms, as_operand(no_indices()),
                                         as_operand(plan.run_starts));
  const auto arrays = make_node<std::uint32_t, 1>(
      {&operations::bundle}, as_operand(a.starts), as_operand(a.columns), as_operand(b.starts),
      as_operand(b.columns), as_operand(plan.starts), as_operand(plan.columns),
      as_operand(plan.order), as_operand(plan.places));
  return make_node<T, 1>(owning_callee(plan.multiplies), left, right, wide_sums, arrays);
}

template <solver_element T>
stored_rows<T> multiply(const factor_arrays& a, const factor_arrays& b,
                        const std::shared_ptr<const product_plan>& plan) {
  const auto entries =
      product_entries(*plan, a, as_operand<T>(a.values), b, as_operand<T>(b.values));
  return {unplanned(plan), {entries, plan->home()}};
}

template <solver_element T>
stored_rows<T> multiply(const factor_arrays& a, const factor_arrays& b, device place) {
  return multiply<T>(a, b, plan_product(a, b, place));
}

}  // namespace detail

/// The product of two sparse matrices, computed when it is assigned. Spell its type `auto`.
template <sparse_operand Left, sparse_operand Right>
class sparse_product {
 public:
  using perch_sparse_operand = void;
  using value_type = detail::value_of<Left>;

  [[nodiscard]] std::size_t size1() const noexcept { return left.size1(); }
  [[nodiscard]] std::size_t size2() const noexcept { return right.size2(); }
  [[nodiscard]] perch::device device() const { return detail::device_for(*this); }

  /// \cond
  sparse_product(Left first, Right second) : left(std::move(first)), right(std::move(second)) {}

  [[nodiscard]] auto rows_on(perch::device place) const {
    const auto a = detail::rows_on(left, place);
    const auto b = detail::rows_on(right, place);
    const auto plan = detail::plan_product(a.pattern, b.pattern, place);
    latest_->keep(plan);
    return sparse_expression(
        plan, detail::product_entries(*plan, *a.pattern, a.entries, *b.pattern, b.entries));
  }

  [[nodiscard]] detail::device_context* leftmost_device() const {
    detail::device_context* const found = detail::leftmost_device(left);
    return found != nullptr ? found : detail::leftmost_device(right);
  }

  /// The values are computed here, once, since its users go through them more often.
  friend auto by_rows(const sparse_product& self) {
    return detail::snapshot(self, self.device()).expression();
  }

  Left left;
  Right right;
  /// \endcond

 private:
  std::shared_ptr<const detail::recent_plans> latest_ =
      std::make_shared<const detail::recent_plans>(1);
};

inline namespace linalg {

/// A sparse matrix times another, which has an entry wherever two stored entries meet. Its first
/// assignment waits, to learn that pattern.
template <sparse_operand A, sparse_operand B>
[[nodiscard]] auto prod(const A& a, const B& b) {
  static_assert(std::same_as<detail::value_of<A>, detail::value_of<B>>,
                "perch: the sparse factors have different element types");
  if (a.size2() != b.size1()) {
    detail::fail<shape_error>({"cannot multiply ", detail::describe_shape(2, a.size1(), a.size2()),
                               " by ", detail::describe_shape(2, b.size1(), b.size2())});
  }
  return sparse_product<decltype(detail::kept_operand(a)), decltype(detail::kept_operand(b))>(
      detail::kept_operand(a), detail::kept_operand(b));
}

}  // namespace linalg
}  // namespace perch
