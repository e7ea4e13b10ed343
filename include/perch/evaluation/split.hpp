/// \file
/// Finds the nodes that must have jobs of their own, so that no kernel gets more arguments than a
/// device allows.
#pragma once

#include <perch/evaluation/graph.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <set>
#include <utility>
#include <vector>

namespace perch::detail {

class splitter {
 public:
  /// Appends to `set_apart` the largest subgraphs, until none under `root` needs over `limit`
  /// arguments.
  static void split(const graph& values, node_index root, std::size_t limit,
                    std::vector<node_index>& set_apart) {
    splitter(values, limit, set_apart).arguments_of(root);
  }

 private:
  /// Numbers that tell arguments apart, so that those of a shared node count once.
  using arguments = std::set<std::uint64_t>;

  splitter(const graph& values, std::size_t limit, std::vector<node_index>& set_apart)
      : values_(values), limit_(limit), set_apart_(set_apart), known_(values.nodes().size()) {}

  static std::uint64_t argument(node_index user, std::uint64_t number) {
    return (number ^ (number >> 32)) * 0x9e3779b97f4a7c15 + user * 0xc2b2ae3d27d4eb4f;
  }

  const arguments& arguments_of(node_index index) {
    const node& value = values_[index];
    if (known_[index].empty() && value.arity > 0) {
      arguments needed = joined_arguments(index);
      while (needed.size() > limit_) {
        const auto fewer = [&](node_index a, node_index b) {
          return known_[a].size() < known_[b].size();
        };
        const node_index largest =
            *std::max_element(value.children().begin(), value.children().end(), fewer);
        set_apart_.push_back(largest);
        known_[largest] = {argument(largest, most_arguments)};
        needed = joined_arguments(index);
      }
      known_[index] = std::move(needed);
    }
    return known_[index];
  }

  /// Each use of a leaf is an argument. So is each of an operand's, anew, where the node walks that
  /// operand in a way of its own.
  arguments joined_arguments(node_index index) {
    const node& value = values_[index];
    arguments all;
    for (std::size_t n = 0; n < value.arity; ++n) {
      if (values_[value.child[n]].arity == 0) {
        all.insert(argument(index, n));
      }
      for (const std::uint64_t each : arguments_of(value.child[n])) {
        all.insert(value.op->is.elementwise ? each : argument(index, each + n));
      }
    }
    return all;
  }

  const graph& values_;
  std::size_t limit_;
  std::vector<node_index>& set_apart_;
  std::vector<arguments> known_;
};

}  // namespace perch::detail
