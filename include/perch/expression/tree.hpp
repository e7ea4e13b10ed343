/// \file
/// Expression trees on Boost.Proto, and the one walk that lowers them.
///
/// Every inner node is a call whose callee says, as run-time data, what the node does. So `a + b`
/// and `a - b` have one type, and a program with many statements instantiates few templates.
#pragma once

#include <perch/evaluation/statement.hpp>
#include <perch/evaluation/tensor.hpp>

#include <boost/proto/domain.hpp>
#include <boost/proto/expr.hpp>
#include <boost/proto/matches.hpp>
#include <boost/proto/traits.hpp>

#include <cstddef>
#include <utility>

namespace perch::detail {

namespace proto = boost::proto;

struct grammar;

struct grammar_cases {
  template <class Tag>
  struct case_ : proto::not_<proto::_> {};
};

template <>
struct grammar_cases::case_<proto::tag::terminal>
    : proto::or_<proto::terminal<tensor>, proto::terminal<literal>,
                 proto::terminal<procedure_call>> {};

template <>
struct grammar_cases::case_<proto::tag::function>
    : proto::function<proto::terminal<proto::convertible_to<callee>>, proto::vararg<grammar>> {};

struct grammar : proto::switch_<grammar_cases> {};

struct domain : proto::domain<proto::basic_default_generator, grammar> {};

template <class Leaf>
auto leaf_tree(const Leaf& leaf) {
  return proto::as_expr<domain>(leaf);
}

template <class Tree>
const callee& callee_of(const Tree& tree) {
  return proto::value(proto::child_c<0>(tree));
}

template <class Tree>
const auto& leaf_of(const Tree& tree) {
  return proto::value(tree);
}

/// Children are held by value, so an expression can outlive the statement that made it.
template <class Callee, class... Trees>
auto call_tree(const Callee& called, const Trees&... children) {
  using call = proto::function<decltype(leaf_tree(called)), Trees...>;
  return call::proto_grammar::make(leaf_tree(called), children...);
}

/// Appends a tree's nodes to a statement, children first and from left to right.
template <class Tree>
node_index lower(const Tree& tree, statement& out) {
  constexpr std::size_t arity = proto::arity_of<Tree>::value;
  if constexpr (arity == 0) {
    return out.add(proto::value(tree));
  } else {
    return [&]<std::size_t... N>(std::index_sequence<N...>) {
      return out.add(proto::value(proto::child_c<0>(tree)),
                     {lower(proto::child_c<N + 1>(tree), out)...});
    }(std::make_index_sequence<arity - 1>());
  }
}

template <class Tree>
concept well_formed = proto::matches<Tree, grammar>::value;

}  // namespace perch::detail
