/// \file
/// The type of every lazy expression, and how operations build one.
#pragma once

#include <perch/evaluation/evaluate.hpp>
#include <perch/evaluation/statement.hpp>
#include <perch/expression/concepts.hpp>
#include <perch/expression/tree.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

namespace perch {
namespace detail {

template <perch::operand X>
decltype(auto) tree_of(const X& source) {
  if constexpr (requires { tensor_of(source); }) {
    return leaf_tree(tensor_of(source));
  } else {
    return source.tree();
  }
}

template <perch::operand X>
node_index lower_operand(const X& source, statement& out) {
  static_assert(well_formed<std::remove_cvref_t<decltype(tree_of(source))>>);
  return lower(tree_of(source), out);
}

/// A statement whose last node is `source`, and which has no target yet.
template <perch::operand X>
statement lowered(const X& source) {
  statement work;
  lower_operand(source, work);
  return work;
}

template <perch::operand X>
window shape_of(const X& source) {
  statement work = lowered(source);
  work.validate();
  return definite(work[work.root()]).at;
}

template <element T>
T read_element(const tensor& one) {
  T value{};
  copy_to_host(one, &value);
  return value;
}

}  // namespace detail

/// A computation that has not run yet. It shares the storage of its operands, so it can be kept
/// and assigned later, when it reads their elements as they are then. Spell its type `auto`.
template <element T, int Rank, class Tree>
class expression {
 public:
  using perch_operand = void;
  using value_type = T;
  static constexpr int rank = Rank;

  /// \cond
  explicit expression(Tree tree) : tree_(std::move(tree)) {}
  [[nodiscard]] const Tree& tree() const { return tree_; }
  /// \endcond

  /// The number of elements.
  [[nodiscard]] std::size_t size() const { return detail::shape_of(*this).size(); }

  [[nodiscard]] std::size_t size1() const
    requires(Rank == 2)
  {
    return detail::shape_of(*this).rows;
  }

  [[nodiscard]] std::size_t size2() const
    requires(Rank == 2)
  {
    return detail::shape_of(*this).cols;
  }

  /// Evaluates arithmetic on device scalars, and waits for the result.
  operator T() const
    requires(Rank == 0)
  {
    detail::statement work = detail::lowered(*this);
    return detail::read_element<T>(detail::evaluate_new(work, nullptr, false));
  }

  /// A `half` or `bfloat16` converts straight to float too.
  operator float() const
    requires(Rank == 0 && !std::same_as<T, detail::working_of<T>>)
  {
    return this->operator T();
  }

 private:
  Tree tree_;
};

namespace detail {

template <element T, int Rank, class Tree>
expression<T, Rank, Tree> as_expression(Tree tree) {
  return expression<T, Rank, Tree>(std::move(tree));
}

/// A node that applies an operation to operands, and gives elements of type `T`.
template <element T, int Rank, std::derived_from<callee> Callee = callee, perch::operand... Xs>
auto make_node(Callee called, const Xs&... operands) {
  called.type = type_of<T>;
  called.rank = Rank;
  return as_expression<T, Rank>(call_tree(called, tree_of(operands)...));
}

template <element T, int Rank = 0>
auto make_constant(promoted<T> value, std::size_t rows = 1, std::size_t cols = 1) {
  literal leaf{&operations::constant, type_of<T>, Rank, {0, rows, cols}};
  std::memcpy(leaf.value.bytes.data(), &value, sizeof value);
  return as_expression<T, Rank>(leaf_tree(leaf));
}

/// The numbers `at.offset + i * at.down + j * at.across`.
template <int Rank>
auto make_positions(const window& at) {
  checked_bytes({element_type::u8, Rank}, at.rows, at.cols);
  return as_expression<std::uint64_t, Rank>(
      leaf_tree(literal{&operations::positions, element_type::u64, Rank, at}));
}

}  // namespace detail
}  // namespace perch
