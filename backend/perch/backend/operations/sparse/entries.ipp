/// \file
/// The bodies of `entries.hpp`.
#pragma once

#include <perch/backend/operations/map/function.hpp>
#include <perch/backend/operations/map/gather.hpp>
#include <perch/backend/operations/sparse/entries.hpp>

#include <cstddef>
#include <initializer_list>
#include <vector>

namespace perch::detail {
namespace functions {

inline constexpr function some_position = cheap("a == (T)(UINT_MAX) ? (T)(0) : a");
inline constexpr function zero_unless_present =
    cheap("CHOOSE(T, a == (A)(UINT_MAX), (T)(0), b)").converting(1);

}  // namespace functions

class pick_sinker {
 public:
  explicit pick_sinker(planning& graph) : graph_(graph) {}

  node_index rewritten(node_index index) { return picked(index, in_place); }

 private:
  static constexpr node_index in_place = ~node_index{0};

  struct known {
    node_index positions;
    node_index result;
  };

  /// The elements of a node at `positions`. A node that several others use is rewritten once.
  node_index picked(node_index index, node_index positions) {
    if (index >= known_.size()) {
      known_.resize(index + std::size_t{1});
    }
    for (const known& earlier : known_[index]) {
      if (earlier.positions == positions) {
        return earlier.result;
      }
    }
    const node_index result = picked_anew(index, positions);
    known_[index].push_back({positions, result});
    return result;
  }

  node_index picked_anew(node_index index, node_index positions) {
    node value = graph_.at(index);
    if (value.op->is.rewrite == sink_picks) {
      return through_pick(value, positions);
    }
    if (positions != in_place && (!value.op->is.elementwise || value.rank != 1)) {
      const node_index whole = rewritten(index);
      return value.rank == 0 ? whole
                             : call(operations::unchecked_gather, value.type, {whole, positions});
    }
    for (std::size_t n = 0; n < value.arity; ++n) {
      value.child[n] = picked(value.child[n], positions);
    }
    return value.child == graph_.at(index).child ? index : graph_.add(value);
  }

  node_index through_pick(const node& pick, node_index positions) {
    using reach = entry_pick_operation::reach;
    const reach how = static_cast<const entry_pick_operation*>(pick.op)->picks;
    if (how == reach::in_place) {
      return picked(pick.child[0], positions);
    }
    const node_index own = picked(pick.child[1], positions);
    if (how == reach::all) {
      return picked(pick.child[0], own);
    }
    // As a node rather than a leaf, the positions are loaded once for both of their uses.
    const node_index shared = call(functions::same, element_type::u32, {own});
    const node_index safe = call(functions::some_position, element_type::u32, {shared});
    return call(functions::zero_unless_present, pick.type, {shared, picked(pick.child[0], safe)});
  }

  node_index call(const operation& called, element_type type,
                  std::initializer_list<node_index> operands) {
    node made{&called, type, 1};
    for (const node_index operand : operands) {
      made.child[made.arity++] = operand;
    }
    return graph_.add(made);
  }

  planning& graph_;
  std::vector<std::vector<known>> known_;
};

node_index sink_picks(planning& graph, node_index root) {
  return pick_sinker(graph).rewritten(root);
}

window entry_pick_operation::validate(const linked_node& value) const {
  require(value.self.arity >= 2 && value.self.rank == 1, "a vector and positions");
  const node& source = value.operand(0);
  const node& positions = value.operand(1);
  require(source.rank == 1 && source.type == value.self.type, "a vector of its own element type");
  require(positions.rank == 1 && positions.type == element_type::u32, "positions of 32 bits");
  return {0, (picks == reach::in_place ? source : positions).at.rows, 1};
}

term_index entry_pick_operation::emit(const emission& wanted) const {
  require(false, "to be rewritten before it is planned");
  return wanted.zero();
}

window bundle_operation::validate(const linked_node& /*value*/) const { return {0, 0, 1}; }

term_index bundle_operation::emit(const emission& wanted) const { return wanted.zero(); }

}  // namespace perch::detail
