/// \file
/// The solvers' fused steps on divided vectors: one kernel on each device, and one exchange for all
/// the inner products of a step. They are found in place of those in `solvers/steps.hpp`.
#pragma once

#include <perch/backend/operations/map/sums.hpp>
#include <perch/distributed/common/divided_container.hpp>
#include <perch/evaluation/divided/launch_pieces.hpp>
#include <perch/evaluation/divided/partial_results.hpp>
#include <perch/reductions.hpp>

#include <algorithm>
#include <cstddef>
#include <tuple>
#include <utility>
#include <vector>

namespace perch::detail {

/// Assignments to vectors that are divided alike, and sums that follow them.
class fused_pieces {
 public:
  /// \param roots The values of the `targets`, and then the terms of each sum.
  fused_pieces(const statement& work, const std::vector<const row_blocks*>& targets,
               const std::vector<node_index>& roots) {
    const division& rows = targets.front()->rows();
    const auto is_awkward = [&](const node& each) {
      const divided* const leaf = as_divided(each);
      return leaf != nullptr
                 ? !leaf->rows().is_like(rows)
                 : each.rank == 2 || !each.op->is.divisible || (each.rank == 1 && each.arity == 0);
    };
    if (rows.rows() == 0 || work.any(is_awkward) ||
        std::ranges::any_of(
            targets, [&](const row_blocks* target) { return !target->rows().is_like(rows); })) {
      return;
    }
    refuse_if_forked();
    for (const share& own : pieces_of(rows, {})) {
      const index_ranges part{{own.first, own.count, &rows}, {0, 1}};
      piece made;
      for (const node_index root : roots) {
        made.work.assignments.push_back(
            {nullptr, narrow(work, root, part, *own.device, made.work, inputs_)});
      }
      if (own.count != 0) {
        add(std::move(made), targets, rows.owner_of(own.first), part);
      }
    }
    possible_ = !pieces_interfere(pieces_);
  }

  /// False unless all vectors in the statement are divided alike. Members of a team agree on it.
  [[nodiscard]] bool is_possible() const { return possible_; }

  /// The only piece, if there is one in all, writes its sums straight to `results`.
  /// \return Whether that was so.
  bool try_to_sum_into(const std::vector<tensor>& results, const division& rows) {
    const auto is_there = [&](const tensor& result) {
      return result.data && &result.device() == &pieces_.front().device();
    };
    if (rows.members || pieces_.size() != 1 ||
        !std::all_of(results.begin(), results.end(), is_there)) {
      return false;
    }
    std::copy_backward(results.begin(), results.end(), pieces_.front().targets.end());
    return true;
  }

  /// \return The sums of each piece, as a vector.
  const std::vector<tensor>& launch() {
    launch_together(pieces_);
    return sums_;
  }

 private:
  void add(piece made, const std::vector<const row_blocks*>& targets, std::size_t block,
           const index_ranges& part) {
    made.work.validate();
    for (const row_blocks* const target : targets) {
      made.targets.push_back(target->in_block(block, part));
    }
    if (const std::size_t count = made.work.assignments.size() - targets.size(); count != 0) {
      const tensor& sums =
          sums_.emplace_back(allocate_tensor(made.device(), targets.front()->type(), count, 1));
      for (std::size_t n = 0; n < count; ++n) {
        made.targets.push_back({sums.data, {n, 1, 1, 1, 1}, {sums.type.element}});
        made.work.assignments[targets.size() + n].summed_by = launch_map_with_sums;
      }
    }
    pieces_.push_back(std::move(made));
  }

  piece_inputs inputs_;
  std::vector<piece> pieces_;
  std::vector<tensor> sums_;
  bool possible_ = false;
};

/// `target = value`, and then `dot.result = inner_prod(dot.x, dot.y)` for each of `dots`.
template <divided_operand Vector, class Value, class... Dots>
  requires(sizeof...(Dots) > 0)
void update_with_dots(Vector& target, const Value& value, const Dots&... dots) {
  using T = value_of<Vector>;
  const auto blocks = blocks_of(target);
  const auto terms = std::tuple(conjugated_product(dots.x, dots.y)...);
  statement work;
  const std::vector<node_index> roots = std::apply(
      [&](const auto&... term) {
        return std::vector<node_index>{lower_operand(value, work), lower_operand(term, work)...};
      },
      terms);
  fused_pieces pieces(work, {blocks.get()}, roots);
  if (!pieces.is_possible()) {
    target = value;
    ((dots.result = inner_prod(dots.x, dots.y)), ...);
  } else if (pieces.try_to_sum_into({tensor_of(dots.result)...}, blocks->rows())) {
    pieces.launch();
  } else {
    const partial_results partials(pieces.launch(), blocks->rows(), type_of<T>, sizeof...(Dots));
    merge_sums(partials.all());
    std::size_t n = 0;
    (copy_from_host(partials.all().data + sizeof(T) * n++, tensor_of(dots.result)), ...);
  }
}

/// `x = new_x` and then `y = new_y`, which must not read `x`.
template <divided_operand Vector, class NewX, class NewY>
void update_both(Vector& x, const NewX& new_x, Vector& y, const NewY& new_y) {
  statement work;
  const std::vector<node_index> roots{lower_operand(new_x, work), lower_operand(new_y, work)};
  if (fused_pieces pieces(work, {blocks_of(x).get(), blocks_of(y).get()}, roots);
      pieces.is_possible()) {
    pieces.launch();
  } else {
    x = new_x;
    y = new_y;
  }
}

}  // namespace perch::detail
