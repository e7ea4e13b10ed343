/// \file
/// Reductions and products that sum across a division. Each device reduces the rows that it has,
/// and only the partial results move. They are merged in a fixed order, so every run and every
/// member of a team gets the same bits.
#pragma once

#include <perch/backend/sequence.hpp>
#include <perch/evaluation/divided/division.hpp>
#include <perch/evaluation/divided/narrow.hpp>
#include <perch/evaluation/host_copy.hpp>
#include <perch/evaluation/launch.hpp>
#include <perch/evaluation/validate.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <utility>

namespace perch::detail {

/// The partial results of the pieces, on the host: a row for each piece that has rows.
class partial_results {
 public:
  /// \param own This process's, which are all still being computed.
  partial_results(const sequence<tensor>& own, const division& leader, element_type type,
                  std::size_t size)
      : type_(type), size_(size), row_bytes_(size * facts(type).bytes) {
    sequence<std::size_t> counts;
    std::size_t before = 0;
    for (const share& each : leader.members ? leader.shares : sequence<share>()) {
      before = each.device != nullptr ? rows_ : before;
      rows_ += counts.push_back(each.count != 0 ? 1 : 0);
    }
    rows_ = leader.members ? rows_ : own.size();
    bytes_.resize(rows_ * row_bytes_);
    for (const tensor& partial : own) {
      copy_to_host(partial, row(before++));
    }
    if (leader.members) {
      leader.members->complete(row(0), counts, row_bytes_);
    }
  }

  [[nodiscard]] std::size_t rows() const { return rows_; }

  [[nodiscard]] std::byte* row(std::size_t piece) {
    return reinterpret_cast<std::byte*>(bytes_.data()) + piece * row_bytes_;
  }

  /// The vector that `how` makes of the rows.
  [[nodiscard]] tensor merged(reducer how, element_type result, device_context& device) {
    const tensor stack = allocate_tensor(device, {type_, 2, true}, size_, rows_);
    copy_from_host(row(0), stack);
    statement work;
    const node_index root =
        work.add({.kind = node_kind::reduce_rows, .type = result, .rank = 1, .reduce = how},
                 {work.add(stack)});
    infer_shapes(work);
    return evaluate_node(work, root, device);
  }

 private:
  element_type type_;
  std::size_t size_;
  std::size_t row_bytes_;
  std::size_t rows_ = 0;
  std::string bytes_;
};

/// A node that sums along the rows of a divided leaf, if `is_divided()`.
class contraction {
 public:
  contraction(const statement& work, node_index index) : work_(work), node_(work.nodes[index]) {
    const node_kind kind = node_.op.kind;
    if (kind != node_kind::reduce_whole && kind != node_kind::reduce_rows &&
        kind != node_kind::product) {
      return;
    }
    const bool by_rows = kind == node_kind::reduce_whole || first().op.rank == 1;
    find(by_rows ? along::rows : along::columns);
    if (divisions_.empty() && kind == node_kind::reduce_whole && !finds_index()) {
      find(along::columns);
    }
  }

  [[nodiscard]] bool is_divided() const {
    return !divisions_.empty() && !first().at.empty() && !node_.at.empty();
  }

  [[nodiscard]] tensor value_on(device_context& device) const {
    tensor value = finds_index() ? best_indices(device) : merged_values(device);
    value.at = dense_window(node_.at.rows, node_.at.cols, false);
    value.type.rank = node_.op.rank;
    return value;
  }

 private:
  [[nodiscard]] const node& first() const { return work_.nodes[node_.child[0]]; }
  [[nodiscard]] const division& leader() const { return *divisions_.front(); }
  [[nodiscard]] bool finds_index() const { return node_.op.reduce >= reducer::index_of_min; }

  [[nodiscard]] along direction_of(std::size_t child) const {
    return node_.op.kind == node_kind::product && child == 1 ? along::rows : direction_;
  }

  /// A matrix whose right factor alone is divided is not summed across that: it gets the factor.
  void find(along direction) {
    direction_ = direction;
    for (std::size_t n = 0; n < node_.arity; ++n) {
      if (n == 1 && node_.op.kind == node_kind::product && first().op.rank == 2 &&
          divisions_.empty()) {
        return;
      }
      for (const division* const found : divisions_of(work_, node_.child[n], direction_of(n))) {
        divisions_.push_back(found);
      }
    }
  }

  /// Enqueues `how` on this process's pieces. A member without rows still takes its part in what
  /// the leaves exchange.
  [[nodiscard]] sequence<tensor> partials(const operation& how) const {
    piece_inputs inputs;
    sequence<tensor> made;
    for (const share& piece : pieces_of(leader(), divisions_)) {
      statement part;
      node top = node_;
      top.op = how;
      for (std::size_t n = 0; n < top.arity; ++n) {
        const area needed = piece_of_node(work_.nodes[top.child[n]], direction_of(n),
                                          {piece.first, piece.count, &leader()});
        top.child[n] = narrow(work_, top.child[n], needed, *piece.device, part, inputs);
      }
      if (piece.count != 0) {
        const node_index root = part.add(top);
        infer_shapes(part);
        made.push_back(evaluate_node(part, root, *piece.device));
      }
    }
    return made;
  }

  [[nodiscard]] tensor merged_values(device_context& device) const {
    sequence<tensor> own = partials(node_.op);
    if (own.size() == 1 && !leader().members) {
      return std::move(own.front());
    }
    return partial_results(own, leader(), node_.op.type, node_.at.size())
        .merged(node_.op.reduce, node_.op.type, device);
  }

  /// Finds the piece with the best value for each result, and takes that piece's index.
  [[nodiscard]] tensor best_indices(device_context& device) const {
    const std::size_t size = node_.at.size();
    operation extreme = node_.op;
    extreme.type = first().op.type;
    extreme.reduce = node_.op.reduce == reducer::index_of_min ? reducer::min : reducer::max;
    const sequence<tensor> own_values = partials(extreme);
    partial_results indices(partials(node_.op), leader(), element_type::u64, size);
    tensor best = partial_results(own_values, leader(), extreme.type, size)
                      .merged(node_.op.reduce, element_type::u64, device);

    sequence<std::size_t> starts;
    for (const share& piece :
         leader().members ? leader().shares : pieces_of(leader(), divisions_)) {
      if (piece.count != 0) {
        starts.push_back(piece.first * (direction_ == along::rows ? first().at.cols : 1));
      }
    }
    sequence<std::uint64_t> chosen(size);
    copy_to_host(best, chosen.begin());
    for (std::size_t n = 0; n < size; ++n) {
      const std::size_t piece = chosen[n];
      std::memcpy(&chosen[n], indices.row(piece) + n * sizeof chosen[n], sizeof chosen[n]);
      chosen[n] += starts[piece];
    }
    copy_from_host(chosen.begin(), best);
    return best;
  }

  const statement& work_;
  node node_;
  along direction_ = along::rows;  ///< In which the first child is cut.
  sequence<const division*> divisions_;
};

}  // namespace perch::detail
