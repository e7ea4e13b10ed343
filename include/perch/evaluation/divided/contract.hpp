/// \file
/// Reductions and products that sum across a division. Each device reduces the rows that it has,
/// and only the partial results move.
#pragma once

#include <perch/backend/operations/reduce/reducers.hpp>
#include <perch/evaluation/divided/division.hpp>
#include <perch/evaluation/divided/narrow.hpp>
#include <perch/evaluation/divided/partial_results.hpp>
#include <perch/evaluation/evaluate.hpp>
#include <perch/evaluation/host_copy.hpp>
#include <perch/evaluation/unfused.hpp>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace perch::detail {

/// A node that sums along the rows of a divided leaf, if `is_divided()`.
class contraction {
 public:
  contraction(const statement& work, node_index index) : work_(work), node_(work[index]) {
    if (const std::optional<summation> rule = node_.op->summation_of(work.linked(node_))) {
      rule_ = *rule;
      find_divisions();
    }
    if (divisions_.empty() && rule_.either_direction) {
      rule_.first_cut = rule_.other_cut = along::columns;
      find_divisions();
    }
  }

  [[nodiscard]] bool is_divided() const {
    return !divisions_.empty() && !first().at.empty() && !node_.at.empty();
  }

  /// In the type in which it is computed.
  [[nodiscard]] tensor value_on(device_context& device) const {
    tensor value = rule_.extreme != nullptr ? best_indices(device) : merged_values(device);
    value.at = dense_window(node_.at.rows, node_.at.cols, false);
    value.type.rank = node_.rank;
    return value;
  }

 private:
  [[nodiscard]] const node& first() const { return work_[node_.child[0]]; }
  [[nodiscard]] const division& leader() const { return *divisions_.front(); }

  [[nodiscard]] along direction_of(std::size_t child) const {
    return child == 0 ? rule_.first_cut : rule_.other_cut;
  }

  void find_divisions() {
    for (std::size_t n = 0; n < node_.arity; ++n) {
      if (n > 0 && rule_.first_decides && divisions_.empty()) {
        return;
      }
      for (const division* const found : divisions_of(work_, node_.child[n], direction_of(n))) {
        divisions_.push_back(found);
      }
    }
  }

  /// Enqueues `how` on this process's pieces. A member without rows still takes its part in what
  /// the leaves exchange.
  [[nodiscard]] std::vector<tensor> partials(const operation& how, element_type type) const {
    piece_inputs inputs;
    std::vector<tensor> made;
    for (const share& piece : pieces_of(leader(), divisions_)) {
      statement part;
      node top = node_;
      top.op = &how;
      top.type = type;
      for (std::size_t n = 0; n < top.arity; ++n) {
        const index_ranges needed = piece_of_node(work_[top.child[n]], direction_of(n),
                                                  {piece.first, piece.count, &leader()});
        top.child[n] = narrow(work_, top.child[n], needed, *piece.device, part, inputs);
      }
      if (piece.count != 0) {
        for (const std::shared_ptr<const operation>& descriptor : work_.descriptors()) {
          part.keep(descriptor);
        }
        const node_index root = part.add(top);
        part.validate();
        const node_index wide = unrounded(part, root);
        made.push_back(evaluate_node(part, wide, *piece.device));
      }
    }
    return made;
  }

  [[nodiscard]] tensor merged_values(device_context& device) const {
    std::vector<tensor> own = partials(*node_.op, node_.type);
    if (own.size() == 1 && !leader().members) {
      return std::move(own.front());
    }
    const element_type type = working_type(node_.type);
    const tensor result = allocate_tensor(device, {type, 1}, node_.at.size(), 1);
    run_in_turn({std::move(own),
                 {result},
                 [rows = leader(), how = rule_.merged_by](auto read, auto written) {
                   const partial_results values(read, rows, written.front().type.element,
                                                written.front().at.size());
                   how->merge(values.all());
                   copy_from_host(values.all().data, written.front());
                 }});
    return result;
  }

  /// Finds the piece with the best value for each result, and takes that piece's index.
  [[nodiscard]] tensor best_indices(device_context& device) const {
    std::vector<tensor> own = partials(*rule_.extreme, first().type);
    for (tensor& indices : partials(*node_.op, node_.type)) {
      own.push_back(std::move(indices));
    }
    std::vector<std::size_t> starts;
    for (const share& piece :
         leader().members ? leader().shares : pieces_of(leader(), divisions_)) {
      if (piece.count != 0) {
        starts.push_back(piece.first * (rule_.first_cut == along::rows ? first().at.cols : 1));
      }
    }
    const tensor result = allocate_tensor(device, {element_type::u64, 1}, node_.at.size(), 1);
    run_in_turn({std::move(own),
                 {result},
                 index_choice{leader(), std::move(starts), working_type(first().type),
                              rule_.merged_by->seeks_least}});
    return result;
  }

  /// Reads the best values of the pieces, and then their indices.
  struct index_choice {
    division rows;
    std::vector<std::size_t> starts;
    element_type type;
    bool seeks_least;

    void operator()(std::span<const tensor> read, std::span<const tensor> written) const {
      const std::size_t size = written.front().at.size();
      const partial_results indices(read.last(read.size() / 2), rows, element_type::u64, size);
      const partial_results values(read.first(read.size() / 2), rows, type, size);
      std::vector<std::uint64_t> chosen(size);
      values.all().with_number_type([&]<class Number>(Number) {
        for (std::size_t n = 0; n < size; ++n) {
          const std::size_t piece = values.all().best_row<Number>(n, seeks_least);
          chosen[n] = starts[piece] + indices.all().at<std::uint64_t>(piece, n);
        }
      });
      copy_from_host(chosen.data(), written.front());
    }
  };

  const statement& work_;
  node node_;
  summation rule_{};
  std::vector<const division*> divisions_;
};

}  // namespace perch::detail
