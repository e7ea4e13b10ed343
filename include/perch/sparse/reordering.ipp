/// \file
/// The bodies of `reordering.hpp`.
#pragma once

#include <perch/sparse/reordering.hpp>

#include <algorithm>
#include <utility>

namespace perch::detail {

adjacency adjacency_of(const sparse_pattern& a) {
  require_square(a.rows, a.cols, "a reordering");
  a.require_narrow("a reordering");
  if (!a.starts.data) {
    return {};
  }
  return {a.rows, a.cols, downloaded<std::uint32_t>(a.starts), downloaded<std::uint32_t>(a.columns),
          std::vector<char>(a.nnz)};
}

/// Numbers each component breadth first, from a node that lies far out.
class cuthill_mckee {
  using node_number = std::uint32_t;

 public:
  explicit cuthill_mckee(const adjacency& entries)
      : graph_(assemble<char>(entries.rows, entries.rows,
                              [&](const auto& add) {
                                for_each_entry(entries,
                                               [&](std::size_t i, std::size_t j, char /*value*/) {
                                                 if (i != j) {
                                                   add(i, j, char());
                                                   add(j, i, char());
                                                 }
                                               });
                              })),
        is_reached_(entries.rows) {}

  [[nodiscard]] std::vector<node_number> order() && {
    order_.reserve(graph_.rows);
    for (node_number seed = 0; seed < graph_.rows; ++seed) {
      if (is_reached_[seed] == 0) {
        number_component(seed);
      }
    }
    return std::move(order_);
  }

 private:
  struct levels {
    std::size_t count = 0;
    std::size_t last_start = 0;  ///< In the order.
  };

  /// As George and Liu do, it starts again from the last level while that makes the search deeper.
  /// A bound on those tries keeps the time linear.
  void number_component(node_number seed) {
    constexpr int most_tries = 8;
    const std::size_t first = order_.size();
    levels found = search(seed);
    for (int tries = 0; tries < most_tries && found.count > 1; ++tries) {
      const node_number farthest = *std::min_element(
          at(found.last_start), order_.end(), [&](auto a, auto b) { return comes_before(a, b); });
      std::for_each(at(first), order_.end(), [&](node_number each) { is_reached_[each] = 0; });
      order_.resize(first);
      const std::size_t before = found.count;
      found = search(farthest);
      if (found.count <= before) {
        return;
      }
    }
  }

  levels search(node_number root) {
    levels found;
    std::size_t next = order_.size();
    reach(root);
    while (next < order_.size()) {
      found = {found.count + 1, next};
      for (const std::size_t end = order_.size(); next < end; ++next) {
        reach_neighbours(order_[next]);
      }
    }
    return found;
  }

  void reach_neighbours(node_number from) {
    const std::size_t first = order_.size();
    for (std::size_t k = graph_.row_starts[from]; k < graph_.row_starts[from + 1]; ++k) {
      if (is_reached_[graph_.columns[k]] == 0) {
        reach(graph_.columns[k]);
      }
    }
    std::sort(at(first), order_.end(), [&](auto a, auto b) { return comes_before(a, b); });
  }

  void reach(node_number added) {
    is_reached_[added] = 1;
    order_.push_back(added);
  }

  [[nodiscard]] bool comes_before(node_number a, node_number b) const {
    const auto degree = [&](node_number of) {
      return graph_.row_starts[of + 1] - graph_.row_starts[of];
    };
    return std::pair(degree(a), a) < std::pair(degree(b), b);
  }

  std::vector<node_number>::iterator at(std::size_t position) {
    return order_.begin() + static_cast<std::ptrdiff_t>(position);
  }

  adjacency graph_;
  std::vector<std::uint8_t> is_reached_;
  std::vector<node_number> order_;
};

std::vector<std::uint32_t> reverse_cuthill_mckee_order(const adjacency& entries) {
  std::vector<std::uint32_t> order = cuthill_mckee(entries).order();
  std::reverse(order.begin(), order.end());
  return order;
}

}  // namespace perch::detail
